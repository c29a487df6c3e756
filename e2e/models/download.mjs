// Real models' files, kept in the tools' cache.
import { createWriteStream, existsSync, mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { cache } from '../../scripts/toolchain.mjs';

const TOKENIZER = ['tokenizer.json', 'tokenizer_config.json'];

export const RESNET = 'timm/resnet18.a1_in1k';
export const LABELS = 'microsoft/resnet-50';
export const MINILM = 'sentence-transformers/all-MiniLM-L6-v2';
export const SMOLLM = 'HuggingFaceTB/SmolLM2-135M-Instruct';

const FILES = {
  [RESNET]: ['model.safetensors'],
  [LABELS]: [],
  [MINILM]: [
    'model.safetensors',
    ...TOKENIZER,
    'sentence_bert_config.json',
    'modules.json',
    '1_Pooling/config.json',
  ],
  [SMOLLM]: ['model.safetensors', ...TOKENIZER],
};

/** The folder that has a model's files. */
export async function download(model) {
  const folder = path.join(cache, 'models', model);
  for (const name of ['config.json', ...FILES[model]]) {
    const file = path.join(folder, name);
    if (existsSync(file)) continue;
    mkdirSync(path.dirname(file), { recursive: true });
    const url = `https://huggingface.co/${model}/resolve/main/${name}`;
    const response = await fetch(url, { signal: AbortSignal.timeout(200_000) });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    await pipeline(response.body, createWriteStream(`${file}.${process.pid}`));
    renameSync(`${file}.${process.pid}`, file);
  }
  return folder;
}
