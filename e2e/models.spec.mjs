// examples/models, against PyTorch's answers. e2e/models/check.mjs has the slow checks.
import { once } from 'node:events';
import { cpSync, createReadStream, existsSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { test as base, expect } from '@playwright/test';
import { download, LABELS, MINILM, RESNET } from './models/download.mjs';
import { expected, largestError, picture } from './models/samples.mjs';
import { ggufFiles, safetensorsFiles } from './models/tiny.mjs';

const { turns } = expected.tiny;

const test = base.extend({
  async page({ page }, use) {
    const uncaught = [];
    page.on('pageerror', (error) => uncaught.push(error.message));
    await use(page);
    expect(uncaught).toEqual([]);
  },
});

const visit = (page, name) => page.goto(`${process.env.PLAYGROUND_URL}models/${name}.html`);

/** Waits for the page's task, and gives its error, if any. */
async function outcome(page) {
  await expect(page.locator('#name')).toBeEnabled({ timeout: 200_000 });
  return page.getByRole('alert', { includeHidden: true }).textContent();
}

async function press(page, name) {
  await page.getByRole('button', { name, exact: true }).click();
  return outcome(page);
}

async function pick(page, files) {
  const payload = async (file) => ({
    name: file.name,
    mimeType: 'application/octet-stream',
    buffer: Buffer.from(await file.arrayBuffer()),
  });
  await page.locator('#files').setInputFiles(await Promise.all(files.map(payload)));
  return outcome(page);
}

/** Stands in for Hugging Face. `answer` takes a model and a file, and the result lists the requests. */
async function mockHub(page, answer) {
  const requests = [];
  await page.route('https://huggingface.co/**', async (route) => {
    const [model, name] = new URL(route.request().url()).pathname.slice(1).split('/resolve/main/');
    requests.push(name);
    const response = (await answer(model, name)) ?? { status: 404 };
    const headers = { 'access-control-allow-origin': '*', ...response.headers };
    await route.fulfill({ ...response, headers });
  });
  return requests;
}

const downloadOrSkip = (model) =>
  download(model).catch((error) => {
    console.warn(`Skipped, as ${model} cannot be downloaded: ${error}`);
    test.skip(true, `${model} cannot be downloaded: ${error}`);
  });

/**
 * Downloads in Node, since a browser under test may have no network. The files are too large for
 * Playwright to pass on, so the hub redirects to a server.
 */
async function serveReal(page, ...models) {
  const folders = {};
  for (const model of models) folders[model] = await downloadOrSkip(model);
  const files = [];
  const server = createServer((request, response) => {
    response.setHeader('access-control-allow-origin', '*');
    createReadStream(files[request.url.slice(1)]).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  page.on('close', () => server.close());
  await mockHub(page, (model, name) => {
    const file = path.join(folders[model], name);
    if (!existsSync(file)) return undefined;
    const location = `http://127.0.0.1:${server.address().port}/${files.push(file) - 1}`;
    return { status: 302, headers: { location } };
  });
}

const ranking = (page) =>
  page
    .locator('#results li')
    .evaluateAll((rows) =>
      rows.map((row) => [row.querySelector('span').textContent, row.querySelector('meter').value]),
    );

test.describe('real models', () => {
  test('ResNet-18 classifies a dropped picture', async ({ page }) => {
    await serveReal(page, RESNET, LABELS);
    await visit(page, 'classify');
    expect(await press(page, 'Load')).toBe('');

    const { size, labels, chances } = expected.resnet;
    const drop = async (pixels) => {
      const dataTransfer = await page.evaluateHandle(
        async ([pixels, size]) => {
          const canvas = new OffscreenCanvas(size, size);
          const data = pixels && new ImageData(Uint8ClampedArray.from(pixels), size);
          if (data) canvas.getContext('2d').putImageData(data, 0, 0);
          const transfer = new DataTransfer();
          transfer.items.add(new File([data ? await canvas.convertToBlob() : 'words'], 'a.png'));
          return transfer;
        },
        [pixels, size],
      );
      await page.dispatchEvent('body', 'drop', { dataTransfer });
      return outcome(page);
    };
    expect(await drop(null)).toMatch(/a.png is not a picture/);
    expect(await drop([...picture(size)])).toBe('');
    expect(await ranking(page)).toEqual(labels.map((it, i) => [it, expect.closeTo(chances[i], 4)]));
  });

  test('MiniLM ranks the sentences of a text', async ({ page }) => {
    await serveReal(page, MINILM);
    await visit(page, 'search');
    expect(await press(page, 'Load')).toBe('');
    const { query, passages, scores } = expected.minilm;
    await page.locator('#text').fill(passages.join('\n'));
    await page.locator('#query').fill(query);
    expect(await press(page, 'Search')).toBe('');
    const sorted = passages.map((it, i) => [it, scores[i]]).sort((a, b) => b[1] - a[1]);
    // A meter shows nothing below 0.
    const wanted = sorted.map(([it, score]) => [it, expect.closeTo(Math.max(score, 0), 4)]);
    expect(await ranking(page)).toEqual(wanted);
  });

  test('a picked folder has to say that its model pools by the mean', async ({ page }, info) => {
    const original = await downloadOrSkip(MINILM);
    await visit(page, 'search');
    const pickWith = async (changes) => {
      const folder = info.outputPath('model');
      cpSync(original, folder, { recursive: true });
      for (const [name, json] of Object.entries(changes))
        if (json) writeFileSync(path.join(folder, name), JSON.stringify(json));
        else rmSync(path.join(folder, name));
      await page.locator('#files').setInputFiles(folder);
      return outcome(page);
    };
    for (const name of ['1_Pooling/config.json', 'sentence_bert_config.json', 'modules.json'])
      expect(await pickWith({ [name]: null })).toContain(`needs ${name}`);
    const first = { pooling_mode_cls_token: true, pooling_mode_mean_tokens: true };
    expect(await pickWith({ '1_Pooling/config.json': first })).toMatch(/pooling_mode_cls_token/);
    const dense = [{ type: 'sentence_transformers.models.Dense' }];
    expect(await pickWith({ 'modules.json': dense })).toMatch(/"Dense", which is not supported/);
    expect(await pickWith({})).toBe('');
  });
});

const MIXED = { attn_v: 'q8_0', ffn_gate: 'f16', token_embd: 'q8_0', attn_output: 'bf16' };
const mixedGguf = () => ggufFiles({ formatOf: (name) => MIXED[name.split('.').at(-2)] ?? 'q4_0' });

test.describe('the chat page', () => {
  async function ask(page, question) {
    await page.locator('#temperature').fill('0');
    await page.locator('#message').fill(question);
    return press(page, 'Send');
  }
  const shown = (page) => page.locator('#messages p').allTextContents();

  test('talks over two turns from picked files, and says when its cache is full', async ({
    page,
  }) => {
    await visit(page, 'chat');
    expect(await pick(page, safetensorsFiles().slice(0, 2))).toMatch(/needs tokenizer_config.json/);
    await expect(page.locator('#message')).toBeDisabled();
    expect(await pick(page, safetensorsFiles())).toBe('');
    for (const { question } of turns) expect(await ask(page, question)).toBe('');
    expect(await shown(page)).toEqual(turns.flatMap(({ question, reply }) => [question, reply]));

    expect(await ask(page, 'x'.repeat(30))).toMatch(/cache is full: it holds 72 tokens/);
    await press(page, 'Start anew');
    expect(await ask(page, turns[0].question)).toBe('');
    expect(await shown(page)).toEqual([turns[0].question, turns[0].reply]);
  });

  test('downloads a GGUF file by name, and only once', async ({ page }) => {
    const body = Buffer.from(await mixedGguf()[0].arrayBuffer());
    const answers = { 'a/tiny tiny.gguf': { body }, 'a/gated config.json': { status: 401 } };
    const requests = await mockHub(page, (model, name) => answers[`${model} ${name}`]);
    const load = async (name) => {
      await visit(page, 'chat');
      await page.locator('#name').fill(name);
      return press(page, 'Load');
    };
    expect(await load('tiny')).toMatch(/'tiny' is no model's name/);
    expect(await load('a/gated')).toMatch(/no such model, or it needs a login/);
    expect(await load('a/tiny/other.gguf')).toMatch(/needs other.gguf, which is not in a\/tiny/);
    requests.length = 0;
    for (let i = 0; i < 2; i++) expect(await load('a/tiny/tiny.gguf')).toBe('');
    expect(requests).toEqual(['tiny.gguf']);
    for (const { question } of turns) expect(await ask(page, question)).toBe('');
    expect(await shown(page)).toEqual(turns.flatMap(({ question, reply }) => [question, reply]));

    await press(page, 'Delete downloads');
    expect(await press(page, 'Load')).toBe('');
    expect(requests).toEqual(['tiny.gguf', 'tiny.gguf']);
  });
});

test.describe('a tiny Llama on the checker', () => {
  // These are there only once the site has been built.
  async function open(files, options) {
    const { i32, init } = await import('gridloom');
    const { openChat } = await import('../examples/models/chat.js');
    const { fromFiles } = await import('../examples/models/files/folder.js');
    const gpu = await init({ backend: 'cpu' });
    const chat = await openChat(gpu, fromFiles(files), options);
    const logitsOf = (ids, at) => chat.llama.forward(gpu.array(ids, { type: i32 }), at).read();
    return { gpu, logitsOf, ...chat };
  }

  for (const [kind, files] of [
    ['safetensors in f16', () => safetensorsFiles({ format: 'f16' })],
    ['GGUF in several formats', mixedGguf],
  ])
    test(`gives PyTorch's logits from ${kind}`, async () => {
      const { gpu, format, logitsOf } = await open(files());
      const [{ question, prompt, logits }] = turns;
      expect(format.encode([{ role: 'user', content: question }])).toEqual(prompt);
      // A batch, a batch after it, and a single token.
      await logitsOf(prompt.slice(0, 5), 0);
      await logitsOf(prompt.slice(5, -1), 5);
      const actual = await logitsOf(prompt.slice(-1), prompt.length - 1);
      expect(largestError(actual, logits)).toBeLessThan(1e-4);
      expect(await gpu.findings()).toEqual([]);
    });

  test('fills its cache to the last place, and then says so', async () => {
    const [{ prompt, reply }] = turns;
    const { llama, format } = await open(ggufFiles(), { context: prompt.length + 2 });
    const ids = [];
    const generate = async () => {
      for await (const id of llama.generate(prompt, { temperature: 0 })) ids.push(id);
    };
    await expect(generate()).rejects.toThrow(/cache is full/);
    expect(ids).toHaveLength(3);
    expect(reply.startsWith(format.decode(ids))).toBe(true);
  });

  const cut = ([first, ...rest], end) => [new File([first.slice(0, end)], first.name), ...rest];
  const safetensors = (settings) => safetensorsFiles({ settings });
  const gguf = (settings) => ggufFiles({ settings });
  const bias = (name) => ({ extra: [{ name, shape: [128], values: new Float32Array(128) }] });

  test('refuses a bad file, and names the cause', async () => {
    for (const [files, message] of [
      ...[0, 4, 100, -1].map((end) => [cut(safetensors(), end), /model.safetensors is cut off/]),
      ...[6, 100, 2500, -40].map((end) => [cut(gguf(), end), /tiny.gguf is cut off/]),
      [cut(safetensors().slice(1), 20), /config.json is cut off/],
      [[new File(['<html>'], 'page.gguf')], /page.gguf is not a GGUF file/],
      [safetensors().slice(1), /needs model.safetensors/],
      [[...safetensors().slice(1), new File([], 'model.safetensors.index.json')], /split into/],
      [safetensors({ model_type: 'gemma' }), /model_type .* "gemma", which is not supported/],
      [safetensors({ attention_bias: true }), /attention_bias .* true/],
      [safetensors({ rope_scaling: { type: 'yarn' } }), /rope scaling is "yarn"/],
      [safetensors({ hidden_size: null }), /positive number for hidden_size/],
      [safetensors({ intermediate_size: 64 }), /gate_proj.* is \[96,64\], .* \[64,64\]/],
      [safetensors({ num_hidden_layers: 3 }), /has no tensor model.layers.2/],
      [safetensorsFiles(bias('model.layers.0.self_attn.q_proj.bias')), /q_proj.bias, which is not/],
      [ggufFiles(bias('blk.0.attn_q.bias')), /q_proj.bias, which is not supported/],
      [ggufFiles({ formatOf: () => 'q5_0' }), /format q5_0, which is not supported/],
      [gguf({ 'general.architecture': 'qwen2' }), /architecture .* "qwen2"/],
      [gguf({ 'llama.rope.scaling.type': 'yarn' }), /rope.scaling.type .* "yarn"/],
      [gguf({ 'llama.rope.scale_linear': 4 }), /scale_linear .* 4/],
      [gguf({ 'llama.expert_count': 8 }), /expert_count .* 8/],
      [gguf({ 'tokenizer.ggml.model': 'llama' }), /tokenizer.ggml.model .* "llama"/],
    ])
      await expect.soft(open(files), String(message)).rejects.toThrow(message);
  });
});
