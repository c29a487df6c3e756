// What the three pages share: choosing and loading a model, and showing progress and errors.
import { init } from 'gridloom';
import { forgetDownloads, fromFiles, fromHub } from '../files/folder.js';

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/** @type {(tag: string, properties?: object, ...children: (Node | string)[]) => HTMLElement} */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  // Strings become text nodes, so nothing that a visitor or a model writes is taken for HTML.
  made.append(...children);
  return made;
}

/** @param {string} text */
export function say(text) {
  byId('status').textContent = text;
}

/** @param {{ label: string, value: number, text: string }[]} rows Values are from 0 to 1. */
export function showRanking(rows) {
  byId('results').replaceChildren(
    ...rows.map(({ label, value, text }) =>
      element(
        'li',
        {},
        element('meter', { value }),
        element('b', {}, text),
        element('span', {}, label),
      ),
    ),
  );
}

let hasModel = false;

/**
 * Runs one task at a time, with the controls off, and shows its error.
 * @param {() => Promise<unknown>} task
 */
export async function attempt(task) {
  if (byId('model').disabled) return;
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  byId('model').disabled = byId('work').disabled = true;
  byId('error').textContent = '';
  try {
    await task();
  } catch (error) {
    say('');
    byId('error').textContent = error instanceof Error ? error.message : String(error);
  }
  byId('progress').hidden = true;
  byId('model').disabled = false;
  byId('work').disabled = !hasModel;
  focused?.focus();
}

/** @type {(id: string, task: () => Promise<unknown>) => void} */
export function onSubmit(id, task) {
  byId(id).addEventListener('submit', (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt(task);
  });
}

/** @type {import('../files/folder.js').Progress} */
function onProgress(what, done, total) {
  say(`${what}: ${Math.round(done / 1e6)} MB`);
  Object.assign(byId('progress'), { hidden: !total, max: total || 1, value: done });
}

/**
 * Calls `open` for each model that the visitor chooses.
 * @param {(gpu: import('gridloom').Gpu, folder: import('../files/folder.js').Folder, options: { onProgress: typeof onProgress }) => Promise<void>} open
 */
export function onModel(open) {
  /** @type {import('gridloom').Gpu | undefined} */
  let gpu;
  /** @param {import('../files/folder.js').Folder} folder */
  async function load(folder) {
    say('Loading');
    hasModel = false;
    // This frees the last model before the next one takes its memory.
    gpu?.destroy();
    gpu = await init();
    await open(gpu, folder, { onProgress });
    await gpu.sync();
    hasModel = true;
    say('Ready');
  }
  onSubmit('load', () => load(fromHub(byId('name').value.trim(), onProgress)));
  byId('files').addEventListener('change', () => {
    const files = [...byId('files').files];
    byId('files').value = '';
    if (files.length > 0) attempt(() => load(fromFiles(files)));
  });
  byId('forget').addEventListener('click', () =>
    attempt(() => forgetDownloads().then(() => say('The downloads are deleted'))),
  );
}
