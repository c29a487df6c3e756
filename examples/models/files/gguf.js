import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import { damaged, fetchFrom, fileIn } from './folder.js';
import { tensorsIn } from './tensors.js';

/** @type {Record<string, string>} What transformers calls the parts of llama.cpp's names. */
const NAMES = {
  token_embd: 'model.embed_tokens',
  blk: 'model.layers',
  attn_norm: 'input_layernorm',
  attn_q: 'self_attn.q_proj',
  attn_k: 'self_attn.k_proj',
  attn_v: 'self_attn.v_proj',
  attn_output: 'self_attn.o_proj',
  ffn_norm: 'post_attention_layernorm',
  ffn_gate: 'mlp.gate_proj',
  ffn_up: 'mlp.up_proj',
  ffn_down: 'mlp.down_proj',
  output_norm: 'model.norm',
  output: 'lm_head',
};

/**
 * @param {import('./folder.js').Folder} folder
 * @param {string} name
 * @param {import('./folder.js').Progress} [onProgress]
 */
export async function openGguf(folder, name, onProgress) {
  const file = await fileIn(folder, name);
  if ((await file.slice(0, 4).text()) !== 'GGUF') throw new Error(`${name} is not a GGUF file.`);
  const parsed = await gguf('https://any/file', { fetch: fetchFrom(file) }).catch((cause) => {
    throw damaged(name, cause);
  });
  const data = Number(parsed.tensorDataOffset);
  if (data > file.size) throw damaged(name, 'it ends within its header');
  if (!parsed.littleEndian) throw new Error(`${name} is big-endian, which is not supported.`);
  const entries = new Map(
    parsed.tensorInfos.map(({ name, dtype, shape, offset }) => [
      name.replace(/\w+/g, (part) => NAMES[part] ?? part),
      {
        format: GGMLQuantizationType[dtype]?.toLowerCase() ?? `number ${dtype}`,
        // GGUF lists the fastest axis first.
        shape: shape.map(Number).reverse(),
        start: data + Number(offset),
      },
    ]),
  );
  const metadata = /** @type {Record<string, any>} */ (parsed.metadata);
  return { metadata, tensors: tensorsIn(file, name, entries, onProgress) };
}
