// gridloom/plugin, as it is installed, under each bundler. e2e/plugin/site has the cases.
import { cpSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual, promisify } from 'node:util';
import { expect, test } from '@playwright/test';
import esbuild from 'esbuild';
import { rollup } from 'rollup';
import * as vite from 'vite';
import webpack from 'webpack';
import {
  BUNDLERS,
  esbuildOptions,
  rollupOptions,
  viteOptions,
  webpackOptions,
} from './plugin/bundlers.mjs';
import { inProject, outputIn, urlOf } from './project.mjs';

const include = [/modern/, /common/, /universal/];
let gridloom;

test.beforeAll(async () => {
  gridloom = (await import(pathToFileURL(inProject('node_modules/gridloom/dist/plugin/index.js'))))
    .default;
});

/** A copy of the site, with its packages installed, and these files added. */
function newSite(files = {}) {
  const folder = mkdtempSync(inProject('plugin-'));
  cpSync(new URL('plugin/site', import.meta.url), folder, { recursive: true });
  renameSync(path.join(folder, 'packages'), path.join(folder, 'node_modules'));
  write(folder, files);
  return folder;
}

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, name), text);
}

function jobIn(folder, entry, plugins, isProduction = false) {
  const out = path.join(mkdtempSync(path.join(folder, 'out-')), 'out.js');
  return { folder, entry, out, plugins, isProduction };
}

/** Gives the bundle's file. */
async function bundle(bundler, folder, entry, { isProduction, hasPlugin = true } = {}) {
  const job = jobIn(folder, entry, hasPlugin ? [gridloom[bundler]({ include })] : [], isProduction);
  expect(await BUNDLERS[bundler](job)).toEqual([]);
  return job.out;
}

const textOf = (file) => readFileSync(file, 'utf8');
const printedBy = (file) => JSON.parse(outputIn(inProject(), process.execPath, [file]));
const lineOf = (text, words) => text.slice(0, text.indexOf(words)).split('\n').length;

/** Resolves to the next thing that the page prints as JSON. */
async function printedIn(page) {
  const message = await page.waitForEvent('console', (it) => /^[[{]["\d]/.test(it.text()));
  return JSON.parse(message.text());
}

function checkOutcomes(outcomes, folder) {
  const problems = Object.entries(outcomes).flatMap(([name, { got, wanted, refusal }]) => {
    const isRight = name.startsWith('mistake')
      ? /^GridloomError/.test(refusal)
      : got && isDeepStrictEqual(got, wanted);
    return isRight ? [] : `${name}: ${refusal ?? `${got}, not ${wanted}`}`;
  });
  expect.soft(problems).toEqual([]);
  const mistakes = textOf(path.join(folder, 'mistakes.ts'));
  const place = (words) => new RegExp(`\\bmistakes\\.ts:${lineOf(mistakes, words)}\\b`);
  expect
    .soft(outcomes['mistake: a name that is nowhere'].refusal)
    .toMatch(place('// In a helper.'));
  expect.soft(outcomes['mistake: a variable that is changed'].refusal).toMatch(place('// In fn.'));
}

/** Prints what `helpers.js` makes of 1 and 2, or if there is no `f`, only runs it on the host. */
const page = (f = '') => `import { init, map } from 'gridloom';
  import { first, second } from './helpers.js';
  init({ backend: 'cpu' }).then(async (gpu) => {
    const result = ${f ? `await map((v) => ${f}(v), gpu.array([1, 2])).read()` : '[first(0), second(0)]'};
    console.log(JSON.stringify([...result]));
  });`;
const HELPERS = `const [A, B] = [10, 20];
  export const first = (v) => v + A;
  export function second(v) { return v + B; }`;

for (const bundler of Object.keys(BUNDLERS)) {
  for (const isProduction of [false, true]) {
    test(`${bundler}, in ${isProduction ? 'production' : 'development'}: kernels list nothing`, async () => {
      const folder = newSite();
      const file = await bundle(bundler, folder, 'main.js', { isProduction });
      const { outcomes, host } = printedBy(file);
      checkOutcomes(outcomes, folder);

      const plainFile = await bundle(bundler, folder, 'main.js', {
        isProduction,
        hasPlugin: false,
      });
      const without = printedBy(plainFile);
      // A minifier chooses names by what else there is.
      expect(host).toEqual(isProduction ? { ...without.host, names: host.names } : without.host);

      // A minifier may inline all that a function uses.
      if (!isProduction) {
        expect(Object.keys(without.outcomes).filter((name) => without.outcomes[name].got)).toEqual(
          [],
        );
        return;
      }
      const code = textOf(file);
      // Each unused helper has such a number. esbuild keeps all of a namespace that is an export.
      const unused = (text) => text.match(/4[2-5]4[2-5]4[2-5]|remark/g);
      expect(unused(code)).toEqual(unused(textOf(plainFile)));
      expect(code.split('host $').length, 'copies of a function that no kernel uses').toBe(2);
      const lines = code.slice(0, code.indexOf('host $')).split('\n');
      const map = new SourceMap(JSON.parse(textOf(`${file}.map`)));
      const { originalSource, originalLine } = map.findEntry(lines.length - 1, lines.at(-1).length);
      expect(originalSource).toMatch(/basic\.js$/);
      expect(originalLine + 1).toBe(lineOf(textOf(path.join(folder, 'maths/basic.js')), 'host $'));
    });
  }

  test(`${bundler}: a page with no kernels stays the same to the byte`, async () => {
    const folder = newSite();
    for (const entry of ['plain.js', 'library.js']) {
      const built = async (hasPlugin) =>
        textOf(await bundle(bundler, folder, entry, { isProduction: true, hasPlugin }));
      expect(await built(true)).toBe(await built(false));
    }
  });
}

/** Each gives a function that builds again, with what the last build has cached. */
const REBUILDERS = {
  webpack(job) {
    const compiler = webpack({ ...webpackOptions(job), cache: { type: 'memory' } });
    return promisify(compiler.run.bind(compiler));
  },
  rollup(job) {
    let cache;
    return async () => {
      const built = await rollup({ ...rollupOptions(job), cache, logLevel: 'silent' });
      cache = built.cache;
      await built.write({ file: job.out });
    };
  },
  async esbuild(job, closers) {
    const context = await esbuild.context(esbuildOptions(job));
    closers.push(context.dispose);
    return context.rebuild;
  },
};

for (const [bundler, start] of Object.entries(REBUILDERS)) {
  test(`${bundler}: a file that has not changed gets the lists that an edit needs`, async () => {
    const folder = newSite({ 'helpers.js': HELPERS });
    const job = jobIn(folder, 'page.js', [gridloom[bundler]()]);
    const closers = [];
    const build = await start(job, closers);
    for (const [f, wanted] of [
      ['', [10, 20]],
      ['first', [11, 12]],
      ['second', [21, 22]],
    ]) {
      write(folder, { 'page.js': page(f) });
      await build();
      expect(printedBy(job.out)).toEqual(wanted);
    }
    for (const close of closers) await close();
  });
}

test('a BOM and CRLF change nothing', async () => {
  const folder = newSite();
  for (const name of ['cases.js', 'mistakes.ts', 'maths/basic.js', 'maths/shapes.ts'])
    write(folder, { [name]: `\uFEFF${textOf(path.join(folder, name)).replaceAll('\n', '\r\n')}` });
  for (const bundler of ['esbuild', 'rollup'])
    checkOutcomes(printedBy(await bundle(bundler, folder, 'main.js')).outcomes, folder);
});

test('it warns of kernels that are found after their helpers were bundled', async () => {
  const folder = newSite({
    'helpers.js': HELPERS,
    'page.js': page('first'),
    'entry.js': "import './helpers.js'; import 'made-up';",
  });
  let helpersAreDone;
  const waiting = new Promise((resolve) => (helpersAreDone = resolve));
  const madeUp = {
    resolveId: (source) => (source === 'made-up' ? '\0made-up' : null),
    moduleParsed: ({ id }) => id.endsWith('helpers.js') && helpersAreDone(),
    load: (id) =>
      id === '\0made-up'
        ? waiting.then(() => `import ${JSON.stringify(path.join(folder, 'page.js'))};`)
        : null,
  };
  const warnings = await BUNDLERS.rollup(jobIn(folder, 'entry.js', [madeUp, gridloom.rollup()]));
  expect(warnings).toEqual([
    expect.stringMatching(/helpers\.js went into the bundle before .*page\.js/),
  ]);
});

test('it refuses wrong options', () => {
  expect(() => gridloom.vite({ includes: [] })).toThrow(/has no 'includes'. It takes include/);
  for (const include of [/noise/, ['noise']])
    expect(() => gridloom.webpack({ include })).toThrow(/include must be a list such as/);
});

test.describe('Vite, in a browser', () => {
  async function served(folder, action, options = { include }) {
    const server = await vite.createServer({
      ...viteOptions({ folder, plugins: [gridloom.vite(options)] }),
      cacheDir: path.join(folder, 'node_modules', '.vite'),
      server: { host: '127.0.0.1', port: 0 },
    });
    await server.listen();
    try {
      await action(server.resolvedUrls.local[0], server);
    } finally {
      await server.close();
    }
  }

  async function open(tab, url) {
    // Vite may reload the page before, which then prints again.
    await tab.goto('about:blank');
    return (await Promise.all([printedIn(tab), tab.goto(url)]))[0];
  }

  test('the dev server follows packages that it has bundled', async ({ page: tab }) => {
    const folder = newSite();
    // What Vite has cached without `include` must not be used.
    await served(
      folder,
      async (url) =>
        expect((await open(tab, url)).outcomes['a package of UMD']).toHaveProperty('refusal'),
      {},
    );
    await served(folder, async (url) => checkOutcomes((await open(tab, url)).outcomes, folder));
  });

  test('the dev server adds lists as edits need them', async ({ page: tab }) => {
    const html = '<script type="module" src="./page.js"></script>';
    const folder = newSite({ 'helpers.js': HELPERS, 'page.js': page(), 'index.html': html });
    await served(folder, async (url, server) => {
      expect(await open(tab, url)).toEqual([10, 20]);
      expect((await server.transformRequest('/helpers.js')).code).toBe(HELPERS);
      for (const [f, wanted] of [
        ['first', [11, 12]],
        ['second', [21, 22]],
      ]) {
        const printing = printedIn(tab);
        write(folder, { 'page.js': page(f) });
        expect(await printing).toEqual(wanted);
      }
    });
  });

  test('scripts in HTML and workers have lists', async ({ page: tab }) => {
    const folder = newSite({
      'helpers.js': HELPERS,
      'worker.js': page('second'),
      'index.html': `<script type="module">${page('first')}</script>`,
      'worker.html': `<script type="module">new Worker(new URL('./worker.js', import.meta.url), { type: 'module' })</script>`,
    });
    const check = async (url) => {
      expect(await open(tab, `${url}index.html`)).toEqual([11, 12]);
      expect(await open(tab, `${url}worker.html`)).toEqual([21, 22]);
    };
    await served(folder, check);
    const input = ['index.html', 'worker.html'].map((name) => path.join(folder, name));
    await vite.build({
      ...viteOptions({ folder, plugins: [gridloom.vite()] }),
      base: './',
      worker: { format: 'es' },
      build: { rolldownOptions: { input } },
    });
    await check(`${urlOf(path.join(folder, 'dist'))}/`);
  });
});
