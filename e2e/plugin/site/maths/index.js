import * as pairs from './pairs.js';

export * from './basic.js';
export { default as lessScale, twice as again } from './basic.js';
export * as shapes from './shapes.ts';
export { pairs };
