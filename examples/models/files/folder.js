// A model's files, from Hugging Face or from the visitor's disk.

/**
 * @typedef {object} Folder
 * @property {string} name For messages
 * @property {string} [gguf] The name of the GGUF file, if the model is one
 * @property {(name: string) => Promise<Blob | undefined>} find
 *
 * @typedef {(what: string, done: number, total: number) => void} Progress In bytes. An unknown total is 0.
 */

const CACHE = 'gridloom-models';

/**
 * @param {string} model `owner/model`, or `owner/model/file.gguf`
 * @param {Progress} [onProgress]
 * @returns {Folder}
 */
export function fromHub(model, onProgress) {
  const [, repository, gguf] = /^(\w[\w.-]*\/\w[\w.-]*)(?:\/([\w./-]+\.gguf))?$/.exec(model) ?? [];
  if (!repository)
    throw new Error(`'${model}' is no model's name. Write owner/model, or owner/model/file.gguf.`);
  const find = (/** @type {string} */ name) =>
    download(`https://huggingface.co/${repository}/resolve/main/${name}`, (done, total) =>
      onProgress?.(`Downloading ${name}`, done, total),
    );
  return { name: repository, gguf, find };
}

/**
 * @param {File[]} files One GGUF file, or a model's files. Those of a picked folder keep their paths in it.
 * @returns {Folder}
 */
export function fromFiles(files) {
  const paths = files.map((file) => file.webkitRelativePath?.replace(/^[^/]*\//, '') || file.name);
  return {
    name: 'the chosen files',
    gguf: paths.find((path) => path.endsWith('.gguf')),
    find: async (name) => files[paths.indexOf(name)],
  };
}

export const forgetDownloads = () => caches.delete(CACHE);

/**
 * @param {Folder} folder
 * @param {string} name
 */
export async function fileIn(folder, name) {
  const file = await folder.find(name);
  if (!file) throw new Error(`The model needs ${name}, which is not in ${folder.name}.`);
  return file;
}

/**
 * @param {Folder} folder
 * @param {string} name
 * @param {object} [fallback] What stands for a missing file
 * @returns {Promise<any>}
 */
export async function jsonIn(folder, name, fallback) {
  const file = await (fallback ? folder.find(name) : fileIn(folder, name));
  if (!file) return fallback;
  try {
    return JSON.parse(await file.text());
  } catch (cause) {
    throw damaged(name, cause);
  }
}

/** @type {(name: string, cause: unknown) => Error} */
export const damaged = (name, cause) =>
  new Error(`${name} is cut off or damaged (${cause}). Download it again.`, { cause });

/**
 * A `fetch` that answers requests for ranges from a file, since the readers take only addresses.
 * @param {Blob} file
 * @returns {typeof fetch}
 */
export const fetchFrom = (file) => async (_, options) => {
  const range = new Headers(options?.headers).get('range') ?? `0-${file.size}`;
  const [first = 0, last = 0] = range.match(/\d+/g)?.map(Number) ?? [];
  const headers = { 'content-range': `bytes ${first}-${last}/${file.size}`, etag: 'file' };
  return new Response(file.slice(first, last + 1), { status: 206, headers });
};

/**
 * The file streams into the browser's cache, so the page holds only the slices that it reads.
 * @param {string} url
 * @param {(done: number, total: number) => void} onProgress
 */
async function download(url, onProgress) {
  const cache = await globalThis.caches?.open(CACHE).catch(() => undefined);
  const cached = async () => (await cache?.match(url))?.blob();
  const fetchIt = () => fetchCounting(url, onProgress);
  try {
    const known = await cached();
    if (known) return known;
    const response = await fetchIt();
    if (!response || !cache) return await response?.blob();
    // A cache may have no room for it.
    await cache.put(url, response).catch(() => {});
    return (await cached()) ?? (await (await fetchIt())?.blob());
  } catch (cause) {
    throw new Error(`Cannot download ${url} (${cause}).`, { cause });
  }
}

/**
 * @param {string} url
 * @param {(done: number, total: number) => void} onProgress
 */
async function fetchCounting(url, onProgress) {
  const { status, ok, headers, body } = await fetch(url);
  if (status === 404) return undefined;
  if (status === 401 || status === 403)
    throw new Error('there is no such model, or it needs a login: download it and pick its files');
  if (!ok || !body) throw new Error(`the server answered ${status}`);
  let done = 0;
  const counter = new TransformStream({
    transform(chunk, controller) {
      done += chunk.length;
      onProgress(done, Number(headers.get('content-length')));
      controller.enqueue(chunk);
    },
  });
  return new Response(body.pipeThrough(counter));
}
