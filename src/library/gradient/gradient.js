// Element-wise functions that gradients are moved and summed with.

export function unchanged(x) {
  return x;
}

export function plus(a, b) {
  return a + b;
}

export function timesFactor(x, factor) {
  return x * factor;
}
