// Gradients. src/graph/tape.h does the work; this walks the user's lists and objects of arrays.
import * as operations from '../../build/wasm/bindings/operations.mjs';
import { GpuArray } from '../arrays/array.js';
import type { Context } from '../arrays/context.js';
import { contextOfTree, describeArray, mapTree } from '../arrays/tree.js';
import { checkNoMore, GridloomError, wrongArgument } from '../base/error.js';
import type { ElementType } from '../base/types.js';
import { call } from '../calls/call.js';
import { Recording } from '../gpu/recording.js';

function checkFunction(owner: string, value: unknown): void {
  if (typeof value !== 'function') throw wrongArgument(`${owner} needs a function`, value);
}

function wrongLoss(value: unknown): GridloomError {
  const wanted = 'grad: the function must give an array of one float';
  if (value instanceof Promise)
    return new GridloomError('argument', `${wanted}, and cannot wait. Remove its async.`);
  const cure =
    typeof value === 'object'
      ? 'For a second result, write it to an array from outside.'
      : 'Combine arrays with map, as in map((a, b) => a + b, x, y).';
  return new GridloomError('argument', `${wrongArgument(wanted, value).message} ${cure}`);
}

/** Adds `f` and its derivative to the recording in progress. */
function differentiate<P extends object, V extends GpuArray>(
  context: Context,
  f: (params: P) => V,
  params: P,
): [V, P] {
  const { engine } = context;
  const { wasm } = engine;
  engine.check(wasm.beginGradient());
  try {
    return context.inScope(() => {
      const handleOf = (array: unknown, name: string) =>
        GpuArray.handleOf(array, context, 'grad', name);
      const vary = (x: GpuArray, path: string) =>
        new GpuArray(context, x.type, wasm.vary(handleOf(x, path)));
      const value = f(mapTree('grad', params, vary));
      if (!(value instanceof GpuArray)) throw wrongLoss(value);
      engine.check(wasm.differentiate(handleOf(value, 'the result')));
      let place = 0;
      const gradientOf = (x: GpuArray) => new GpuArray(context, x.type, wasm.gradientOf(place++));
      return [value, mapTree('grad', params, gradientOf)];
    });
  } finally {
    wasm.endGradient();
  }
}

/**
 * A function that gives `[value, grads]`: what `f` gives, which is one float, and its gradient with
 * respect to the first argument. That is an array, or lists and objects of them, and `grads` has its form.
 */
export function valueAndGrad<P extends object, A extends unknown[], V extends GpuArray>(
  f: (params: P, ...rest: A) => V,
  ...extra: []
): (params: P, ...rest: A) => [value: V, grads: P] {
  checkNoMore('valueAndGrad', extra);
  checkFunction('grad', f);
  return (params, ...rest) => {
    const context = contextOfTree('grad', params);
    const trace = () => differentiate(context, (varied: P) => f(varied, ...rest), params);
    if (context.inputs) return trace();
    const recording = new Recording(context, trace, {}, { runsOnce: true });
    try {
      recording.replay();
      return recording.result;
    } finally {
      recording.dispose();
    }
  };
}

/** As `valueAndGrad`, but its function gives only `grads`. */
export function grad<P extends object, A extends unknown[]>(
  f: (params: P, ...rest: A) => GpuArray,
  ...extra: []
): (params: P, ...rest: A) => P {
  checkNoMore('grad', extra);
  const both = valueAndGrad(f);
  return (params, ...rest) => contextOfTree('grad', params).inScope(() => both(params, ...rest)[1]);
}

/** A copy of `x` that gradients take for a constant. */
export function stopGradient<T extends ElementType>(x: GpuArray<T>, ...extra: []): GpuArray<T> {
  return call(operations.stopGradient, [x], {}, extra);
}

/**
 * `f` with a derivative of your own. `backward` is given the gradient of the result, then the
 * arguments, then the result. It gives the gradient of the first argument, or a list with one for
 * each, where null stands for zeros.
 */
export function withGradient<A extends unknown[], R extends GpuArray>(
  f: (...args: A) => R,
  backward: NoInfer<(gradient: R, ...rest: [...A, R]) => GpuArray | readonly (GpuArray | null)[]>,
  ...extra: []
): (...args: A) => R {
  checkNoMore('withGradient', extra);
  for (const given of [f, backward]) checkFunction('withGradient', given);
  return (...args) => {
    const first = args.find((arg) => arg instanceof GpuArray);
    const context = GpuArray.contextOf(first, 'withGradient');
    if (!context.inputs) return f(...args);
    return context.inScope(() => {
      const stopped = args.map((arg) => (arg instanceof GpuArray ? stopGradient(arg) : arg)) as A;
      const result = f(...stopped);
      if (!(result instanceof GpuArray))
        throw wrongArgument('withGradient: the function must give one array', result);
      const given = [backward(call(operations.beginRule, [result], {}), ...stopped, result)].flat();
      const count = Math.max(args.length, given.length);
      const places = [...Array(count).keys()].filter((i) => checkGradient(args[i], given[i], i));
      const pick = (list: readonly unknown[]) => places.map((i) => list[i]);
      return call<R>(operations.endRule, [result, pick(args), pick(given)], {});
    });
  };
}

/** Whether the argument at this place has been given a gradient. */
function checkGradient(arg: unknown, gradient: unknown, place: number): boolean {
  if (gradient === null) return false;
  if (!(arg instanceof GpuArray)) {
    if (gradient === undefined) return false;
    throw new GridloomError(
      'argument',
      `withGradient: backward gave a gradient for argument ${place + 1}, which is not an array. Give null, or pass each array as an argument of its own.`,
    );
  }
  if (gradient instanceof GpuArray && describeArray(gradient) === describeArray(arg)) return true;
  const wanted = `withGradient: for argument ${place + 1}, backward must give ${describeArray(arg)} or null`;
  if (!(gradient instanceof GpuArray)) throw wrongArgument(wanted, gradient);
  throw new GridloomError('argument', `${wanted}, but gave ${describeArray(gradient)}.`);
}
