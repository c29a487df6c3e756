// Asks the built engine for the constants and the table of operations that the facade shares with
// it, and writes them as modules beside it. Each is its own export, so bundlers drop the unused.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

/**
 * @param {string} stem
 * @param {[name: string, value: unknown][]} exports
 */
function writeModule(stem, exports) {
  const lines = (/** @type {string} */ between) =>
    exports.map(([name, value]) => `export const ${name}${between}${JSON.stringify(value)};\n`);
  writeFileSync(`${stem}.mjs`, lines(' = ').join(''));
  // JSON is also the TypeScript type of its own value.
  writeFileSync(`${stem}.d.mts`, lines(': ').join(''));
}

/** @param {string} folder That of the built bindings. */
export async function writeEngineFacts(folder) {
  const { default: instantiate } = await import(pathToFileURL(path.join(folder, 'full.mjs')).href);
  const wasm = await WebAssembly.compile(readFileSync(path.join(folder, 'full.wasm')));
  const engine = await instantiate({ wasm });
  writeModule(path.join(folder, 'constants'), Object.entries(engine.describeConstants()));

  /** @type {{ name: string, options: { name: string, kind: number, fallback?: number }[] }[]} */
  const operations = engine.describeOperations();
  writeModule(
    path.join(folder, 'operations'),
    operations.map(({ options, ...operation }) => [
      operation.name.replace('gpu.', ''),
      {
        ...operation,
        options: options.map(({ fallback, ...option }) => option),
        keys: [...options.map(({ name }) => name), 'out', 'label'],
        defaults: Object.fromEntries(options.map(({ name, fallback }) => [name, fallback])),
      },
    ]),
  );
}
