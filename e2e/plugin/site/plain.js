// A page with no kernels. It has the others' helpers, and namesakes of Gridloom's functions.
import common from 'common';
import { makeNoise } from './maths/factories.js';
import { scaled, shapes } from './maths/index.js';

const map = (f, list) => list.map(f);
console.log(map(makeNoise(1), [scaled(1), shapes.perimeter(2), common.cubed(3)]));
