// Turns WGSL into the Metal that Safari hands to Apple's compiler, in a form that Clang takes.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';

/** @type {[pattern: RegExp | string, replacement: string][]} Where Metal is not C++ on a CPU. */
const EDITS = [
  // They check the sizes of Metal's argument buffers.
  [/^static_assert\(sizeof\(__ArgumentBuffer.*/gm, ''],
  [/(?<![\w.])(\d[\d.]*(?:e[-+]?\d+)?)h\b/g, 'half($1)'],
  // The model's `threadgroup` declares a variable, and has no place in a pointer's type.
  [/\bthreadgroup (?!.* \{ \};$)/gm, ''],
  [/ (<<|>>) /g, ' $1 masked $1 '],
  // A remainder by 0 is some number in Metal, which WebKit then drops. A CPU traps.
  ['select(lhs % V(rhs), V(0), predicate)', 'V(lhs) % select(V(rhs), V(1), predicate)'],
];

/**
 * The fields of the struct through which WebKit passes every binding, and the size of each array.
 * @param {string} metal
 */
function bindingsOf(metal) {
  const fields = [...metal.matchAll(/^ +(.+) (\w+) \[\[id\((\d+)\)\]\];$/gm)];
  const indices = new Map(fields.map(([, , name, index]) => [`__${name}_ArrayLength`, index]));
  return fields.map(([, type, name, index]) => {
    if (indices.has(name)) return `attribute::bytesOf(${indices.get(name)})`;
    const address = /\bconstant\b/.test(type)
      ? 'host::launch.words'
      : `attribute::buffer(${index}).address`;
    return `*(${type.replace('&', '*')})${address}`;
  });
}

/**
 * The Metal, and a statement that runs one thread of it. Throws what wgslc says if it refuses.
 * @param {string} wgsl
 * @param {string} folder For a temporary file.
 */
export function throughWebKit(wgsl, folder) {
  const file = path.join(folder, 'kernel.wgsl');
  writeFileSync(file, wgsl);
  const options = { encoding: 'utf8', maxBuffer: Infinity };
  const { stdout, stderr, error } = spawnSync('wgslc', ['--dump-generated-code', file], options);
  const [, entry, parameters] = /^\[\[kernel\]\] +void (\w+)\((.*)\)$/m.exec(stdout) ?? [];
  if (!entry) throw new Error(`wgslc: ${error?.message ?? (stderr + stdout).trim()}`);
  const values = [...parameters.matchAll(/\[\[(\w+)/g)].map(([, name]) =>
    name === 'buffer' ? `{${bindingsOf(stdout).join(', ')}}` : `attribute::${name}()`,
  );
  return {
    metal: EDITS.reduce((text, [pattern, edit]) => text.replace(pattern, edit), stdout),
    call: `${entry}(${values.join(', ')});`,
  };
}
