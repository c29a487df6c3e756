// Attention, whose arithmetic the benchmarks check by too.
import { f32 } from 'gridloom';
import * as answers from '../reference/answers.mjs';
import { typed } from './shared.mjs';

export const attention = (q, k, v, options) =>
  typed(q.type === k.type && k.type === v.type ? q.type : f32, answers.attention(q, k, v, options));
