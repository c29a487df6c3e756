import { defaultDevice, getWebGPUDevice, init, jit, numpy as np } from '@jax-js/jax';

/** jax-js consumes its arguments, so each call takes new references. */
const jitted =
  (body) =>
  (...inputs) => {
    const compiled = jit(body);
    return { call: () => compiled(...inputs.map((x) => x.ref)), close: () => compiled.dispose() };
  };

export async function open() {
  await init('webgpu');
  defaultDevice('webgpu');
  const device = getWebGPUDevice();
  return {
    device,
    upload: (data, shape) => np.array(data, { shape }),
    read: (array) => array.ref.data(),
    // `dispose` would cancel the lazy work, and `blockUntilReady` costs a round trip per array.
    // This submits the work and then disposes.
    free: (array) => array.gpuBufferSync(),
    sync: () => device.queue.onSubmittedWorkDone(),
    operations: {
      matmul: jitted((a, b) => np.matmul(a, b)),
      sum: jitted((x) => np.sum(x)),
      launch: jitted((x) => np.negative(x)),
    },
  };
}
