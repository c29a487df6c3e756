// Math.random. The seeds are fixed, and a fair stream passes each bound at five standard deviations.
import { f32, kernel, map, output } from 'gridloom';
import { range } from '../pointwise.mjs';

const [THREADS, DRAWS] = [256, 16];
const COUNT = THREADS * DRAWS;

const draw = kernel({ y: output(f32) }, ({ y }, g) => {
  const next = () => Math.random();
  y[16 * g.id] = Math.random();
  y[16 * g.id + 1] = Math.random();
  for (let i = 2; i < 16; i++) y[16 * g.id + i] = (i + g.id) & 1 ? next() : Math.random();
});

function launch(gpu, size = { threads: THREADS }) {
  const y = gpu.zeros(f32, COUNT);
  gpu.run(draw, { y }, size);
  return y;
}

/** Pearson's test that the values fall evenly into 64 cells, which has 63 degrees of freedom. */
function uneven(name, cells) {
  const counts = Array(64).fill(0);
  for (const cell of cells) counts[cell]++;
  const each = cells.length / 64;
  const score = counts.reduce((total, count) => total + (count - each) ** 2 / each, 0);
  return score > 20 && score < 140 ? [] : [`${name} have a chi-square of ${score}`];
}

const dependent = (name, a, b) =>
  uneven(
    name,
    Array.from(a, (v, i) => 8 * Math.floor(8 * v) + Math.floor(8 * b[i])),
  );

function unfair(name, values) {
  // Of 4,096 numbers with 24 bits, about one pair in two runs is equal.
  const repeats = values.length - new Set(values).size;
  return [
    ...(values.every((v) => v >= 0 && v < 1) ? [] : [`${name} leave [0, 1)`]),
    ...(repeats < 8 ? [] : [`${name} have ${repeats} repeats`]),
    ...uneven(
      name,
      Array.from(values, (v) => Math.floor(64 * v)),
    ),
    ...uneven(
      `The low bits of ${name}`,
      Array.from(values, (v) => (v * 2 ** 22) & 63),
    ),
  ];
}

const unequal = (name, a, b) => (a.every((v, i) => v === b[i]) ? [] : [`${name} differ`]);

export default {
  'Math.random': [
    {
      async inspect(gpu) {
        gpu.seed(1);
        const [first, second] = [launch(gpu), launch(gpu)];
        gpu.seed(2);
        const other = launch(gpu, { threads: [16, 16] });
        gpu.seed(1);
        const all = [first, second, other, launch(gpu), launch(gpu)];
        const [a, b, c, againA, againB] = await Promise.all(all.map((y) => y.read()));
        return [
          ...unfair('The draws', a),
          ...unfair('The draws of a grid', c),
          ...dependent('Successive draws', a.slice(1), a),
          ...dependent('Neighbouring threads', a.slice(DRAWS), a),
          ...dependent('Two launches', a, b),
          ...dependent('Two seeds', a, c),
          ...unfair('Two launches together', [...a.slice(0, COUNT / 2), ...b.slice(0, COUNT / 2)]),
          ...unequal('The first launches after one seed', a, againA),
          ...unequal('The second launches after one seed', b, againB),
        ];
      },
    },
    {
      async inspect(gpu) {
        const recording = gpu.record(() => launch(gpu));
        const replays = [3, undefined, 3].map((seed) => {
          if (seed) gpu.seed(seed);
          recording.replay();
          return recording.result.read();
        });
        const [a, b, again] = await Promise.all(replays);
        recording.dispose();
        return [
          ...unfair('The draws of a replay', b),
          ...dependent('Two replays', a, b),
          ...unequal('Replays after one seed', a, again),
        ];
      },
    },
    {
      // A recording must not merge two calls that look alike, nor draw anew for each use of one.
      async inspect(gpu) {
        const zeros = gpu.zeros(f32, COUNT);
        const noise = () => map((v) => v + Math.random(), zeros);
        const recording = gpu.record(() => {
          const [p, q] = [noise(), noise()];
          return [map((v) => v, p), map((v) => v * 1, p), map((v) => v, q)];
        });
        gpu.seed(4);
        recording.replay();
        const all = [noise(), ...recording.result];
        const [eager, p, sameP, q] = await Promise.all(all.map((y) => y.read()));
        recording.dispose();
        return [
          ...unfair('The draws of map', eager),
          ...unfair('The draws of a recorded map', p),
          ...range(4).flatMap((k) =>
            dependent(`Elements ${k + 1} apart`, eager.slice(k + 1), eager),
          ),
          ...dependent('Two recorded maps', p, q),
          ...unequal('Two uses of one recorded map', p, sameP),
        ];
      },
    },
  ],
};
