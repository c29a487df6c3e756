// onnxruntime-web, with its graphs captured and all its inputs and outputs on the GPU.

import { permute } from '../../../library/reference/shapes.mjs';
import { bindShader } from '../../contenders/buffers.mjs';
import { encodeModel, Graph } from '../../contenders/onnx-model.mjs';
import { createSession, open } from '../../contenders/ort.mjs';
import { imagesOf, tokensOf } from '../data.mjs';
import { bertWeights, llamaWeights, resnetWeights } from '../weights.mjs';
import * as graphs from './ort-graphs.mjs';

const PRECISIONS = [
  { way: 'f32 activations', accuracy: 0 },
  { way: '8-bit activations', accuracy: 4, tolerance: 0.25 },
];

/** Its own ArgMax leaves the whole vocabulary to one thread. */
const ARGMAX = `
  @group(0) @binding(0) var<storage, read> logits: array<vec4f>;
  @group(0) @binding(1) var<storage, read_write> token: u32;
  var<workgroup> values: array<f32, 256>;
  var<workgroup> places: array<u32, 256>;
  @compute @workgroup_size(256) fn main(@builtin(local_invocation_index) own: u32) {
    var best = logits[0].x;
    var place = 0u;
    for (var i = own; i < arrayLength(&logits); i += 256) {
      let four = logits[i];
      for (var j = 0u; j < 4; j++) { if (four[j] > best) { best = four[j]; place = 4 * i + j; } }
    }
    for (var half = 128u; half > 0; half /= 2) {
      if (own >= half && own < 2 * half) { values[own] = best; places[own] = place; }
      workgroupBarrier();
      if (own < half && values[own + half] > best) {
        best = values[own + half];
        place = places[own + half];
      }
    }
    if (own == 0) { token = place; }
  }`;

const library = await open();
const { device } = library;

const negation = await createSession(encodeModel({ opType: 'Neg' }, { x: { type: 'float32' } }), {
  enableGraphCapture: false,
});

/** Zeros in a buffer of its own. It forgets any other after a run, which fails as a captured output. */
async function zeros(...dims) {
  const x = library.upload(new Float32Array(dims.reduce((a, b) => a * b)), dims);
  return Object.values(await negation.run({ x }))[0];
}

/** `fetches` has a tensor for each output by name. The first is the one to read. */
async function runnerOf(graph, feeds, fetches, preferredLayout) {
  const { externalData } = graph;
  const model = graph.encode(feeds, fetches);
  const session = await createSession(model, { externalData, preferredLayout });
  await library.sync();
  const run = () => session.run(feeds, fetches);
  return {
    run,
    async batch(calls) {
      for (let i = 0; i < calls; i++) await run();
      await library.sync();
    },
    read: () => library.read(Object.values(fetches)[0]),
  };
}

async function openLlama(row, weights, accuracy) {
  const { vocabulary, keyHeads, context, depth } = row.config;
  const graph = new Graph();
  const { logits, caches } = graphs.llama(graph, row, weights, accuracy);
  const feeds = {
    tokens: library.upload(tokensOf(row), [1, row.count]),
    last: library.upload(Int32Array.of(row.count - 1), [1]),
    total: library.upload(Int32Array.of(row.count), [1]),
  };
  const fetches = { [logits]: await zeros(1, 1, vocabulary) };
  // A cache that is both input and output is updated in place.
  for (const [past, present] of Object.entries(caches))
    feeds[past] = fetches[present] = await zeros(1, keyHeads, context, depth);
  return { feeds, logits: fetches[logits], ...(await runnerOf(graph, feeds, fetches)) };
}

/** Its one graph takes a token at a time, and so does the prompt. */
function decoderOf({ feeds, logits, run, read }) {
  const write = ({ gpuBuffer }, value) =>
    device.queue.writeBuffer(gpuBuffer, 0, Int32Array.of(value));
  const token = feeds.tokens.gpuBuffer;
  const { pipeline, bindings } = bindShader(device, ARGMAX, [[logits.gpuBuffer, token]]);
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = device.createBuffer({ size: 4, usage });

  function step(position) {
    write(feeds.last, position);
    write(feeds.total, position + 1);
    return run();
  }
  async function feed(tokens) {
    for (const [position, id] of tokens.entries()) {
      write(feeds.tokens, id);
      await step(position);
    }
  }
  async function choose() {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings[0]);
    pass.dispatchWorkgroups(1);
    pass.end();
    encoder.copyBufferToBuffer(token, 0, staging, 0, 4);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    const [id] = new Int32Array(staging.getMappedRange());
    staging.unmap();
    return id;
  }
  return {
    logits: (tokens) => feed(tokens).then(read),
    async *generate(prompt) {
      await feed(prompt);
      for (let position = prompt.length; ; position++) {
        // As in Gridloom's example, the next step starts while the token is on its way.
        const reading = choose();
        await step(position);
        yield await reading;
      }
    },
  };
}

export async function* decoder(row) {
  const weights = llamaWeights(row.config);
  for (const { accuracy, ...way } of PRECISIONS)
    yield { ...way, ...decoderOf(await openLlama({ ...row, count: 1 }, weights, accuracy)) };
}

export async function* prompt(row) {
  const weights = llamaWeights(row.config);
  for (const { accuracy, ...way } of PRECISIONS)
    yield { ...way, ...(await openLlama(row, weights, accuracy)) };
}

export async function* bert(row) {
  const weights = bertWeights(row.config);
  const tokens = library.upload(tokensOf(row), [row.batch, row.count]);
  for (const way of ['Attention', 'MultiHeadAttention']) {
    const graph = new Graph();
    const fetches = {
      [graphs.bert(graph, row, weights, way)]: await zeros(row.batch, row.config.width),
    };
    yield { way, ...(await runnerOf(graph, { tokens }, fetches)) };
  }
}

export async function* resnet(row) {
  const weights = resnetWeights(row.config);
  const planar = { data: imagesOf(row), shape: [row.batch, 3, row.side, row.side] };
  for (const way of ['NHWC', 'NCHW']) {
    const graph = new Graph();
    const { data, shape } = way === 'NCHW' ? planar : permute(planar, [0, 2, 3, 1]);
    // The optimiser cancels this against its own.
    const input =
      way === 'NCHW' ? 'images' : graph.node('Transpose', ['images'], { perm: [0, 3, 1, 2] });
    const fetches = {
      [graphs.resnet(graph, input, weights)]: await zeros(row.batch, row.config.classes),
    };
    yield {
      way,
      ...(await runnerOf(graph, { images: library.upload(data, shape) }, fetches, way)),
    };
  }
}
