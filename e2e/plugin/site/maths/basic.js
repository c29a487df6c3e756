// A literal would be inlined, and need no list.
export const SCALE = JSON.parse('3');
export let offset = 1;

export function setOffset(value) {
  offset = value;
}

// A remark that is not for the public.
export function scaled(v) {
  // Nor is this remark.
  return SCALE * v + offset;
}

export const twice = (v) => scaled(scaled(v));

export function unusedDeclaration(v) {
  return v * SCALE + 424242;
}

export const unusedArrow = (v) => v * SCALE + 434343;

export const onlyOnTheHost = (v) => `host ${v + SCALE}`;

export default function (v) {
  return v - SCALE;
}
