import { zeroOf } from '../blocks/teams.js';

// The index in the array that an element of a selection stands for, or -1 if it is out of range.
export function selected({ selection }, element, g) {
  const { indices, sizes, strides, length, stride, isReported } = selection;
  // A conversion saturates, so an index that is too large stays so.
  const index = g.i32(indices[element]);
  const isInside = index >>> 0 < length >>> 0;
  if (isReported && !isInside) g._stray(index, length);
  return isInside ? g._offsetOf(element, sizes, strides) + index * stride : -1;
}

export function gather(args, g) {
  const { x, y, type } = args;
  const index = selected(args, g.id, g);
  let value = zeroOf(type, g);
  if (index >= 0) value = x[index];
  y[g.id] = value;
}
