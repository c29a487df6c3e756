// Semantic search: passages are ranked by the cosine between their vectors and the query's.
import { matmul, topk } from 'gridloom';
import { loadBert } from './bert.js';
import { jsonIn } from './files/folder.js';
import { openSafetensors } from './files/safetensors.js';
import { bertConfig, readerOf } from './files/settings.js';
import { openTokenizer } from './files/tokenizer.js';

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {import('./files/folder.js').Folder} folder
 * @param {{ onProgress?: import('./files/folder.js').Progress }} [options]
 */
export async function openSearch(gpu, folder, { onProgress } = {}) {
  const config = bertConfig(await jsonIn(folder, 'config.json'));
  const pooling = readerOf(
    '1_Pooling/config.json',
    await jsonIn(folder, '1_Pooling/config.json', {}),
  );
  pooling.expect('pooling_mode_mean_tokens', true, undefined);
  pooling.expect('pooling_mode', 'mean', undefined);
  const { max_seq_length = Infinity } = await jsonIn(folder, 'sentence_bert_config.json', {});
  const limit = Math.min(max_seq_length, config.positions);
  const { tokenizer } = await openTokenizer(folder);
  const tensors = await openSafetensors(folder, onProgress);
  const bert = await loadBert(gpu, config, tensors);
  tensors.checkAllRead(/^pooler\.|position_ids$/);

  /** @param {string} text A long one is cut short, but keeps the token that ends it. */
  function encode(text) {
    const { ids } = tokenizer.encode(text);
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
