import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';

export async function open() {
  tf.enableProdMode();
  // Otherwise small tensors never reach the GPU.
  tf.env().set('WEBGPU_CPU_FORWARD', false);
  await tf.setBackend('webgpu');
  const backend = tf.backend();
  return {
    device: backend.device,
    // The copy to the GPU happens on first use, which is the untimed check.
    upload: (data, shape) => tf.tensor(data, shape),
    read: (tensor) => tensor.data(),
    free: (tensor) => tensor.dispose(),
    sync() {
      // The last few dispatches wait in an open encoder; only a readback would submit them.
      backend.ensureCommandEncoderReady();
      backend.endComputePassEncoder();
      backend.submitQueue();
      return backend.queue.onSubmittedWorkDone();
    },
    operations: {
      matmul: (a, b) => ({ call: () => tf.matMul(a, b) }),
      sum: (x) => ({ call: () => tf.sum(x) }),
      launch: (x) => ({ call: () => tf.neg(x) }),
    },
  };
}
