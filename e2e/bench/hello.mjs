// The hello-world whose bundle size.mjs weighs.
import { f32, init, matmul, sum } from '../../dist/index.js';
import { saxpy } from './saxpy.mjs';

const gpu = await init();
const x = gpu.array(new Float32Array([1, 2, 3, 4]), { shape: [2, 2] });
const y = gpu.zeros(f32, [2, 2]);
gpu.run(saxpy(), { a: 2, x, y });
console.log(await sum(matmul(x, y)).read());
