// A page that uses Gridloom's own kernels only.
import { init, sum } from 'gridloom';
import { makeNoise } from './maths/factories.js';

init({ backend: 'cpu' }).then((gpu) => sum(gpu.array([1, 2].map(makeNoise(1)))));
