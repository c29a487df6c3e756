import { held } from '../blocks/held.js';

// `f` of the values in `first`, then of the operands at an index.
export function applied({ f, before = null, operands, extent }, first, index, g) {
  const values = [
    ...first,
    ...operands.map(({ array = null, whole = 0, number = Math.floor(whole) }) =>
      array === null ? number : array[index],
    ),
  ];
  const given = before === null ? values : [before(values[0], values[1]), ...values.slice(2)];
  return f(...given, g._forCallback(index, ...extent));
}

// Where a row-major index lies along each axis.
export function placesOf(index, sizes, g) {
  let rest = index;
  const reversed = g.unroll(sizes.length, (i) => {
    if (i === sizes.length - 1) return rest;
    const [size, own] = [sizes[sizes.length - 1 - i], rest];
    rest = (rest / size) | 0;
    return own % size;
  });
  return g.unroll(sizes.length, (axis) => reversed[sizes.length - 1 - axis]);
}

export function map(args, g) {
  args.y[g.id] = held(args, firstResult(args, g), g);
}

// The planner also asks for its type.
export function firstResult(args, g) {
  return applied(args, placesOf(g.id, args.places, g), g.id, g);
}
