import { f32, init, matmul, sum } from '../../../dist/index.js';
import { saxpy } from '../saxpy.mjs';

export async function open() {
  const gpu = await init();
  return {
    device: gpu.device,
    upload: (data, shape) => gpu.array(data, { shape }),
    read: (array) => array.read(),
    free: (array) => array.dispose(),
    sync: () => gpu.sync(),
    operations: {
      matmul: (a, b) => ({ call: () => matmul(a, b) }),
      sum: (x) => ({ call: () => sum(x) }),
      launch(x) {
        const kernel = saxpy();
        const y = gpu.zeros(f32, x.shape);
        const call = () => {
          gpu.run(kernel, { a: -1, x, y });
          return y;
        };
        return { call, inPlace: true };
      },
    },
  };
}
