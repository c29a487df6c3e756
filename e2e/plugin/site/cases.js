// Each takes a Gpu and an array, and gives a result and the function that judges it.
import * as maths from '@maths/index.js';
import common from 'common';
import * as gridloom from 'gridloom';
import { makeWave } from 'modern';
import universal from 'universal';
import { both } from './maths/even.js';
import { Counter, compose, makeNoise, makeTools, registry } from './maths/factories.js';
import { again, lessScale, pairs, SCALE, scaled, setOffset } from './maths/index.js';
import { Square, Units } from './maths/shapes.ts';
import apply, {
  define,
  f32,
  filter,
  fn,
  fromFunction,
  INPUTS,
  input,
  matmul,
  output,
  reduce,
  scan,
} from './ways.js';

const ARRAYS = { x: input(f32), y: output(f32) };

function launched(gpu, kernel, x) {
  const y = gpu.zeros(f32, x.length);
  gpu.run(kernel, { x, y });
  return y;
}

class Amplifier {
  #floor = 2;

  constructor(gain, shape) {
    this.gain = gain;
    this.shape = shape;
  }

  run(x) {
    return apply((v) => this.gain * v + this.#floor, x);
  }

  runShape(x) {
    return apply(this.shape, x);
  }
}

export const CASES = {
  'a kernel uses constants and helpers'(gpu, x) {
    const kernel = define(ARRAYS, ({ x, y }, g) => {
      y[g.id] = scaled(x[g.id]) + SCALE;
    });
    return [launched(gpu, kernel, x), (v) => scaled(v) + SCALE];
  },
  'a helper in a signature does'(gpu, x) {
    const kernel = gridloom.kernel({ ...ARRAYS, again }, ({ x, y, again }, g) => {
      y[g.id] = again(x[g.id]);
    });
    return [launched(gpu, kernel, x), again];
  },
  async 'variables are read at each launch'(gpu, x) {
    let gain = 1;
    const kernel = define(ARRAYS, ({ x, y }, g) => {
      y[g.id] = gain * scaled(x[g.id]);
    });
    await launched(gpu, kernel, x).read();
    gain = 5;
    setOffset(-4);
    return [launched(gpu, kernel, x), (v) => gain * scaled(v)];
  },
  'a GPU array'(gpu, x) {
    const numbers = [9, 8, 7, 6, 5, 4];
    const table = gpu.array(numbers);
    return [gridloom.map((v) => table[v | 0] + table.length, x), (v) => numbers[v] + 6];
  },
  'a list from fn that is not complete'(_, x) {
    const gain = 2;
    return apply(
      fn(
        (v) => gain * scaled(v),
        () => [gain],
      ),
      x,
    );
  },
  'a namespace': (_, x) => apply((v) => maths.scaled(v) + maths.SCALE, x),
  'a namespace that is an export': (_, x) => apply((v) => pairs.weigh([v, 1]), x),
  'a default export with no name': (_, x) => apply(lessScale, x),
  'modules that import each other': (_, x) => apply(both, x),
  'a module that is imported late': async (_, x) => apply((await import('./lazy.js')).lazily, x),
  'closures of one factory': (_, x) => apply(compose(makeNoise(1), makeNoise(2)), x),
  'the methods of an object'(_, x) {
    const tools = makeTools(4);
    return apply((v) => tools.amplify(v) + tools['damp-down'](v), x);
  },
  'functions that are added to an object': (_, x) =>
    apply(compose(registry.biased, registry.negated), x),
  'a variable in its dead zone, which is not reached'(_, x) {
    const isLate = false;
    const outcome = apply((v) => (isLate ? late : SCALE * v), x);
    const late = 1;
    return outcome;
  },
  'a name that hides another'(_, x) {
    return apply((v) => {
      const SCALE = 10;
      return [1, 2].reduce((sum, scaled) => sum + scaled * SCALE, lessScale(v));
    }, x);
  },
  'the fields of this': (_, x) => new Amplifier(4).run(x),
  'a function in a field': (_, x) => new Amplifier(1, (v) => v % SCALE).runShape(x),
  'TypeScript: overloads and enums': (_, x) => apply((v) => maths.shapes.perimeter(v), x),
  'TypeScript: a namespace': (_, x) => apply(Units.of, x),
  'TypeScript: classes': (_, x) => apply((v) => new Square(v).doubled + Square.unit().area(), x),
  'a constructor function': (_, x) => apply((v) => new Counter(v).after(2), x),
  'a package of ES modules': (_, x) => apply(makeWave(3), x),
  'a package of CommonJS': (_, x) => apply((v) => common.cubed(v), x),
  'a package with the helpers of tsc': (_, x) => apply(common.spread, x),
  'a package of UMD': (_, x) => apply(universal.makeRamp(2), x),
  epilogue(gpu, x) {
    const epilogue = (sum) => scaled(sum);
    return [matmul(x.reshape([5, 1]), gpu.array([[1]]), { epilogue }), scaled];
  },
  filter: async (_, x) => [await filter(x, (v) => v > -SCALE), (v) => v],
  fromFunction: (gpu) => [fromFunction(gpu, [5], (i) => INPUTS[i] * SCALE), (v) => v * SCALE],
  reduce: (_, x) => [
    reduce(x.reshape([5, 1]), (a, b) => a + b + SCALE - 3, 0, { axis: 1 }),
    (v) => v,
  ],
  scan: (_, x) => [scan(x, (a, b) => Math.max(a, b, -SCALE), 0), (v) => v],
};
