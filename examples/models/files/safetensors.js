import { parseSafetensorsMetadata } from '@huggingface/hub';
import { damaged, fetchFrom, fileIn } from './folder.js';
import { tensorsIn } from './tensors.js';

const NAME = 'model.safetensors';

/**
 * @param {import('./folder.js').Folder} folder
 * @param {import('./folder.js').Progress} [onProgress]
 */
export async function openSafetensors(folder, onProgress) {
  const file = await fileIn(folder, NAME).catch(async (error) => {
    if (!(await folder.find(`${NAME}.index.json`))) throw error;
    throw new Error('A model that is split into several safetensors files is not supported.');
  });
  const request = { repo: 'any/file', path: NAME, fetch: fetchFrom(file) };
  const parsed = await parseSafetensorsMetadata(request).catch((cause) => {
    throw damaged(NAME, cause);
  });
  const { __metadata__, ...header } = parsed.sharded ? {} : parsed.header;
  // The data follows the header, which follows its own length.
  const data = 8 + new DataView(await file.slice(0, 8).arrayBuffer()).getUint32(0, true);
  const entries = new Map(
    Object.entries(header).map(([name, { dtype, shape, data_offsets }]) => [
      name,
      { format: dtype.toLowerCase(), shape, start: data + data_offsets[0] },
    ]),
  );
  return tensorsIn(file, NAME, entries, onProgress);
}
