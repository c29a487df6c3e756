// Every operator and function on numbers, as the text of an expression of `a` and `b`.
import { i32 } from 'gridloom';
import { arithmeticOn, MATH } from './intrinsics.mjs';
import { isFloat, isLong, SCALARS, saturate, wrap } from './scalars.mjs';

// An operation has:
//
//   gives      'word' (an integer of 32 bits, or a bool), 'long', 'float', or 'own' for the kind
//              of its operands; or a function of that kind
//   refuses    the kinds of operand for which it must not compile, and 'vector', each with
//              words of the message
//   only       the one kind that this row is about
//   ulps       the error allowed in a float
//   isPlain    whether NaN, infinities and subnormals are the device's
//   isExact    whether it names the type of its result, so that halves do not round it
//   formula    what to run as JavaScript, if not the text
const family = (texts, traits) => texts.map((text) => ({ text, refuses: {}, ulps: 0, ...traits }));
const calls = (owner, names, operands = 'a') =>
  names.split(' ').map((name) => `${owner}.${name}(${operands})`);
const infix = (operators) => operators.split(' ').map((operator) => `a ${operator} b`);

const longOr = (other) => (kind) => (kind === 'long' ? kind : other);
const WORDS = { gives: 'word' };
const NO_VECTORS = { vector: /A condition must be|Vectors cannot be compared/ };
const NO_FLOATS = { float: /takes integers, but was given a float/ };
const NO_FRACTIONS = { float: /A float cannot become i64/ };
const TESTS = { gives: 'word', refuses: NO_VECTORS };
const OWN = { gives: 'own' };
const PLAIN = { gives: 'own', isPlain: true, ulps: 1 };

/** A shift of 64 bits or more leaves what one of 64 does, and a BigInt cannot go much further. */
const count = (b) => (typeof b === 'bigint' ? MATH.max(MATH.min(b, 64n), -64n) : b);
const byZero = (f) => (a, b, g) => (b === 0n ? 0n : f(a, b, g));

/** A float quotient may be steps off, so only that of integers is rounded. */
const quotient = (name) => family([`Math.${name}(a / b)`], { ...OWN, only: 'word' });

function longPower(a, b) {
  if (b < 0n) return a === 1n || a === -1n ? a ** (b & 1n) : 0n;
  return b === 0n ? 1n : BigInt.asIntN(64, longPower(a, b / 2n) ** 2n * a ** (b & 1n));
}

/** Of a 64-bit integer, these take the low 32 bits. */
const ofWords = (texts, traits) => family(texts, { ...WORDS, takesWords: true, ...traits });

/** These take a 64-bit integer as the nearest f32. */
const ofFloats = (ulps, texts) => family(texts, { gives: 'float', ulps, takesFloats: true });

const EXP = 180;

export const ARITHMETIC = [
  ...family([...infix('+ - *'), '-a'], PLAIN),
  ...family(['g.fma(a, b, a)'], { ...PLAIN, gives: 'float', ulps: 2, takesFloats: true }),
  ...family(['a ** 3'], { ...PLAIN, ulps: 3, formula: (a) => a * a * a }),
  ...family(['a / b'], {
    ...PLAIN,
    gives: longOr('float'),
    ulps: 4,
    formula: byZero((a, b) => a / b),
  }),
  ...family(['a % b'], { ...OWN, formula: byZero((a, b) => a % b) }),
  ...family(['g.floorMod(a, b)'], { ...PLAIN, formula: byZero((a, b, g) => g.floorMod(a, b)) }),
  ...['trunc', 'floor', 'ceil', 'round'].flatMap(quotient),
  ...family(calls('Math', 'abs sign'), OWN),
  ...family([...calls('Math', 'min max', 'a, b'), 'g.clamp(a, b, a)'], OWN),
  ...family(calls('Math', 'floor ceil trunc round'), OWN),
  // A vector is an object, and so is true.
  ...family([...infix('&& ||'), 'a ? b : a'], { ...OWN, only: 'number' }),
  ...family(infix('< <= > >= === !=='), { ...TESTS, isPlain: true }),
  ...family(['!a'], { ...WORDS, only: 'number' }),
  ...family(['g.bool(a)', ...calls('g', 'isNaN isInf')], TESTS),
  ...family(calls('Number', 'isNaN isFinite isInteger'), TESTS),
];

export const BITS = [
  ...family([...infix('& | ^'), '~a'], { gives: longOr('word') }),
  ...family(['a << b'], { gives: longOr('word'), formula: (a, b) => a << count(b) }),
  ...family(['a >> b'], { gives: longOr('word'), formula: (a, b) => a >> count(b) }),
  ...family(['a >>> b', 'a | 0'], { ...WORDS, refuses: { long: /has no >>> or/ } }),
  ...ofWords(['Math.imul(a, b)', 'Math.clz32(a)']),
  ...family([...calls('g', 'addSat subSat mulHi', 'a, b'), 'g.reverseBits(a)'], {
    ...OWN,
    refuses: NO_FLOATS,
  }),
  ...family(calls('g', 'popcount leadingZeros trailingZeros findFirstSet'), {
    ...WORDS,
    refuses: NO_FLOATS,
  }),
  ...ofWords(calls('g', 'dot4I8 dot4U8', 'a, b'), { refuses: NO_FLOATS }),
];

export const kindOf = (type) => (isLong(type) ? 'long' : isFloat(type) ? 'float' : 'word');

export const CONVERSIONS = [
  ...SCALARS.slice(1).flatMap((type) =>
    family([`g.${type}(a)`], { gives: kindOf(type), isExact: true }),
  ),
  ...family(['Number(a)'], {
    refuses: { vector: /Number takes one number/ },
    gives: (kind) => (kind === 'long' ? 'word' : kind),
  }),
  ...family(['BigInt(a)'], { gives: 'long', refuses: NO_FRACTIONS }),
  ...[1, 7, 32, 33, 64].flatMap((n) =>
    family(calls('BigInt', 'asIntN asUintN', `${n}, BigInt(a)`), {
      gives: 'long',
      refuses: NO_FRACTIONS,
    }),
  ),
  ...ofFloats(0, calls('Math', 'fround f16round')),
  // The bits of a NaN are not promised, so a code is judged by the number that it stands for.
  ...['F16', 'E4m3', 'E5m2'].flatMap((name) => [
    ...ofFloats(0, [`g.unpack${name}(g.pack${name}(a))`]),
    ...ofWords([`g.unpack${name}(a)`], { gives: 'float', refuses: NO_FLOATS, isExact: true }),
  ]),
];

export const FUNCTIONS = [
  ...ofFloats(1, calls('g', 'degrees radians')).map((op) => ({ ...op, isPlain: true })),
  ...ofFloats(4, [...calls('Math', 'sqrt cbrt log log2 log10 log1p sin cos'), 'g.rsqrt(a)']),
  ...ofFloats(4, ['Math.hypot(a, b)']),
  ...ofFloats(8, [...calls('Math', 'tan asin acos atan tanh asinh acosh atanh'), 'g.erf(a)']),
  ...ofFloats(8, ['Math.atan2(a, b)', 'g.rhypot(a, b)']),
  ...ofFloats(EXP, calls('Math', 'exp expm1 sinh cosh')),
  ...['word', 'float'].flatMap((only) =>
    family(['a ** b', 'Math.pow(a, b)'], { gives: 'float', ulps: 2 * EXP, only }),
  ),
  ...family(['a ** b'], { ...OWN, formula: longPower, only: 'long' }),
];

/** The operation as JavaScript, for operands of one type. */
export function referenceOf(op, type) {
  const word = isLong(type) || type.scalar === 'u32' ? type : i32;
  const conversions = SCALARS.map((to) => [to.scalar, (value) => saturate(to, value)]);
  const g = { ...arithmeticOn(word), ...Object.fromEntries(conversions) };
  const formula = op.formula ?? new Function('Math', `return (a, b, g) => ${op.text}`)(MATH);
  const lowWord = (v) => (typeof v === 'bigint' ? wrap(i32, v) : v);
  const operand = op.takesFloats ? (v) => g.f32(v) : op.takesWords ? lowWord : (v) => v;
  // Literals fold as doubles.
  return (row, isLiteral) =>
    formula(...(isLiteral && typeof row[0] === 'number' ? row : row.map(operand)), g);
}
