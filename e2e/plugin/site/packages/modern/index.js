export * from './wave.js';
