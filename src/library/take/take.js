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

// A thread takes `lanes` elements. Without `x`, the array is empty.
export function gather(args, g) {
  const { y, type, count, lanes, x = null } = args;
  const values = g.unroll(lanes, (lane) => {
    const index = selected(args, Math.min(g.id * lanes + lane, count - 1), g);
    if (x === null) return zeroOf(type, g);
    // With no branch, the loads go out together.
    const value = x[Math.max(index, 0)];
    return index < 0 ? zeroOf(type, g) : value;
  });
  y[g.id] = lanes === 1 ? values[0] : g.vec(...values);
}

// The reverse of `gather`, for a selection that has no element twice.
export function putSelected(args, g) {
  const index = selected(args, g.id, g);
  if (index >= 0) args.y[index] = args.values[g.id];
}
