// What each scalar type holds, worked out from its definition.
// biome-ignore-all lint/complexity/useMathMinMax: Math.min and Math.max take no BigInts.
import { bf16, bool, f16, f32, i8, i16, i32, i64, u8, u16, u32, u64 } from 'gridloom';

export const NUMBERS = [i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32];
export const SCALARS = [bool, ...NUMBERS];

export const isInteger = ({ scalar }) => /^[iu]/.test(scalar);
export const isLong = ({ scalar }) => scalar.endsWith('64');
export const isFloat = ({ scalar }) => /f\d/.test(scalar);
export const bitsIn = ({ scalar }) => Number(scalar.match(/\d+/) ?? 8);

/** A binary float format. `top` is the code of its largest number, and `rest` has those after it. */
function format(width, fraction, top, rest) {
  const sign = 2 ** (width - 1);
  const bias = 2 ** (width - fraction - 2) - 1;
  const sizeOf = (code) => {
    const [exponent, digits] = [code >> fraction, code % 2 ** fraction];
    return (exponent ? 2 ** fraction + digits : 2 * digits) * 2 ** (exponent - bias - fraction);
  };
  const decode = (bits) => {
    const code = bits & (sign - 1);
    const size = code <= top ? sizeOf(code) : (rest[code - top - 1] ?? NaN);
    return bits & sign ? -size : size;
  };
  // Bisects for the two neighbours, and takes the nearer or the even one. 8 bits saturate.
  const encode = (value) => {
    if (Number.isNaN(value)) return sign - 1;
    const size = Math.abs(value);
    let [low, high] = [0, width === 8 ? top : top + 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (sizeOf(middle) <= size) low = middle;
      else high = middle;
    }
    const tie = (sizeOf(low) + sizeOf(high)) / 2;
    const code = size < tie || (size === tie && low % 2 === 0) ? low : high;
    return value < 0 || Object.is(value, -0) ? sign + code : code;
  };
  return { top, sizeOf, decode, encode, round: (value) => decode(encode(value)) };
}

export const FORMATS = {
  f16: format(16, 10, 0x7bff, [Infinity]),
  bf16: format(16, 7, 0x7f7f, [Infinity]),
  e5m2: format(8, 2, 0x7b, [Infinity]),
  e4m3: format(8, 3, 0x7e, []),
};

/** The lowest and the highest integer of a type, as BigInts. */
export function limitsOf(type) {
  const count = 1n << BigInt(bitsIn(type));
  return type.scalar[0] === 'i' ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}

export function wholeOf(value) {
  if (typeof value === 'bigint') return value;
  return Number.isFinite(+value) ? BigInt(Math.trunc(value)) : 0n;
}

/** A double that rounds to any narrower float as `value` does: lost bits set the last one kept. */
function doubleOf(value) {
  if (typeof value !== 'bigint' || Math.abs(Number(value)) < 2 ** 53) return Number(value);
  return Number((value >> 12n) | BigInt((value & 4095n) !== 0n)) * 4096;
}

/** What a store leaves in an array. */
export function wrap(type, value) {
  const { scalar } = type;
  if (scalar === 'bool') return Boolean(value);
  if (scalar === 'f64') return Number(value);
  if (isFloat(type)) return (FORMATS[scalar]?.round ?? Math.fround)(doubleOf(value));
  const bits = (scalar[0] === 'i' ? BigInt.asIntN : BigInt.asUintN)(bitsIn(type), wholeOf(value));
  return isLong(type) ? bits : Number(bits);
}

/** What calling a type gives. */
export function saturate(type, value) {
  if (!isInteger(type)) return wrap(type, value);
  const [low, high] = limitsOf(type);
  return wrap(type, value < low ? low : value > high ? high : value);
}

/** Any value of the type, with small and large sizes equally likely. */
export function randomOf(type, random) {
  const below = (n) => Math.floor(random() * n);
  const sign = below(2) ? 1 : -1;
  if (type.scalar === 'bool') return sign > 0;
  if (isFloat(type)) return wrap(type, sign * (1 + random()) * 2 ** (below(20) - 10));
  const bits = (BigInt(below(2 ** 32)) << 32n) | BigInt(below(2 ** 32));
  return wrap(type, BigInt(sign) * BigInt.asUintN(1 + below(bitsIn(type)), bits));
}
