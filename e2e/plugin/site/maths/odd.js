import { halve, THREE } from './even.js';

// This runs before even.js does.
export const early = halve(8);

export const triple = (v) => THREE * halve(2 * v);
