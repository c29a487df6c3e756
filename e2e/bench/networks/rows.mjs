// Real networks, on random weights. A row has its `network` with a `config`, the `peers` that take
// part, and the sizes of its input. Each pair of values is the full size and the quick one.
// If it `trains`, a step is the loss, its gradient and Adam's update, always on the same batch.
const llama = (context) =>
  [
    // Llama-3.2-1B
    { vocabulary: 128256, layers: 16, width: 2048, hidden: 8192, heads: 32, keyHeads: 8 },
    { vocabulary: 1024, layers: 2, width: 256, hidden: 512, heads: 4, keyHeads: 2 },
  ].map((sizes) => ({ ...sizes, depth: 64, epsilon: 1e-5, ropeBase: 5e5, tied: true, context }));

const MINILM = [
  // all-MiniLM-L6-v2
  { vocabulary: 30522, layers: 6, width: 384, hidden: 1536, heads: 12 },
  { vocabulary: 500, layers: 2, width: 64, hidden: 128, heads: 2 },
].map((sizes) => ({ ...sizes, positions: 512, segments: 2, epsilon: 1e-12 }));

const RESNET = [
  { blocks: [2, 2, 2, 2], classes: 1000 },
  { blocks: [2, 1], classes: 100 },
];

const CNN = [
  // For Fashion-MNIST.
  { side: 28, channels: [32, 64], hidden: 128, classes: 10 },
  { side: 12, channels: [4, 8], hidden: 16, classes: 10 },
];

const TRANSFORMER = [
  { vocabulary: 1024, layers: 4, width: 256, hidden: 1024, heads: 4 },
  { vocabulary: 32, layers: 1, width: 32, hidden: 64, heads: 2 },
];

const TRAINING = { peers: ['jax-js', 'tfjs'], trains: true };

const minilm = (sizes) => ({ network: 'bert', peers: ['ort'], config: MINILM, ...sizes });
const resnet = (batch) => ({
  network: 'resnet',
  peers: ['ort', 'tfjs'],
  config: RESNET,
  batch,
  side: [224, 32],
});

// Quick counts are under 32: from there on, onnxruntime's attention is wrong on lavapipe.
const ROWS = {
  // After a prompt of `count` tokens, it generates `steps` more.
  'llama decode': {
    network: 'decoder',
    peers: ['ort', 'jax-js'],
    config: llama(512),
    count: [16, 8],
    steps: [64, 4],
  },
  'llama prompt of 512': {
    network: 'prompt',
    peers: ['ort', 'jax-js'],
    config: llama(512),
    count: [512, 24],
  },
  'minilm 1x32': minilm({ batch: [1, 1], count: [32, 16] }),
  'minilm 64x128': minilm({ batch: [64, 3], count: [128, 24] }),
  'resnet-18 batch 1': resnet([1, 1]),
  'resnet-18 batch 32': resnet([32, 3]),
  'train cnn': { ...TRAINING, network: 'cnn', config: CNN, batch: [128, 6] },
  'train transformer': {
    ...TRAINING,
    network: 'transformer',
    config: TRANSFORMER,
    batch: [16, 2],
    count: [128, 12],
  },
};

export const listRows = (quick) =>
  Object.entries(ROWS).map(([name, { network, peers, trains, ...pairs }]) => ({
    name,
    network,
    peers,
    trains,
    ...Object.fromEntries(Object.entries(pairs).map(([key, pair]) => [key, pair[quick ? 1 : 0]])),
  }));
