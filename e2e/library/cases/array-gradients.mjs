// Gradients of the functions that move, join, index, reduce, order and transform arrays.
import { casesOf } from '../pytorch.mjs';
import { CALLS } from '../reference/pytorch/arrays.mjs';

export const cases = casesOf(CALLS);
