// Loads the package in JavaScriptCore, Safari's engine, and checks that it does what it does in Node.
//
//   node e2e/targets/jsc/run.mjs
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { observe } from './program.mjs';

const folder = mkdtempSync(path.join(tmpdir(), 'gridloom-jsc-'));

// The shell cannot undo a gzip, so it gets what Node has inflated.
globalThis.DecompressionStream = class extends TransformStream {
  constructor() {
    super({
      transform(gzip, sink) {
        const bytes = gunzipSync(gzip);
        writeFileSync(path.join(folder, `${bytes.length}.bin`), bytes);
        sink.enqueue(bytes);
      },
    });
  }
};
const inNode = await observe();
assert.deepEqual(inNode.answers, { saxpy: [12, 24, 36], sum: [72] });
assert.equal(inNode.refusal.code, 'compile');

await build({
  entryPoints: [fileURLToPath(new URL('main.mjs', import.meta.url))],
  bundle: true,
  ignoreAnnotations: true,
  format: 'esm',
  target: 'es2022',
  outfile: path.join(folder, 'main.mjs'),
});
const printed = execFileSync('jsc', ['-m', 'main.mjs'], { cwd: folder, encoding: 'utf8' });
const { observed, afterUsing } = JSON.parse(printed);
// Each says where the kernel is defined, in its own copy of the program.
assert.match(observed.refusal.message, /defined at \S+main\.mjs:\d+\.$/);
for (const { refusal } of [observed, inNode])
  refusal.message = refusal.message.split('defined at')[0];
assert.deepEqual(observed, inNode);
assert.match(afterUsing, /disposed/);
rmSync(folder, { recursive: true });
console.log('jsc: a kernel, the library and compile give what they do in Node');
