// Views on the host, as `{ shape, data }`, where `data` has the place of each element in the whole array.
import { broadcaster, lengthOf, permute, stridesOf } from './shapes.mjs';

/** The places along an axis of `size` that Python's slice takes. */
function placesOf(size, begin, end, step) {
  const ahead = [...Array(size).keys()];
  const counted = (bound) => (bound < 0 ? bound + size : bound);
  const [from, to] = [begin, end].map(counted);
  const inside =
    step > 0
      ? ahead.filter((i) => !(i < from || i >= to))
      : ahead.filter((i) => !(i > from || i <= to)).reverse();
  return inside.filter((_, i) => i % step === 0);
}

const filled = (shape, at) => ({
  shape,
  data: Array.from({ length: lengthOf(shape) }, (_, i) => at(i)),
});

function slice({ shape, data }, begin, end, { axis = 0, step = 1 } = {}) {
  const [size, inner] = [shape.at(axis), stridesOf(shape).at(axis)];
  const places = placesOf(size, begin, end, step);
  return filled(shape.with(axis, places.length), (i) => {
    const line = Math.floor(i / inner);
    return data[
      (Math.floor(line / places.length) * size + places[line % places.length]) * inner + (i % inner)
    ];
  });
}

/** Each takes a view, and then what the method of its name takes. */
export const MODEL = {
  slice,
  transpose: (x, axes = [...x.shape.keys()].reverse()) => permute(x, axes),
  flip: (x, axes = [...x.shape.keys()]) =>
    [axes].flat().reduce((y, axis) => slice(y, undefined, undefined, { axis, step: -1 }), x),
  reshape: ({ data }, sizes) => ({
    data,
    shape: sizes.map((size) => (size < 0 ? data.length / -lengthOf(sizes) : size)),
  }),
  broadcastTo(x, shape) {
    const source = broadcaster(x.shape, shape);
    return filled(shape, (i) => x.data[source(i)]);
  },
};

/** Whether one step for each axis reaches all of its elements, so that it needs no copy. */
export function isStrided({ shape, data }) {
  return stridesOf(shape).every((stride, axis) =>
    data.every(
      (place, i) =>
        Math.floor(i / stride) % shape[axis] === 0 ||
        place - data[i - stride] === data[stride] - data[0],
    ),
  );
}
