// Takes WGSL through naga, the compiler of Firefox and Deno.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const FLAGS = [
  ...['--metal-version', '3.0', '--shader-model', '66'],
  ...['--index-bounds-check-policy', 'Restrict'],
];

/** @type {[pattern: RegExp, replacement: string][]} Where Metal is not C++ on a CPU. */
const EDITS = [
  [/(?<![\w.])(\d[\d.]*)h\b/g, 'half($1)'],
  [/ (<<|>>) /g, ' $1 masked $1 '],
  // Without address spaces, this overload is the same as the one before it.
  [/^template <typename A>\n.*\n +threadgroup A (.*\n)+?\}$/gm, ''],
  [/\bthreadgroup /g, ''],
  // A bare [1] would be checked against that length.
  [/^typedef (.+) (\w+)\[1\];$/gm, 'typedef array<$1, 1> $2;'],
];

/**
 * Writes `kernel` in a folder, with each of these endings. Throws what naga says if it refuses.
 * @param {string} wgsl
 * @param {string} folder
 * @param {string[]} endings
 */
function translate(wgsl, folder, endings) {
  const files = ['wgsl', ...endings].map((ending) => path.join(folder, `kernel.${ending}`));
  writeFileSync(files[0], wgsl);
  const { status, stderr, error } = spawnSync('naga', [...FLAGS, ...files], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`naga refuses ${files[0]}: ${error?.message ?? stderr}`);
}

/** @param {{ code: string }[]} launches */
export function checkWithNaga(launches) {
  // A failure keeps the folder, which its message names.
  const folder = mkdtempSync(path.join(tmpdir(), 'gridloom-naga-'));
  for (const { code } of launches) translate(code, folder, ['hlsl', 'metal', 'spv']);
  rmSync(folder, { recursive: true });
}

/**
 * The Metal, and statements that run one thread of it.
 * @param {string} wgsl
 * @param {string} folder For temporary files.
 */
export function throughNaga(wgsl, folder) {
  translate(wgsl, folder, ['metal']);
  const metal = readFileSync(path.join(folder, 'kernel.metal'), 'utf8');
  const [, entry, list] = /\bkernel void (\w+)\(\n(.*?)^\) \{$/ms.exec(metal);
  const sizes = [...metal.matchAll(/^ {4}uint size(\d+);$/gm)].map(
    ([, index]) => `attribute::bytesOf(${index})`,
  );
  let [locals, buffers] = ['', 0];
  const values = [...list.matchAll(/^[ ,] (\S+) ([^&\s]+)(?:.*\[\[(\w+))?/gm)].map(
    ([, space, type, attribute], i) => {
      if (space === 'device') return `*(${type}*)attribute::buffer(${buffers++}).address`;
      if (type === '_mslBufferSizes') return `{${sizes}}`;
      if (space === 'constant') return `*(${type}*)host::launch.words`;
      if (space !== 'threadgroup') return `attribute::${attribute}()`;
      locals += `threadgroup ${type} __shared${i}; `;
      return `__shared${i}`;
    },
  );
  return {
    metal: EDITS.reduce((text, [pattern, edit]) => text.replace(pattern, edit), metal),
    call: `${locals}${entry}(${values.join(', ')});`,
  };
}
