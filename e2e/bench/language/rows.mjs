import threads from './threads.mjs';
import types from './types.mjs';
import wholes from './wholes.mjs';

export const ROWS = [...types, ...wholes, ...threads];
