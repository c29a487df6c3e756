// JavaScript's other functions. `global_isNaN` is `isNaN`, `Object_assign` is `Object.assign`, and
// `String_slice`, `Function_call` and `Plain_hasOwnProperty` are methods.

export function global_isNaN(value) {
  return Number.isNaN(Number(value));
}

export function global_isFinite(value) {
  return Number.isFinite(Number(value));
}

export function global_Boolean(value) {
  return !!value;
}

export function global_parseInt(value, radix = 10) {
  if (g._mayBeNothing(value) || !(radix >= 2 && radix <= 36)) g._refuse(3);
  if (typeof value !== 'string') {
    // JavaScript would read the digits before the exponent.
    if (radix !== 10 || (value !== 0 && !(Math.abs(value) >= 1e-6 && Math.abs(value) < 1e21)))
      throw new RangeError('parseInt takes no such number in a kernel. Write Math.trunc.');
    return Math.trunc(value);
  }
  const digits = [...value.toLowerCase()].map((c) =>
    '0123456789abcdefghijklmnopqrstuvwxyz'.indexOf(c),
  );
  if (digits.length === 0 || digits.some((digit) => digit < 0 || digit >= radix)) g._refuse(3);
  return digits.reduce((number, digit) => number * radix + digit, 0);
}

export function Number_isSafeInteger(value) {
  return Number.isInteger(value) && Math.abs(value) < 2 ** 53;
}

export function Object_values(object) {
  return Object.keys(object).map((key) => object[key]);
}

export function Object_entries(object) {
  return Object.keys(object).map((key) => [key, object[key]]);
}

export function Object_fromEntries(entries) {
  const made = {};
  for (const [key, value] of entries) made[key] = value;
  return made;
}

export function Object_assign(target, ...sources) {
  for (const source of sources)
    for (const key of Object.keys(source ?? {})) target[key] = source[key];
  return target;
}

export function Object_freeze(object) {
  return object;
}

export function Object_hasOwn(object, key) {
  return Object.keys(object).includes(`${key}`);
}

export function Plain_hasOwnProperty(key) {
  return Object.hasOwn(this, key);
}

export function Function_call(self, ...values) {
  return g._call(this, self, ...values);
}

export function Function_apply(self, values = []) {
  return g._call(this, self, ...values);
}

export function Function_bind(self, ...first) {
  return (...rest) => g._call(this, self, ...first, ...rest);
}

export function characterAt(text, i) {
  return i in g._codesOf(text) ? text.slice(i, i + 1) : undefined;
}

export function String_charAt(i = 0) {
  return this[i] ?? '';
}

export function String_charCodeAt(i = 0) {
  return g._codesOf(this)[i] ?? NaN;
}

export function String_slice(start, end) {
  return String.fromCharCode(...g._codesOf(this).slice(start, end));
}

export function String_substring(start, end = this.length) {
  return this.slice(Math.max(Math.min(start, end), 0), Math.max(start, end, 0));
}

export function String_concat(...others) {
  return others.reduce((text, other) => text + other, this);
}

export function String_indexOf(part, from = 0) {
  const places = g.unroll(this.length + 1, (i) => i);
  return places.findIndex((i) => i >= Math.min(from, this.length) && this.startsWith(part, i));
}

export function String_includes(part, from) {
  return this.indexOf(part, from) >= 0;
}

export function String_startsWith(part, at = 0) {
  return this.substring(at).slice(0, part.length) === part;
}

export function String_endsWith(part, end = this.length) {
  return part === '' || this.substring(0, end).slice(-part.length) === part;
}

export function String_split(separator) {
  if (separator === '') return [...this];
  const at = this.indexOf(separator);
  return at < 0
    ? [this]
    : [this.slice(0, at), ...this.slice(at + separator.length).split(separator)];
}

function shifted(text, first, by) {
  const shift = (code) =>
    code > 127 ? g._refuse(3) : code >= first && code < first + 26 ? code + by : code;
  return String.fromCharCode(...g._codesOf(text).map(shift));
}

export function String_toLowerCase() {
  return shifted(this, 65, 32);
}

export function String_toUpperCase() {
  return shifted(this, 97, -32);
}
