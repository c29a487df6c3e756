export const figure = (value) => (value < 1000 ? value.toPrecision(3) : value.toFixed(0));
const cell = (result) => result?.status ?? (result ? figure(result.ms) : '');

/** The fastest peer that gave the right answer, and how many times faster Gridloom is. */
function compare(results, contenders) {
  const [best] = contenders
    .filter(({ name, role }) => role === 'peer' && results[name]?.ms)
    .sort((a, b) => results[a.name].ms - results[b.name].ms);
  const ours = results.gridloom?.ms;
  return { peer: best?.name, ratio: best && ours && results[best.name].ms / ours };
}

function summarise(ratios) {
  if (ratios.length < 2) return [];
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  const least = Math.min(...ratios);
  return [`Geometric mean of ${ratios.length} ratios: ${figure(mean)}x. Least: ${figure(least)}x.`];
}

function align(lines) {
  const widths = lines[0].map((_, i) => Math.max(...lines.map((line) => line[i].length)));
  const pad = (text, i) => (i === 0 ? text.padEnd(widths[i]) : text.padStart(widths[i]));
  return lines.map((line) => line.map(pad).join('  ').trimEnd());
}

/** Why cells hold no figure, each reason once. */
function footnotes(rows) {
  const all = rows.flatMap(({ results }) => Object.entries(results));
  const notes = all
    .filter(([, { status }]) => status)
    .map(([name, { status, detail }]) => `${name} ${status}: ${detail}`);
  return new Set(notes);
}

export function formatTable({ title, contenders, rows }) {
  const headings = contenders.map(({ name, role }) =>
    role === 'limit' ? `${name} (limit)` : name,
  );
  const compared = rows.map(({ results }) => compare(results, contenders));
  const body = rows.map(({ name, results }, i) => [
    name,
    ...contenders.map((contender) => cell(results[contender.name])),
    compared[i].peer ?? '',
    compared[i].ratio ? `${figure(compared[i].ratio)}x` : '',
  ]);
  const table = align([['ms per call', ...headings, 'best peer', 'peer/gridloom'], ...body]);
  const ratios = compared.map(({ ratio }) => ratio).filter(Boolean);
  return [title, '', ...table, ...summarise(ratios), ...footnotes(rows)].join('\n');
}
