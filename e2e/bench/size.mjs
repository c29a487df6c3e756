import { gzipSync } from 'node:zlib';
import { bundle } from './bundle.mjs';

/** What a page downloads for hello-world, minified and gzipped, in KB of 1,000 bytes. */
export async function helloWorldKilobytes() {
  return gzipSync(await bundle('hello.mjs', { minify: true }), { level: 9 }).length / 1000;
}
