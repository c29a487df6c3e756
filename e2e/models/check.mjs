// Checks the three real models in Node, on this machine's GPU through Dawn. It is too slow for CI.
//
//   node e2e/models/check.mjs [pattern]
//
// SmolLM2 needs llama.cpp on PATH, and a python3 with torch, transformers, accelerate and gguf.
import { spawn } from 'node:child_process';
import { existsSync, openAsBlob, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { i32, init } from 'gridloom';
import { create } from 'webgpu';
import { installModelReaders } from '../../scripts/models.mjs';
import { run } from '../../scripts/process.mjs';
import { serve } from '../../scripts/serve.mjs';
import { download, MINILM, RESNET, SMOLLM } from './download.mjs';
import { expected, largestError, picture } from './samples.mjs';

installModelReaders();
const { openChat } = await import('../../examples/models/chat.js');
const { openClassifier } = await import('../../examples/models/classify.js');
const { openSearch } = await import('../../examples/models/search.js');

const QUESTIONS = ['What is the capital of France?', 'And what is the capital of Italy?'];
const MOST_TOKENS = 24;

// It is exported because Dawn crashes if it is collected while a device is in use.
export const dawn = create([]);
let failures = 0;

function report(passed, text) {
  console.log(`  ${passed ? 'ok' : 'FAILED'}: ${text}`);
  if (!passed) failures++;
}

function compare(what, actual, wanted, tolerance) {
  const error = largestError(actual, wanted);
  report(error <= tolerance, `${what} are within ${error.toExponential(1)} of PyTorch's`);
}

/** A folder on disk, as the examples take it. */
const onDisk = (folder, gguf) => ({
  name: folder,
  gguf,
  find: async (name) =>
    existsSync(path.join(folder, name)) ? openAsBlob(path.join(folder, name)) : undefined,
});

async function resNet(gpu) {
  const { classify } = await openClassifier(gpu, onDisk(await download(RESNET)));
  const { logits } = await classify({ data: picture(224, 6) });
  compare('logits', logits, expected.resnet.logits, 1e-3);
}

async function miniLm(gpu) {
  const { embed } = await openSearch(gpu, onDisk(await download(MINILM)));
  compare('embeddings', await embed(expected.minilm.texts).read(), expected.minilm.vectors, 1e-5);
}

/** llama.cpp's greedy replies, with its own template and tokeniser. */
async function llamaCppReplies(file) {
  const free = await serve('.', 0);
  free.server.close();
  const args = ['-m', file, '--port', new URL(free.url).port, '-c', '512', '-t', '1'];
  const server = spawn('llama-server', [...args, '-ctk', 'f32', '-ctv', 'f32'], {
    stdio: 'ignore',
  });
  try {
    while (!(await fetch(`${free.url}health`).catch(() => undefined))?.ok) {
      if (server.exitCode !== null) throw new Error(`llama-server ended with ${server.exitCode}`);
      await sleep(200);
    }
    const messages = [];
    for (const content of QUESTIONS) {
      messages.push({ role: 'user', content });
      const body = JSON.stringify({ messages, temperature: 0, max_tokens: MOST_TOKENS });
      const response = await fetch(`${free.url}v1/chat/completions`, { method: 'POST', body });
      messages.push((await response.json()).choices[0].message);
    }
    return messages;
  } finally {
    server.kill();
  }
}

async function smolLm(gpu, file) {
  const folder = await download(SMOLLM);
  const logitsFile = path.join(folder, 'logits.json');
  if (!existsSync(logitsFile)) run('python3', ['e2e/models/smollm.py', folder, QUESTIONS[0]]);
  const gguf = file.endsWith('.gguf') ? file : undefined;
  // Beside quantised weights, llama.cpp rounds the activations to 8 bits too, which can tip a close
  // choice. So the judge is llama.cpp on the same weights, once it has decoded them to f32.
  const wanted = await llamaCppReplies(path.join(folder, gguf ? `f32-of-${gguf}` : 'f32.gguf'));

  const { reply, format, llama } = await openChat(gpu, onDisk(folder, gguf), { context: 256 });
  const prompt = gpu.array(format.encode(wanted.slice(0, 1)), { type: i32 });
  const logits = await gpu.scope(() => llama.forward(prompt, 0)).read();
  compare('logits', logits, JSON.parse(readFileSync(logitsFile, 'utf8'))[file], 1e-3);

  for (let turn = 1; turn < wanted.length; turn += 2) {
    const texts = [];
    for await (const text of reply(wanted.slice(0, turn), { temperature: 0 }))
      if (texts.push(text) === MOST_TOKENS) break;
    const [ours, theirs] = [texts.at(-1), wanted[turn].content].map((it) => JSON.stringify(it));
    report(ours === theirs, `${ours}, and llama.cpp says ${ours === theirs ? 'the same' : theirs}`);
  }
  if (!gguf) return;
  for (const [turn, { content }] of (await llamaCppReplies(path.join(folder, gguf))).entries())
    if (content !== wanted[turn].content)
      console.log(`  note: with 8-bit activations, llama.cpp says ${JSON.stringify(content)}`);
}

const checks = [
  ['ResNet-18', resNet],
  ['MiniLM', miniLm],
  ...['model.safetensors', 'q8_0.gguf', 'q4_0.gguf', 'mixed.gguf'].map((file) => [
    `SmolLM2 from ${file}`,
    (gpu) => smolLm(gpu, file),
  ]),
];
for (const [name, check] of checks.filter(([name]) => name.match(process.argv[2]))) {
  console.log(name);
  const gpu = await init({ adapter: await dawn.requestAdapter() });
  await check(gpu);
  gpu.destroy();
}
// Dawn would keep the process alive.
process.stdout.write('', () => process.exit(failures ? 1 : 0));
