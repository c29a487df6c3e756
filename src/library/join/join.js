import { placesOf } from '../map/map.js';

// Each row of `y` has `length` elements: a row of each of the `parts`. A thread takes `lanes` of them.
export function joined({ parts, y, length, count, lanes }, g) {
  const valueIn = (i, row, column) => {
    const part = parts[i];
    if (i === parts.length - 1 || column < part.length) return part.x[row * part.length + column];
    return valueIn(i + 1, row, column - part.length);
  };
  let row = ((g.id * lanes) / length) | 0;
  let column = g.id * lanes - row * length;
  const values = g.unroll(lanes, (lane) => {
    if (lane > 0 && g.id * lanes + lane < count && ++column === length)
      [row, column] = [row + 1, 0];
    return valueIn(0, row, column);
  });
  y[g.id] = lanes === 1 ? values[0] : g.vec(...values);
}

// These give the place to read for one that is outside an axis of this length.

export function nowhere() {
  return -1;
}

export function nearestEdge(place, length) {
  return place < 0 ? 0 : length - 1;
}

export function wrapped(place, length) {
  return place < 0 ? length - 1 - (~place % length) : place % length;
}

// Back and forth, with each edge twice.
export function mirrored(place, length) {
  const distance = place < 0 ? ~place : place;
  return ((distance / length) & 1) === 0 ? distance % length : length - 1 - (distance % length);
}

// The same with each edge once.
export function reflected(place, length) {
  if (length === 1) return 0;
  const distance = Math.abs(place);
  const rest = distance % (length - 1);
  return ((distance / (length - 1)) & 1) === 0 ? rest : length - 1 - rest;
}

// `y` has `sizes`, and `x` has `lengths` and lies at `starts` in it. A thread takes `lanes` elements,
// and finds their row once if they share it.
export function padded(args, g) {
  const { x, y, sizes, lengths, starts, count, value, edge, isConstant, lanes } = args;
  const last = sizes.length - 1;
  const sourceOf = (place, axis) => {
    const own = place - starts[axis];
    return own >>> 0 < lengths[axis] >>> 0 ? own : edge(own, lengths[axis]);
  };
  // The row is negative if it is outside.
  const locate = (index) => {
    const places = placesOf(index, sizes, g);
    let [row, signs] = [0, 0];
    g.unroll(last, (axis) => {
      const source = sourceOf(places[axis], axis);
      row = row * lengths[axis] + source;
      signs |= source;
    });
    return { row: isConstant && signs < 0 ? -1 : row, column: places[last] };
  };
  const valueAt = (row, column) => {
    const source = sourceOf(column, last);
    if (!isConstant) return x[row * lengths[last] + source];
    let own = value;
    if ((row | source) >= 0) own = x[row * lengths[last] + source];
    return own;
  };

  const first = locate(g.id * lanes);
  if (lanes === 1) {
    y[g.id] = valueAt(first.row, first.column);
    return;
  }
  const values = g.unroll(lanes, (lane) => {
    let [row, column] = [first.row, first.column + lane];
    if (lane > 0 && column >= sizes[last])
      ({ row, column } = locate(Math.min(g.id * lanes + lane, count - 1)));
    return +valueAt(row, column);
  });
  y[g.id] = g.vec(...values);
}

// The derivative of padding one axis: `x` is [outer, size, inner], and `y` is [outer, length, inner]
// and lay at `start` in it. Each element sums all the places that were copies of it.
export function foldedPadding(args, g) {
  const { x, y, size, length, start, inner, isEdge, isMirrored, repeatsEdge } = args;
  const line = (g.id / inner) | 0;
  const outer = (line / length) | 0;
  const [own, first] = [line - outer * length, outer * size * inner + g.id - line * inner];
  let sum = args.type(0);
  const add = (begin, end, step) => {
    for (let place = begin; place < end; place += step) sum += x[first + place * inner];
  };
  if (isEdge) {
    add(own === 0 ? 0 : start + own, own === length - 1 ? size : start + own + 1, 1);
  } else {
    // The padded axis repeats with this period, which holds the element and maybe its mirror image.
    const period = isMirrored ? Math.max(2 * length - (repeatsEdge ? 0 : 2), 1) : length;
    add((start + own) % period, size, period);
    if (isMirrored && (repeatsEdge || (own > 0 && own < length - 1)))
      add((start + period - own - (repeatsEdge ? 1 : 0)) % period, size, period);
  }
  y[g.id] = sum;
}
