import { openSearch } from '../search.js';
import { byId, onModel, onSubmit, say, showRanking } from './page.js';

/** @type {Awaited<ReturnType<typeof openSearch>>} */
let model;
/** @type {{ text: string, passages: string[], vectors: ReturnType<typeof model.embed> } | undefined} */
let index;

onModel(async (gpu, folder, options) => {
  index = undefined;
  model = await openSearch(gpu, folder, options);
});

/** @param {string} text */
function indexOf(text) {
  const sentences = new Intl.Segmenter('en', { granularity: 'sentence' }).segment(text);
  const passages = Array.from(sentences, ({ segment }) => segment.trim()).filter(Boolean);
  if (passages.length === 0) throw new Error('There is no text to search.');
  // Sentences of about one length share a batch, so little of it is padding.
  passages.sort((a, b) => a.length - b.length);
  const vectors = model.embed(passages);
  index?.vectors.dispose();
  return { text, passages, vectors };
}

onSubmit('ask', async () => {
  say('Searching');
  const text = byId('text').value;
  if (!index || index.text !== text) index = indexOf(text);
  const { passages, vectors } = index;
  const found = await model.search(vectors, byId('query').value);
  showRanking(
    found.map(({ row, score }) => ({ label: passages[row], value: score, text: score.toFixed(2) })),
  );
  say(`Sentences searched: ${passages.length}`);
});
