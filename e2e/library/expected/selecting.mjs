// What keeps some elements and closes the gaps.
import { i32 } from 'gridloom';
import { isFloat } from '../../conformance/scalars.mjs';
import { lengthOf } from '../reference/shapes.mjs';
import { Tensor } from '../tensor.mjs';
import { elementsOf, g, gather, sameAs, tabulate } from './shared.mjs';

const placesWhere = (data, passes) => [...data.keys()].filter((i) => passes(data[i], g));

export function filter(x, test) {
  const isMask = test instanceof Tensor;
  const kept = isMask ? placesWhere(test.data, Boolean) : placesWhere(elementsOf(x).data, test);
  const row = isMask ? x.shape.slice(test.shape.length) : [];
  const [shape, width] = [[kept.length, ...row], lengthOf(row)];
  return gather(
    x,
    shape,
    tabulate(shape, (i) => kept[Math.floor(i / width)] * width + (i % width)),
  );
}

export function nonzero(x) {
  const kept = placesWhere(x.data, (value) => Number(value) !== 0);
  return sameAs(new Tensor(i32, [kept.length], kept));
}

/** A set takes the zeros as one value, and the NaNs too. A size of 0 lets either zero pass. */
export function unique({ type, data }) {
  const kept = data.constructor.from(new Set(data)).sort();
  return {
    type,
    shape: [kept.length],
    cost: 1,
    at: (i) => [kept[i], isFloat(type) && kept[i] === 0 ? 0 : undefined],
  };
}
