import { existsSync } from 'node:fs';
import path from 'node:path';
import { outputOf, root } from './process.mjs';

/**
 * The project's files that match git pathspecs, committed or not.
 * @param {string[]} patterns
 */
export function sources(...patterns) {
  return outputOf('git', [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    ...patterns,
  ])
    .split('\0')
    .filter((file) => file && existsSync(path.join(root, file)));
}
