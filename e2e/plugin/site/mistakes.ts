// The test finds the line of each mistake by its comment.
import { fn, map } from 'gridloom';
import ignored from 'ignored';

interface Unused {
  readonly lines: 'that TypeScript drops';
}

function misspelt(v: number, _unused?: Unused): number {
  /* A comment
     of two lines. */
  return v * nowhere; // In a helper.
}

let calls = 0;
class Ticker {
  get next() {
    return ++calls;
  }
}
const ticks = new Ticker();
const counter = {
  get following() {
    return ++calls;
  },
};

export const MISTAKES = {
  'mistake: a name that is nowhere': (_, x) => [map((v) => misspelt(v), x)],
  'mistake: a variable that is changed': (_, x) => [
    map(
      fn(
        (v) => v + calls++, // In fn.
        () => [calls],
      ),
      x,
    ),
  ],
  'mistake: a getter that counts': (_, x) => [map((v) => v + ticks.next, x), (v) => v],
  'mistake: an own getter that counts': (_, x) => [map((v) => v + counter.following, x), (v) => v],
  'mistake: a package that is not included': (_, x) => [map((v) => ignored(v), x)],
};
