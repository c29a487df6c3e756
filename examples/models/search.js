// Semantic search: passages are ranked by the cosine between their vectors and the query's.
import { matmul, topk } from 'gridloom';
import { loadBert } from './bert.js';
import { jsonIn } from './files/folder.js';
import { openSafetensors } from './files/safetensors.js';
import { bertConfig, readerOf } from './files/settings.js';
import { openTokenizer } from './files/tokenizer.js';

/**
 * The weights do not say how tokens become one vector. Other ways than their mean would load, and
 * rank wrongly.
 * @param {import('./files/folder.js').Folder} folder
 */
async function checkPooling(folder) {
  for (const { type } of await jsonIn(folder, 'modules.json'))
    readerOf('modules.json', { type: type.split('.').at(-1) }).expect(
      'type',
      'Transformer',
      'Pooling',
      'Normalize',
    );
  const pooling = await jsonIn(folder, '1_Pooling/config.json');
  const { expect } = readerOf('1_Pooling/config.json', pooling);
  expect('pooling_mode', 'mean', undefined);
  for (const key of Object.keys(pooling).filter((name) => name.startsWith('pooling_mode_')))
    expect(key, key === 'pooling_mode_mean_tokens');
}

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {import('./files/folder.js').Folder} folder
 * @param {{ onProgress?: import('./files/folder.js').Progress }} [options]
 */
export async function openSearch(gpu, folder, { onProgress } = {}) {
  const config = bertConfig(await jsonIn(folder, 'config.json'));
  await checkPooling(folder);
  const { tokenizer, settings } = await openTokenizer(folder);
  const { max_seq_length, do_lower_case } = await jsonIn(folder, 'sentence_bert_config.json');
  const limit = Math.min(max_seq_length ?? settings.model_max_length ?? Infinity, config.positions);
  const tensors = await openSafetensors(folder, onProgress);
  const bert = await loadBert(gpu, config, tensors);
  tensors.checkAllRead(/^pooler\.|position_ids$/);

  /** @param {string} text A long one is cut short, but keeps the token that ends it. */
  function encode(text) {
    const { ids } = tokenizer.encode(do_lower_case ? text.toLowerCase() : text);
    return ids.length > limit ? [...ids.slice(0, limit - 1), ...ids.slice(-1)] : ids;
  }

  /** @param {string[]} texts */
  const embed = (texts) => bert.embed(texts.map(encode));

  /**
   * The rows of `vectors` that are nearest to the query, from the best down.
   * @param {ReturnType<typeof embed>} vectors
   * @param {string} query
   */
  async function search(vectors, query, count = 5) {
    const wanted = embed([query]);
    const best = gpu.scope(() =>
      topk(matmul(vectors, wanted.reshape(-1)), Math.min(count, vectors.shape[0])),
    );
    const [scores, rows] = await Promise.all([best.values.read(), best.indices.read()]);
    for (const array of [wanted, best.values, best.indices]) array.dispose();
    return Array.from(rows, (row, i) => ({ row, score: scores[i] }));
  }

  return { embed, search };
}
