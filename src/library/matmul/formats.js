// Weights in the formats of GGUF files.
//
// A row keeps the bytes that the file has, as whole words: where a block has a half too many, that is
// its scale, and moves to the end of the row. The words of each 16 rows are then interleaved as a
// *panel*, so that neighbouring threads read neighbouring words, and a vector holds a word of four rows.
import { held } from '../blocks/held.js';

export function toPanels({ halves, part, rows, words, blocks, block }, g) {
  const [size, kept, scale] = block;
  const panel = ((g.id >> 4) / words) | 0;
  const row = 16 * panel + (g.id & 15);
  const [low, high] = g.unroll(2, (i) => {
    const place = 2 * ((g.id >> 4) - panel * words) + i;
    const isScale = place >= blocks * kept;
    const own = isScale ? place - blocks * kept : (place / kept) | 0;
    if (row >= rows || own >= blocks || (isScale && scale < 0)) return 0;
    const half = isScale ? scale : place - own * kept + (scale === 0 ? 1 : 0);
    return halves[(row * blocks + own) * size + half];
  });
  part[g.id] = (low | (high << 16)) >>> 0;
}

// A device may take a subnormal half for 0, and small scales are such.
function halfOf(word, place, g) {
  const bits = (word >>> (16 * place)) & 0xffff;
  const lowest = (((bits & 0x7c00) - 1) >> 31) & 0x400;
  const offset = g.unpackF16((bits & 0x8000) | lowest);
  return g.unpackF16(bits | lowest) - offset;
}

// A quantised format says, for a group of 32 weights, which word has `levels` 4 i to 4 i + 3. Each is so
// many `bits` of a byte, after those to `skip`. It also gives the `factors` of each 16: a weight is (level - zero) × scale - low.

function q8(word, scaleOf, group) {
  return {
    zero: 128,
    bits: 8,
    levels: (i) => word(8 * group + i) ^ 0x80808080,
    factors: () => ({ scale: scaleOf(group) }),
  };
}

function q4(word, scaleOf, group) {
  return {
    zero: 8,
    bits: 4,
    skip: (i) => i & 4,
    levels: (i) => word(4 * group + (i & 3)),
    factors: () => ({ scale: scaleOf(group) }),
  };
}

// Eight groups share two halves, which scale their scales and lows of 6 bits.
function q4or5k(hasFifth) {
  return (word, _, group, g) => {
    const [start, own] = [(group >> 3) * (hasFifth ? 44 : 36), group & 7];
    const nibbles = start + (hasFifth ? 12 : 4) + 8 * (own >> 1);
    const sixBits = (which) => {
      const [byte, rest] = [1 + which, 3].map((i) => word(start + i) >>> (8 * (own & 3)));
      const level = own < 4 ? byte & 63 : ((rest >>> (4 * which)) & 15) | ((byte >>> 2) & 48);
      return halfOf(word(start), which, g) * g.f32(level);
    };
    return {
      zero: 0,
      bits: hasFifth ? 5 : 4,
      levels(i) {
        const low = word(nibbles + i) >>> (4 * (own & 1));
        if (!hasFifth) return low;
        return (low & 0x0f0f0f0f) | (((word(start + 4 + i) >>> own) & 0x01010101) << 4);
      },
      factors: () => ({ scale: sixBits(0), low: sixBits(1) }),
    };
  };
}

function q6k(word, scaleOf, group, g) {
  const [start, side, own] = [(group >> 3) * 52, (group >> 2) & 1, group & 3];
  return {
    zero: 32,
    bits: 6,
    levels: (i) =>
      ((word(start + 16 * side + 8 * (own & 1) + i) >>> (2 * (own & 2))) & 0x0f0f0f0f) |
      (((word(start + 32 + 8 * side + i) >>> (2 * own)) & 0x03030303) << 4),
    factors(half) {
      const bytes = word(start + 48 + ((group & 7) >> 1));
      const level = (bytes << (24 - 16 * (own & 1) - 8 * half)) >> 24;
      return { scale: scaleOf(group >> 3) * g.f32(level) };
    },
  };
}

// A reader, as those of matmul.js. The order of the formats is that of weights.h.
export function weightLines({ array, isWide, lineStride, values, constants }, _, g) {
  const [[format], [scales]] = [constants, values];
  const [across, shift] = isWide ? [4, 2] : [16, 0];
  const floats = (words) => g.bitcast(isWide ? g.vec(g.f32, 4) : g.f32, words);
  const cursorOf = (line) => (line >> 4) * lineStride + ((line & 15) >> shift);
  const wordAt = (cursor, i) => array[cursor + i * across];

  if (format > 4) {
    const [bits, run] = format === 5 ? [0, 4] : [1, 8];
    const decoded = (word, place) => {
      if (format === 5) return floats(word);
      return format === 6 ? halfOf(word, place, g) : floats((word >>> (16 * place)) << 16);
    };
    return {
      cursorOf,
      read: (cursor, j) => decoded(wordAt(cursor, j >> bits), j & 1),
      runAt: (cursor, place) => [
        { weights: g.unroll(run, (i) => decoded(wordAt(cursor, 4 * place + (i >> bits)), i & 1)) },
      ],
    };
  }

  const groupAt = (cursor, group) =>
    [q8, q4, q4or5k(false), q4or5k(true), q6k][format](
      (i) => wordAt(cursor, i),
      (block) => halfOf(wordAt(cursor, scales + (block >> 1)), block & 1, g),
      group,
      g,
    );
  const placeOf = ({ skip = () => 0 }, i) => 8 * (i & 3) + skip(i >> 2);
  // A conversion is slow. Under the right exponent a level's bits count in units where they lie, and one
  // mask picks both. The place is a constant.
  const levelOf = ({ levels, bits, zero }, i, place) => {
    const [half, power] = [levels(i >> 2) >>> (place & 16), 23 - (place & 15)];
    const mask = ((127 + power) << 23) | ((2 ** bits - 1) << (place & 15));
    return floats((half | 0x7f800000) & mask) - (2 ** power + zero);
  };
  return {
    cursorOf,
    read(cursor, j) {
      const group = groupAt(cursor, j >> 5);
      const { scale, low = 0 } = group.factors((j >> 4) & 1);
      const level = (group.levels((j >> 2) & 7) >>> placeOf(group, j & 31)) & (2 ** group.bits - 1);
      return g.f32(level - group.zero) * scale - low;
    },
    runAt(cursor, place) {
      const group = groupAt(cursor, place);
      const count = format === 4 ? 16 : 32;
      const weightOf = (i) => levelOf(group, i, placeOf(group, i));
      return g.unroll(32 / count, (half) => ({
        weights: g.unroll(count, (i) => weightOf(half * count + i)),
        ...group.factors(half),
      }));
    },
  };
}

// The rows at `indices`, or all. Where this part has only `count` of them, the first part also stores
// the zeros of those that are out of range.
export function weightRows(args, g) {
  const { part, y, rows, depth, indices = null, first = 0, count = rows } = args;
  const place = (g.id / depth) | 0;
  const row = indices === null ? place : g.i32(indices[place]);
  const isInside = row >>> 0 < rows >>> 0;
  if (indices !== null && !isInside && first === 0) g._stray(row, rows);
  const { cursorOf, read } = weightLines(part, 0, g);
  const weight = read(cursorOf(g.clamp(row - first, 0, count - 1)), g.id - place * depth);
  if (isInside ? (row - first) >>> 0 < count >>> 0 : first === 0)
    y[g.id] = held(args, isInside ? weight : 0, g);
}
