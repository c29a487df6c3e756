// What a case is given: data from its own seed, and checks that note problems and carry on.
import * as gridloom from 'gridloom';
import { seeded } from '../bench/random.mjs';
import { EXPECTED } from './expected.mjs';
import { findMistake } from './reference/compare.mjs';
import { place, Tensor } from './tensor.mjs';

/** As a share of an answer's size. Any order of adding in f32 stays below it; TF32 does not. */
const TOLERANCE = 2e-5;
const ROUNDING = {
  f16: (value) => Math.abs(value) * 2 ** -11 + 2 ** -25,
  bf16: (value) => Math.abs(value) * 2 ** -8,
};
const EFFORT = { steps: 2 ** 24, samples: 1000 };

export const FUNCTIONS = { ...gridloom, contiguous: (x) => x.contiguous() };

/** A copy of some arguments, with `replace(tensor)` for each tensor however nested. */
export function replaceTensors(value, replace) {
  if (value instanceof Tensor) return replace(value);
  if (Array.isArray(value)) return value.map((each) => replaceTensors(each, replace));
  if (value?.constructor !== Object) return value;
  return mapValues(value, (each) => replaceTensors(each, replace));
}

const mapValues = (object, f) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]));

/** One array or answer as `{ result }`, and two as they are. */
export const partsOf = (result) => (result.shape ? { result } : result);

export function show(value) {
  const readable = (_, each) => {
    if (each?.scope) return 'gpu';
    return ['function', 'bigint', 'number'].includes(typeof each) || each?.scalar
      ? `${each}`
      : each;
  };
  return JSON.stringify(value, readable)
    ?.replaceAll('"', '')
    .replace(/(\\n)?\s+/g, ' ');
}

/** `args` with `option` added to its options. A reduction's identity may be an object too. */
export function withOption(name, args, option) {
  const isIdentity = ['reduce', 'scan'].includes(name) && args.length === 3;
  if (isIdentity || args.at(-1)?.constructor !== Object) return [...args, option];
  return args.with(-1, { ...args.at(-1), ...option });
}

export class Trial {
  /** The settings of `as`. */
  manner = {};
  outcome = { checks: 0, problems: [] };
  #toDispose = [];

  /** `open(options)` gives another Gpu on the same device. `level` is 0, 1 or 2: see run.mjs. */
  constructor({ gpu, open, level, seed, isChecked }) {
    Object.assign(this, { gpu, open, level, isChecked, next: seeded(seed) });
  }

  /**
   * This trial in another manner: on another `gpu`, with the inputs as a `view`, with `out` as a
   * view, 'plain' or 'input', expecting a function of the user's to give a `type`, or with another `tolerance`.
   */
  as({ gpu = this.gpu, ...manner }) {
    const other = new Trial({ ...this, gpu });
    other.#toDispose = this.#toDispose;
    const { outcome, next } = this;
    return Object.assign(other, { outcome, next, manner: { ...this.manner, ...manner } });
  }

  /** The first list, and those after it that the level reaches. */
  upTo(...lists) {
    return lists.slice(0, this.level + 1).flat();
  }

  /** `count` results of `draw`, and several times as many at higher levels. */
  draws(count, draw) {
    return Array.from({ length: count * [1, 5, 8][this.level] }, draw);
  }

  /** A whole number, with each order of magnitude as likely. */
  between(low, high) {
    return Math.round(low * (high / low) ** this.next());
  }

  oneOf(choices) {
    return choices[Math.floor(this.next() * choices.length)];
  }

  random(shape, type = gridloom.f32) {
    return Tensor.random(type, [shape].flat(), this.next);
  }

  from(shape, valueAt, type = gridloom.f32) {
    return Tensor.from(type, [shape].flat(), valueAt);
  }

  list(values, type = gridloom.f32) {
    return this.from(values.length / type.lanes, (i) => values[i], type);
  }

  /** The arrays that `body` returns last until the case ends. */
  keep(body) {
    const result = this.gpu.scope(body);
    this.#toDispose.push(...Object.values(partsOf(result)));
    return result;
  }

  upload(tensor) {
    return this.keep(() => place(this.gpu, tensor, this.manner.view).array);
  }

  close() {
    for (const array of this.#toDispose.splice(0)) array?.dispose?.();
  }

  skip(reason) {
    this.outcome.skipped = reason;
  }

  assert(isRight, problem) {
    this.outcome.checks++;
    if (!isRight) this.outcome.problems.push(problem);
  }

  equal(what, actual, expected) {
    this.assert(
      show(actual) === show(expected),
      `${what} is ${show(actual)}, not ${show(expected)}`,
    );
  }

  /** `action` must fail with this code, and a message that has all of `words`. */
  async refuses(action, words, code = 'argument') {
    try {
      await action();
      this.assert(false, `${show(action)} is accepted (${words})`);
    } catch (error) {
      const isRight =
        error instanceof gridloom.GridloomError &&
        error.code === code &&
        words.every((word) => error.message.includes(word));
      this.assert(
        isRight,
        `${show(action)} gives ${error.code} ${error}, not ${code} with ${words}`,
      );
      return error;
    }
  }

  /** The result of such a call must reject its read, naming the `cure`. So must `sync`, once. */
  async overflows(cure, name, ...args) {
    const given = replaceTensors(args, (tensor) => this.upload(tensor));
    const result = this.keep(() => FUNCTIONS[name](...given));
    const before = this.outcome.problems.length;
    for (const wait of [() => result.read(), () => this.gpu.sync()])
      await this.refuses(wait, [name, `{ type: ${cure} }`], 'overflow');
    if (this.outcome.problems.length > before)
      this.outcome.problems.push(`That was ${name}(${show(args).slice(1, -1)})`);
  }

  /** Compares an array, or an object of two, with its answer. */
  async compare(what, result, answer) {
    for (const [key, part] of Object.entries(partsOf(answer))) {
      const array = partsOf(result)[key];
      const { type, shape } = part;
      const [actual, wanted] = [array, part].map((x) => `${x.type} [${x.shape}]`);
      const mistake =
        actual === wanted
          ? findMistake(
              await array.read(),
              { ...part, shape: type.lanes > 1 ? [...shape, type.lanes] : shape },
              {
                tolerance: this.manner.tolerance ?? TOLERANCE,
                rounding: ROUNDING[type.scalar],
                ...EFFORT,
              },
            )
          : `it is ${actual}, not ${wanted}`;
      this.assert(!mistake, `${what}: ${key}: ${mistake}`);
    }
  }

  /** Calls a function of the library, with an array for each tensor, and judges what it gives. */
  async check(name, ...args) {
    const what =
      `${name}(${show(args).slice(1, -1)}) ${show(this.manner).replace('{}', '')}`.trim();
    const answer = EXPECTED[name].apply(this.manner, args);
    const made = [];
    const put = (tensor, view) => {
      const placed = this.gpu.scope(() => place(this.gpu, tensor, view));
      made.push(placed.array, placed.frame);
      return placed;
    };
    try {
      const inputs = [];
      let given = replaceTensors(args, (tensor) => {
        inputs.push({ tensor, array: put(tensor, this.manner.view).array });
        return inputs.at(-1).array;
      });
      const outs = this.manner.out
        ? mapValues(partsOf(answer), (part) => this.#out(part, inputs, put))
        : {};
      const out = mapValues(outs, ({ array }) => array);
      if (this.manner.out) given = withOption(name, given, { out: out.result ?? out });
      const result = await FUNCTIONS[name](...given);
      made.push(...Object.values(partsOf(result)));
      await this.compare(what, result, answer);
      for (const [key, { array, isFrameIntact }] of Object.entries(outs)) {
        this.assert(partsOf(result)[key] === array, `${what} does not return out`);
        if (isFrameIntact) this.assert(await isFrameIntact(), `${what} writes outside out`);
      }
      if (this.manner.out) await this.#checkUnchanged(what, inputs);
    } catch (error) {
      if (!(error instanceof gridloom.GridloomError)) throw error;
      this.assert(false, `${what}: ${error.code}: ${error.message}`);
    } finally {
      for (const array of made) array?.dispose();
    }
  }

  /** An `out` for an answer. An input that serves is taken off the list. */
  #out({ type, shape }, inputs, put) {
    const fits = ({ array }) => `${array.type} ${array.shape}` === `${type} ${shape}`;
    const i = this.manner.out === 'input' ? inputs.findIndex(fits) : -1;
    return i < 0 ? put({ type, shape }, this.manner.out) : inputs.splice(i, 1)[0];
  }

  async #checkUnchanged(what, inputs) {
    for (const { array, tensor } of inputs)
      await this.compare(`${what} changes an input`, array, EXPECTED.contiguous(tensor));
  }
}
