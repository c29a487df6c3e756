// Text to tokens and back, and the template that lays out a conversation.
import { Template } from '@huggingface/jinja';
import { Tokenizer } from '@huggingface/tokenizers';
import { jsonIn } from './folder.js';
import { readerOf } from './settings.js';

/**
 * @typedef {import('./folder.js').Folder} Folder
 * @typedef {{ role: string, content: string }} Message
 */

const bytes = (/** @type {boolean} */ use_regex) => ({
  type: 'ByteLevel',
  add_prefix_space: false,
  use_regex,
});
const LLAMA_3_WORDS = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** @type {Record<string, object[]>} How text is cut into words. GGUF has only the name of each way. */
const PRE_TOKENIZERS = {
  smollm: [{ type: 'Digits', individual_digits: true }, bytes(true)],
  'llama-bpe': [
    { type: 'Split', pattern: { Regex: LLAMA_3_WORDS }, behavior: 'Isolated', invert: false },
    bytes(false),
  ],
};

/** Kinds of token in GGUF. */
const [CONTROL, USER_DEFINED] = [3, 4];

/** @param {Folder} folder */
export async function openTokenizer(folder) {
  const settings = await jsonIn(folder, 'tokenizer_config.json');
  return { settings, tokenizer: new Tokenizer(await jsonIn(folder, 'tokenizer.json'), settings) };
}

/**
 * @param {Folder} folder
 * @param {number | number[]} [ends] The tokens that end a reply, besides the tokeniser's own
 */
export async function openChatFormat(folder, ends = []) {
  const { settings, tokenizer } = await openTokenizer(folder);
  const template =
    settings.chat_template ?? (await (await folder.find('chat_template.jinja'))?.text());
  const [bos, eos] = [settings.bos_token, settings.eos_token].map((it) => it?.content ?? it);
  return chatFormat(tokenizer, { template, bos, eos }, [tokenizer.token_to_id(eos), ends].flat());
}

/**
 * @param {string} name
 * @param {import('./settings.js').Settings} metadata
 */
export function ggufChatFormat(name, metadata) {
  const { expect } = readerOf(name, metadata);
  expect('tokenizer.ggml.model', 'gpt2');
  expect('tokenizer.ggml.pre', ...Object.keys(PRE_TOKENIZERS));
  const get = (/** @type {string} */ key) => metadata[`tokenizer.ggml.${key}`];
  for (const key of ['tokens', 'token_type', 'merges'])
    if (!Array.isArray(get(key))) throw new Error(`${name} has no tokenizer.ggml.${key}.`);
  const [tokens, kinds] = /** @type {[string[], number[]]} */ ([get('tokens'), get('token_type')]);
  const description = {
    added_tokens: tokens.flatMap((content, id) =>
      kinds[id] === CONTROL || kinds[id] === USER_DEFINED
        ? { id, content, special: kinds[id] === CONTROL, normalized: false }
        : [],
    ),
    normalizer: null,
    pre_tokenizer: { type: 'Sequence', pretokenizers: PRE_TOKENIZERS[get('pre')] },
    model: {
      type: 'BPE',
      vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
      merges: get('merges'),
      ignore_merges: get('pre') === 'llama-bpe',
    },
    post_processor: null,
    decoder: bytes(true),
  };
  const [bos, eos] = [tokens[get('bos_token_id')], tokens[get('eos_token_id')]];
  return chatFormat(
    new Tokenizer(description, {}),
    { template: metadata['tokenizer.chat_template'], bos, eos },
    [get('eos_token_id'), get('eot_token_id'), get('eom_token_id')],
  );
}

/**
 * @param {Tokenizer} tokenizer
 * @param {{ template: unknown, bos?: string, eos?: string }} layout
 * @param {(number | undefined)[]} ends
 */
function chatFormat(tokenizer, { template, bos = '', eos = '' }, ends) {
  if (typeof template !== 'string')
    throw new Error('The model has no chat template. Use one that was tuned for chat.');
  const layout = new Template(template);
  return {
    /** @param {Message[]} messages */
    encode(messages) {
      const values = { messages, add_generation_prompt: true, bos_token: bos, eos_token: eos };
      const { ids } = tokenizer.encode(layout.render(values), { add_special_tokens: false });
      // As in transformers, a byte that the vocabulary lacks is left out.
      return ids.filter(Number.isInteger);
    },
    /** @param {number[]} ids */
    decode: (ids) =>
      tokenizer.decode(ids, { skip_special_tokens: true, clean_up_tokenization_spaces: false }),
    /** @param {number} id */
    isEnd: (id) => ends.includes(id),
  };
}
