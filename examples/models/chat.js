// Conversations with a Llama, from safetensors or from GGUF.
import { jsonIn } from './files/folder.js';
import { openGguf } from './files/gguf.js';
import { openSafetensors } from './files/safetensors.js';
import { ggufLlamaConfig, llamaConfig } from './files/settings.js';
import { ggufChatFormat, openChatFormat } from './files/tokenizer.js';
import { loadLlama } from './llama.js';

/**
 * @typedef {import('./files/folder.js').Folder} Folder
 * @typedef {import('./files/folder.js').Progress} Progress
 */

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {Folder} folder
 * @param {{ onProgress?: Progress, context?: number }} [options]
 */
export async function openChat(gpu, folder, { onProgress, context = 2048 } = {}) {
  const { config, format, tensors } = await read(folder, onProgress);
  config.context = Math.min(config.context, context);
  const llama = await loadLlama(gpu, config, tensors);
  tensors.checkAllRead(/rotary_emb\.inv_freq$/);

  /**
   * Yields the whole reply so far, after each token.
   * @param {import('./files/tokenizer.js').Message[]} messages
   * @param {import('./llama.js').Sampling} [sampling]
   */
  async function* reply(messages, sampling) {
    const ids = [];
    for await (const id of llama.generate(format.encode(messages), sampling)) {
      if (format.isEnd(id)) return;
      ids.push(id);
      // The bytes of one character may come in several tokens.
      yield format.decode(ids).replace(/\ufffd+$/, '');
    }
  }

  return { reply, format, llama };
}

/**
 * @param {Folder} folder
 * @param {Progress} [onProgress]
 */
async function read(folder, onProgress) {
  if (folder.gguf) {
    const { metadata, tensors } = await openGguf(folder, folder.gguf, onProgress);
    const config = await ggufLlamaConfig(folder.gguf, metadata, tensors);
    return { config, format: ggufChatFormat(folder.gguf, metadata), tensors };
  }
  // The small files come first, so that an unsupported model is refused before its long download.
  const json = await jsonIn(folder, 'config.json');
  const config = llamaConfig(json);
  const format = await openChatFormat(folder, json.eos_token_id);
  const tensors = await openSafetensors(folder, onProgress);
  // Some files hold a tied matrix twice.
  if (tensors.shapeOf('lm_head.weight')) config.tied = false;
  return { config, format, tensors };
}
