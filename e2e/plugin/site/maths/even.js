import { early, triple } from './odd.js';

export const THREE = 3;

export function halve(v) {
  return v / 2;
}

export const both = (v) => triple(v) + early;
