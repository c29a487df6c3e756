// console.log in kernels. The bodies are text, so that no formatter changes their strings.
import { bool, f16, f32, i32, i64, input, kernel, struct, u8, u32, u64, vec } from 'gridloom';
import { range } from '../pointwise.mjs';
import { finish } from '../waiting.mjs';

// Entries may run at once, but there is one console.
let turn = Promise.resolve();

/** The lines that the host has printed when `action` ends. */
function capture(action) {
  const result = turn.then(async () => {
    const { log } = console;
    const lines = [];
    console.log = (...parts) => lines.push(parts.join(' '));
    try {
      await action();
      return lines;
    } finally {
      console.log = log;
    }
  });
  turn = result.catch(() => {});
  return result;
}

const differences = (lines, wanted) =>
  range(Math.max(lines.length, wanted.length))
    .filter((i) => lines[i] !== wanted[i])
    .map((i) => `line ${i} is ${JSON.stringify(lines[i])}, not ${JSON.stringify(wanted[i])}`);

const line = (thread, text) => `[k, thread ${thread}] ${text}`;

const printing = (signature, args, body, size, judge) => ({
  async inspect(gpu) {
    const lines = await capture(() => {
      gpu.run(kernel(signature, body, { name: 'k' }), args, size);
      return finish(gpu);
    });
    return judge.call ? judge(lines) : differences(lines, judge);
  },
});

const VALUES = {
  ...{ n: [i32, -(2 ** 31)], u: [u32, 2 ** 32 - 1], byte: [u8, 200], on: [bool, true] },
  ...{ s: [i64, -(2n ** 63n)], big: [u64, 10n ** 19n + 7n], v: [f32, 0.1], half: [f16, 0.75] },
  ...{
    lanes: [vec(i32, 8), range(8)],
    p: [struct({ a: u8, b: vec(f32, 2) }), { a: 1, b: [0.5, 2] }],
  },
};
const column = (i) =>
  Object.fromEntries(Object.entries(VALUES).map(([name, row]) => [name, row[i]]));

/** Each row has the arguments of a call, and what it prints. */
function formats(rows) {
  const calls = rows.map(([text]) => `console.log(${text});`).join('\n');
  const body = `({ ${Object.keys(VALUES)} }, g) => { ${calls} }`;
  return printing(
    column(0),
    column(1),
    body,
    { threads: 1 },
    rows.map(([, text]) => line(0, text)),
  );
}

/** Which threads are kept is the device's, but their lines are whole and in order. */
const capped = (least, most, textOf) => (lines) => {
  const threads = lines.slice(0, -1).map((text) => Number(text.match(/thread (\d+)/)?.[1]));
  const kept = [...new Set(threads)].sort((a, b) => a - b);
  if (kept.length < least || kept.length > most) return [`${kept.length} lines were kept`];
  const notice = `[k] Only ${kept.length} lines of this launch were kept.`;
  return differences(lines, [...kept.map((id) => line(id, textOf(id))), notice]);
};

const DOUBLES = [0.1, 1 / 3, -1e21, 1e20, 1e-6, 1e-7, 2 ** -25, 5e-324, Number.MAX_VALUE, NaN];

export default {
  'doubles have all their digits': formats(DOUBLES.map((v) => [`g.f64(${v}) * on`, String(v)])),
  numbers: formats([
    ['n, u, byte, on, !on', '-2147483648 4294967295 200 true false'],
    ['s, big, -5n', '-9223372036854775808 10000000000000000007 -5'],
    ['v, -v, half, g.f16(half) * 2, 0.1 + 0.2', '0.1 -0.1 0.75 1.5 0.3'],
    ['Math.sqrt(-v), Math.exp(byte), -Math.exp(byte), NaN', 'NaN Infinity -Infinity NaN'],
    ['byte - u, Math.floor(-v), Math.floor(half * 2 ** 40)', '-4294967095 -1 824633720832'],
    ['g.f32(byte), half * 2 ** -20, g.f32(1e30)', '200 7.1525574e-7 1e+30'],
  ]),
  'vectors, lists and objects': formats([
    ['lanes, p', '[0, 1, 2, 3, 4, 5, 6, 7] { a: 1, b: [0.5, 2] }'],
    ['[byte, [on, 3]], [], { byte, s: { v } }', '[200, [true, 3]] [] { byte: 200, s: { v: 0.1 } }'],
  ]),
  'strings and templates': formats([
    [`'a', "b", undefined`, 'a b undefined'],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: It is the kernel's template.
    ['`${byte}: ${`${on}!`} $ ${byte + 1}`', '200: true! $ 201'],
    [`'n=' + byte + 1, 1 + byte + '.'`, 'n=2001 201.'],
    [String.raw`'\t\\\'\x41\u00e9\nθ速😀'`, "\t\\'Aé\nθ速😀"],
    [String.raw`'\u{1F600}', '\ud83d\ude00'`, '😀 😀'],
  ]),
  'lines are in the order of the threads, then of the calls': printing(
    {},
    {},
    `(_, g) => {
      for (let i = 0; i < g.id % 3; i++) if (g.id % 20 < 2 || g.id > 595) console.log('round', i);
      if (g.id % 100 === 2) console.log('end');
    }`,
    { threads: 600 },
    range(600).flatMap((id) => [
      ...range(id % 20 < 2 || id > 595 ? id % 3 : 0, (i) => line(id, `round ${i}`)),
      ...(id % 100 === 2 ? [line(id, 'end')] : []),
    ]),
  ),
  'a launch along two axes': printing(
    {},
    {},
    '(_, g) => console.log(g.x, g.y)',
    { threads: [3, 2] },
    range(6, (id) => line(id, `${id % 3} ${Math.floor(id / 3)}`)),
  ),
  'a call that no thread reaches': printing(
    {},
    {},
    '(_, g) => g.id < 0 && console.log(1)',
    { threads: 9 },
    [],
  ),
  'the cap on lines': [
    printing(
      {},
      {},
      '(_, g) => console.log(g.id)',
      { threads: 256 },
      range(256, (id) => line(id, id)),
    ),
    ...[257, 20_000].map((threads) =>
      printing({}, {}, '(_, g) => console.log(g.id)', { threads }, capped(256, 256, String)),
    ),
  ],
  'the cap on bytes': printing(
    {},
    {},
    '(_, g) => console.log(...g.unroll(40, (i) => g.id ^ i))',
    { threads: 250 },
    capped(190, 204, (id) => range(40, (i) => id ^ i).join(' ')),
  ),
  'launches print in order, once, and before a later read': {
    async inspect(gpu) {
      const say = kernel({ n: i32, x: input(f32) }, '({ n, x }) => console.log(x[n])', {
        name: 'k',
      });
      const lines = await capture(async () => {
        const x = gpu.array([5, 6, 7]);
        for (const n of [2, 0, 3]) gpu.run(say, { n, x }, { threads: 1 });
        await x.read();
        console.log('read');
        gpu.run(say, { n: 1, x }, { threads: 1 });
        await gpu.zeros(f32, 0).read();
      });
      return differences(lines, [line(0, 7), line(0, 5), line(0, 0), 'read', line(0, 6)]);
    },
  },
};
