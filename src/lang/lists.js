// The methods of lists and arrays, and the functions of `Array`. `List_map` is `list.map`, and
// `Array_from` is `Array.from`, of typed arrays too. `g._refuse` names a message in builtins.cpp.

// A list is unrolled, so that its items may be anything.
function count(items, f) {
  if (g._isList(items)) g.unroll(items.length, f);
  else for (let i = 0; i < items.length; i++) f(i);
}

function has(items, i) {
  return !g._isList(items) || i in items;
}

function wholeOf(index) {
  return g._isKnown(index ?? 0) ? Math.trunc(index ?? 0) || 0 : g.i32(index);
}

// An index that may count from the end, brought into range.
function within(items, index) {
  const whole = wholeOf(index);
  return whole < 0 ? Math.max(whole + items.length, 0) : Math.min(whole, items.length);
}

function search(items, test, isBackward) {
  let found = -1;
  count(items, (k) => {
    const i = isBackward ? items.length - 1 - k : k;
    if (found < 0 && test(items[i], i, items)) found = i;
  });
  return found;
}

function first(items, test, isBackward) {
  let found;
  const keep = (item, i) => {
    if (!test(item, i, items)) return false;
    found = item;
    return true;
  };
  search(items, keep, isBackward);
  return found;
}

function fold(items, f, first, isBackward) {
  const at = (k) => (isBackward ? items.length - 1 - k : k);
  if (first.length === 0 && g._isList(items) && !has(items, at(0))) g._refuse(0);
  let result = first.length > 0 ? first[0] : items[at(0)];
  count(items, (k) => {
    if ((k > 0 || first.length > 0) && has(items, at(k)))
      result = f(result, items[at(k)], at(k), items);
  });
  return result;
}

export function List_forEach(f) {
  count(this, (i) => {
    if (has(this, i)) f(this[i], i, this);
  });
}

export function List_map(f) {
  const made = new this.constructor(this.length);
  count(this, (i) => {
    if (has(this, i)) made[i] = f(this[i], i, this);
  });
  return made;
}

export function List_reduce(f, ...first) {
  return fold(this, f, first, false);
}

export function List_reduceRight(f, ...first) {
  return fold(this, f, first, true);
}

export function List_findIndex(test) {
  return search(this, test, false);
}

export function List_findLastIndex(test) {
  return search(this, test, true);
}

export function List_find(test) {
  return first(this, test, false);
}

export function List_findLast(test) {
  return first(this, test, true);
}

export function List_some(test) {
  return search(this, (item, i) => has(this, i) && !!test(item, i, this), false) >= 0;
}

export function List_every(test) {
  return !this.some((item, i) => !test(item, i, this));
}

export function List_indexOf(value, from = 0) {
  return search(
    this,
    (item, i) => i >= within(this, from) && has(this, i) && item === value,
    false,
  );
}

export function List_lastIndexOf(value, ...from) {
  const start = from.length > 0 ? wholeOf(from[0]) : -1;
  const last = start < 0 ? start + this.length : start;
  return search(this, (item, i) => i <= last && has(this, i) && item === value, true);
}

export function List_includes(value, from = 0) {
  const isSame = (item) => item === value || (Number.isNaN(item) && Number.isNaN(value));
  return search(this, (item, i) => i >= within(this, from) && isSame(item), false) >= 0;
}

export function List_at(index) {
  const whole = wholeOf(index);
  return this[whole < 0 ? whole + this.length : whole];
}

export function List_fill(value, start = 0, end = this.length) {
  count(this, (i) => {
    if (i >= within(this, start) && i < within(this, end)) this[i] = value;
  });
  return this;
}

export function List_slice(start = 0, end = this.length) {
  const first = within(this, start);
  const made = new this.constructor(Math.max(within(this, end) - first, 0));
  count(made, (i) => {
    if (has(this, first + i)) made[i] = this[first + i];
  });
  return made;
}

export function List_with(index, value) {
  if (wholeOf(index) < -this.length || wholeOf(index) >= this.length) {
    if (g._isKnown(index)) g._refuse(2);
    throw new RangeError('Invalid index');
  }
  return replaced.call(this, index, value);
}

// A vector's `with`.
export function replaced(index, value) {
  const at = wholeOf(index) < 0 ? wholeOf(index) + this.length : wholeOf(index);
  if (g._isKnown(at) && (at < 0 || at >= this.length)) g._refuse(2);
  return this.map((item, i) => (i === at ? value : item));
}

export function List_set(source, offset = 0) {
  if (offset < 0 || offset + source.length > this.length)
    throw new RangeError('offset is out of bounds');
  const copy = source === this ? source.slice() : source;
  count(copy, (i) => {
    this[offset + i] = copy[i];
  });
}

export function List_copyWithin(target, start, end) {
  const [copy, first] = [this.slice(start, end), within(this, target)];
  count(copy, (i) => {
    if (first + i < this.length) this[first + i] = copy[i];
  });
  return this;
}

export function List_reverse() {
  const copy = this.slice();
  count(this, (i) => {
    this[i] = copy[this.length - 1 - i];
  });
  return this;
}

export function List_toReversed() {
  return this.slice().reverse();
}

// As typed arrays sort: -0 before 0, and NaN last.
function ascending(a, b) {
  const isBefore =
    a < b || (!g.isNaN(a) && g.isNaN(b)) || (a === b && isNegative(a) && !isNegative(b));
  return isBefore ? -1 : 0;
}

function isNegative(a) {
  return typeof a === 'number' && g.bitcast(g.i32, g.f32(a)) < 0;
}

// Neighbours are exchanged in rounds, which is stable and needs no run-time index.
export function List_sort(compare) {
  if (compare === undefined && Array.isArray(this)) g._refuse(1);
  count(this, (round) =>
    count(this, (i) => {
      if (i === 0 || (i + round) % 2 === 0) return;
      const [a, b] = [this[i - 1], this[i]];
      if (g._mayBeNothing(a) || g._mayBeNothing(b)) g._refuse(7);
      const isAfter = (compare ?? ascending)(b, a) < 0;
      this[i - 1] = isAfter ? b : a;
      this[i] = isAfter ? a : b;
    }),
  );
  return this;
}

export function List_toSorted(compare) {
  return this.slice().sort(compare);
}

export function List_keys() {
  return g.unroll(this.length, (i) => i);
}

export function List_values() {
  return this;
}

export function List_entries() {
  return g.unroll(this.length, (i) => [i, this[i]]);
}

export function List_join(separator = ',') {
  return this.reduce((text, item, i) => text + (i > 0 ? separator : '') + (item ?? ''), '');
}

// These change the length, which has to stay known at compile time.

export function List_splice(...given) {
  const [start, removed, ...added] = given;
  const first = within(this, start);
  const gone = this.slice(
    first,
    given.length === 1 ? this.length : first + Math.max(wholeOf(removed), 0),
  );
  const rest = [...added, ...this.slice(first + gone.length)];
  this.length = first + rest.length;
  this.set(rest, first);
  return gone;
}

export function List_push(...items) {
  for (const item of items) this[this.length] = item;
  return this.length;
}

export function List_pop() {
  return this.length > 0 ? this.splice(-1)[0] : undefined;
}

export function List_shift() {
  return this.length > 0 ? this.splice(0, 1)[0] : undefined;
}

export function List_unshift(...items) {
  this.splice(0, 0, ...items);
  return this.length;
}

export function List_filter(test) {
  const kept = [];
  this.forEach((item, i) => {
    if (test(item, i, this)) kept.push(item);
  });
  return this.constructor.from(kept);
}

export function List_concat(...others) {
  const all = [];
  for (const part of [this, ...others]) {
    const items = Array.isArray(part) ? part : [part];
    const end = all.length;
    all.length += items.length;
    items.forEach((item, i) => {
      all[end + i] = item;
    });
  }
  return all;
}

export function List_flat(depth = 1) {
  const join = (all, item) =>
    depth > 0 && Array.isArray(item) ? [...all, ...item.flat(depth - 1)] : [...all, item];
  return this.reduce(join, []);
}

export function List_flatMap(f) {
  const mapped = this.map(f);
  return mapped.flat();
}

export function Array_isArray(value) {
  // biome-ignore lint/suspicious/useIsArray: this is what defines it.
  return value instanceof Array;
}

export function Array_of(...items) {
  return this.from(items);
}

export function Array_from(source, f = (item) => item) {
  const made = new (this ?? Array)(source.length ?? 0);
  count(made, (i) => {
    made[i] = f(source[i], i);
  });
  return made;
}

// What a Uint8ClampedArray stores: ties go to even.
export function clampedByte(value) {
  const byte = Math.round(g.clamp(value, 0, 255));
  return byte - value === 0.5 && byte % 2 === 1 ? byte - 1 : byte;
}
