import { held } from '../blocks/held.js';

// `f` of the values in `first`, then of the operands at an index.
export function applied({ f, operands, extent }, first, index, g) {
  return f(
    ...first,
    ...operands.map(({ array = null, whole = 0, number = Math.floor(whole) }) =>
      array === null ? number : array[index],
    ),
    g._forCallback(index, ...extent),
  );
}

export function map(args, g) {
  args.y[g.id] = held(args, applied(args, [], g.id, g), g);
}

// Only its type is asked for.
export function firstResult(args, g) {
  return applied(args, [], g.id, g);
}
