// Training in jax-js, with the whole step under `jit`. A function consumes its arrays, hence `ref`.
import { jit, lax, nn, numpy as np, tree, valueAndGrad } from '@jax-js/jax';
import { open } from '../../contenders/jax-js.mjs';
import {
  ADAM,
  cnnParameters,
  inOneVector,
  mapValues,
  picturesOf,
  textOf,
  transformerParameters,
} from '../training.mjs';

const library = await open();

/** `loss` takes the parameters and the `data`, and consumes neither. */
function trainer(start, data, loss) {
  const [beta1, beta2] = ADAM.betas;
  const lossAndGrads = valueAndGrad((params, inputs) => {
    const value = loss(params, inputs);
    tree.dispose([params, inputs]);
    return value;
  });
  const update = jit(([params, means, squares, done], inputs) => {
    const [value, grads] = lossAndGrads(tree.ref(params), inputs);
    const count = done.add(1);
    const [first, second] = ADAM.betas.map((beta) => np.subtract(1, np.power(beta, count.ref)));
    const faded = (old, beta, fresh) => old.mul(beta).add(fresh.mul(1 - beta));
    means = tree.map((old, grad) => faded(old, beta1, grad.ref), means, grads);
    squares = tree.map((old, grad) => faded(old, beta2, np.square(grad)), squares, grads);
    const moved = (param, mean, square) => {
      const size = np.sqrt(square.ref.div(second.ref)).add(ADAM.epsilon);
      return param.sub(mean.ref.div(first.ref).div(size).mul(ADAM.rate));
    };
    params = tree.map(moved, params, means, squares);
    tree.dispose([first, second]);
    return [value, [params, means, squares, count]];
  });

  const upload = (valuesOf) =>
    mapValues(start, ({ data, shape }) => library.upload(valuesOf(data), shape));
  const zeros = (values) => new Float32Array(values.length);
  let state = [
    upload((values) => values),
    upload(zeros),
    upload(zeros),
    library.upload(Float32Array.of(0), []),
  ];
  function step() {
    const [value, next] = update(state, tree.ref(data));
    state = next;
    return value;
  }
  return {
    batch(steps) {
      for (let i = 0; i < steps; i++) library.free(step());
      return library.sync();
    },
    step: () => step().data(),
  };
}

/** Adam takes launches for each array, so a second way has only one. */
function* trained(start, data, loss) {
  yield { way: 'jit', ...trainer(start, data, loss) };
  const { data: values, starts, named } = inOneVector(start);
  const lossOfVector = ({ vector }, inputs) => {
    const params = named(np.split(vector.ref, starts.slice(1)), np.reshape);
    const value = loss(params, inputs);
    tree.dispose(params);
    return value;
  };
  const vector = { data: values, shape: [values.length] };
  yield { way: 'jit, one vector', ...trainer({ vector }, data, lossOfVector) };
}

const dense = (params, x, name) =>
  np.dot(x, params[`${name}.weight`].ref.transpose()).add(params[`${name}.bias`].ref);

const crossEntropy = (logits, labels) =>
  nn.logSoftmax(logits).mul(nn.oneHot(labels, logits.shape[1])).sum(-1).mean().mul(-1);

export function cnn(row) {
  const { pixels, labels } = picturesOf(row);
  const { side } = row.config;
  const data = [library.upload(pixels, [row.batch, 1, side, side]), np.array(labels)];
  return trained(cnnParameters(row.config), data, (params, [images, classes]) => {
    let x = images.ref;
    for (const name of ['first', 'second']) {
      x = lax.convGeneralDilated(x, params[`${name}.weight`].ref, [1, 1], 'SAME');
      x = nn.relu(x.add(params[`${name}.bias`].ref.reshape([-1, 1, 1])));
      x = lax.reduceWindow(x, np.max, [2, 2], [2, 2]);
    }
    x = nn.relu(dense(params, x.reshape([row.batch, -1]), 'hidden'));
    return crossEntropy(dense(params, x, 'last'), classes.ref);
  });
}

export function transformer(row) {
  const { config, batch, count } = row;
  const { layers, heads, width } = config;
  const data = mapValues(textOf(row), (values) => np.array(values));
  return trained(transformerParameters(row), data, (params, { tokens, labels }) => {
    const norm = (x, name) =>
      nn.standardize(x).mul(params[`${name}.weight`].ref).add(params[`${name}.bias`].ref);
    // Under `jit`, the gradient of `take` fails if its result is reshaped.
    let x = np
      .take(params.tokens.ref, tokens.ref, 0)
      .add(np.tile(params.positions.ref, [batch, 1]));
    for (let i = 0; i < layers; i++) {
      const all = dense(params, norm(x.ref, `${i}.attentionNorm`), `${i}.qkv`);
      const qkv = np.split(all.reshape([batch, count, 3 * heads, -1]), 3, 2);
      const mixed = nn.dotProductAttention(...qkv, { isCausal: true });
      x = x.add(dense(params, mixed.reshape([-1, width]), `${i}.out`));
      const hidden = nn.relu(dense(params, norm(x.ref, `${i}.feedForwardNorm`), `${i}.up`));
      x = x.add(dense(params, hidden, `${i}.down`));
    }
    return crossEntropy(dense(params, norm(x, 'norm'), 'last'), labels.ref);
  });
}
