// The playground, as a visitor uses it.
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { site } from '../scripts/playground.mjs';
import { serve } from '../scripts/serve.mjs';
import { expect, fragmentOf, playgroundOn, test } from './playground-page.mjs';

const IMPORTS = `import { f16, f32, init, inout, kernel, output } from 'gridloom';
import { animate, bars, canvas, heatmap, picture, plot, slider } from 'playground';`;

const SQUARES = `${IMPORTS}
const squares = kernel({ y: output(f32) }, ({ y }, g) => {
  const next = g.id + 1234;
  y[g.id] = next * next;
});
const gpu = await init();
const y = gpu.zeros(f32, 2);
gpu.run(squares, { y });
console.log(await y.read(), gpu.device ? 'on a GPU' : 'on the CPU');
`;
const ANSWER = 'Float32Array [1522756, 1525225]';

/** Each tab, and a word of its code. */
const TARGETS = [
  ['IR', 'store'],
  ['Metal', 'metal_stdlib'],
  ['CUDA', '__global__'],
  ['HIP', 'hip_runtime'],
  ['WGSL', '@compute'],
];

const draftsOf = (page) =>
  page.evaluate(() =>
    Object.keys(localStorage)
      .filter((key) => key.includes('draft'))
      .map((key) => JSON.parse(localStorage[key]).code)
      .sort(),
  );

test.describe.configure({ mode: 'parallel' });

test('works from a sub-path at the width of a phone, where its first example zooms', async ({
  page,
  playground,
}) => {
  const { server, url } = await serve(path.dirname(site), 0);
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto(`${url}${path.basename(site)}/`);
  const colours = async () => new Set(await playground.pixels('Drag to move')).size;
  await expect.poll(colours).toBeGreaterThan(100);
  await expect(playground.listing).toContainText('fn mandelbrot');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  // The middle of the view is inside the set, so from close up all is black.
  for (let i = 0; i < 7; i++) await playground.press('Zoom in');
  await expect.poll(colours).toBe(2);
  server.close();
});

test('shows each target and what a line became, without running a link', async ({
  page,
  playground,
}) => {
  await playground.open(SQUARES);
  const source = playground.editor.getByText('1234');
  for (const [name, text] of TARGETS) {
    await page.getByRole('tab', { name }).click();
    await expect(playground.listing).toContainText(text);
    await source.hover();
    await expect(playground.listing.locator('.lit').first()).toContainText('1234');
  }
  await playground.listing.getByText('1234').first().hover();
  await expect(playground.editor.locator('.lit')).toHaveText('const next = g.id + 1234;');
  await page.getByRole('tab', { name: 'WGSL' }).press('ArrowRight');
  await expect(page.getByRole('tab', { selected: true })).toHaveText('Metal');

  await page.reload();
  await expect(playground.listing).toContainText('@compute');
  await expect(page.locator('iframe')).toHaveCount(0);
  await playground.press('Run it');
  await expect(playground.console).toHaveText(`${ANSWER} on a GPU`);

  await playground.open(`kernel({ y: inout(f32) }, ({ y }, g) => {
  let [v, steps] = [y[g.id], 0];
  while (v < 99) {
    v = v * 4321;
    steps++;
  }
  y[g.id] = steps;
});`);
  await playground.editor.getByText('4321').hover();
  await expect(playground.listing.locator('.lit')).toContainText(['4321']);
});

test('shows the backward kernel of a kernel that the program differentiates', async ({
  page,
  playground,
}) => {
  await page.setViewportSize({ width: 1400, height: 2400 });
  await playground.open(`${SQUARES}
const wave = kernel({ y: inout(f32) }, ({ y }, g) => {
  const angle = 4321 * y[g.id];
  y[g.id] = Math.sin(angle);
}, { fastMath: true });
function step(y) { gpu.run(wave, { y }); }
const loss = (y) => { step(y); return sum(y); };
valueAndGrad(loss)(y);`);
  const kernels = page.getByRole('combobox', { name: 'Kernel' });
  await expect(kernels.locator('option')).toHaveText(['squares', 'wave', 'wave (backward)']);
  await kernels.selectOption('wave (backward)');
  for (const [name, text] of TARGETS) {
    await page.getByRole('tab', { name }).click();
    await expect(playground.listing).toContainText(text);
    await expect(playground.listing).toContainText('cos');
    await playground.editor.getByText('4321').hover();
    // Once on the way there, and once on the way back.
    await expect(playground.listing.locator('.lit')).toContainText(['4321', '4321']);
  }
  await playground.listing.getByText('4321').last().hover();
  await expect(playground.editor.locator('.lit')).toHaveText('const angle = 4321 * y[g.id];');
});

test('lowers subgroups and f16 when they are switched off', async ({ page, playground }) => {
  await page.setViewportSize({ width: 1400, height: 2400 });
  await playground.open(`${IMPORTS}
const scaled = (by) => kernel({ y: inout(f16), by }, ({ y, by }, g) => { y[g.id] = by * g.subgroupSum(y[g.id]); });
scaled(77);
console.log('subgroups', (await init()).features.subgroups);`);
  await expect(playground.listing).toContainText('77');
  for (const name of ['subgroups', 'f16']) {
    await expect(playground.listing).toContainText(`enable ${name}`);
    await page.getByRole('checkbox', { name }).uncheck();
    await expect(playground.listing).not.toContainText(`enable ${name}`);
    await expect(playground.listing).toContainText('@compute');
  }
  await playground.press('Run');
  await expect(playground.console).toHaveText('subgroups false');
});

test('shows no code for a constant that the program changes later', async ({
  page,
  playground,
}) => {
  const program = (filling) => `${IMPORTS}
const weights = [1234];
${filling}
const first = kernel({ y: output(f32), weights }, ({ y, weights }, g) => {
  y[g.id] = weights[0];
});`;
  await playground.open(program(''));
  await expect(playground.listing).toContainText('1234');
  await playground.open(program('weights[0] = 5678;'));
  await expect(page.getByText("This may change 'weights'")).toBeVisible();
});

test('underlines mistakes, completes, and tells types', async ({ page, playground }) => {
  await playground.open(SQUARES);
  await playground.append(
    `const wrong = kernel({ y: output(f32) }, ({ y }, g) => { /* π😀 */ y[g.id] = gpu; });\n`,
  );
  const underlined = page.locator('.cm-lintRange-error');
  await expect(underlined).toHaveText('gpu');
  await underlined.hover();
  await expect(page.locator('.cm-diagnostic-error')).toContainText(/'gpu'.*signature/);

  // Its tooltip may cover the next word.
  await page.mouse.move(0, 0);
  await expect(page.locator('.cm-diagnostic-error')).toBeHidden();
  await playground.editor.getByText('zeros').hover();
  await expect(page.locator('.card')).toContainText('Gpu.zeros<');
  await page.keyboard.type('gpu.prof');
  await expect(page.getByRole('listbox').getByRole('option')).toHaveText(['profile']);
  await expect(page.locator('.cm-completionInfo')).toContainText('times each kernel');
});

test('draws arrays, hears the visitor, and keeps text as text', async ({ page, playground }) => {
  const markup = '<img src=x onerror=alert(1)>';
  await playground.run(`${IMPORTS}
const gpu = await init();
plot('Line', { '${markup}': gpu.array([0, 10, 5]) });
plot('Spike', Array.from({ length: 100000 }, (_, i) => (i === 54321 ? 777 : 0)));
heatmap('Heat', gpu.array([0, 1, 2, 3], { shape: [2, 2] }));
bars('${markup}', { '${markup}': 2, less: 1 }, 'ms');
slider('Size', { min: 0, max: 9, step: 1, value: 3 }, (size) => console.log('size', size));
const screen = canvas('Screen', { onDrag: ({ dx }) => console.log('drag', dx) });
gpu.draw(gpu.array([[51]]), canvas('Ranged'), { range: [0, 255] });
picture('Photo', (pixels) => gpu.draw(gpu.fromImage(pixels), screen));
console.log('${markup}', { list: [1n, 'é'] });`);
  await expect(playground.status).toHaveText('Done');
  await expect(playground.console).toHaveText(`${markup} { list: [1n, "é"] }`);
  await expect(playground.figure('Line').locator('path').last()).toHaveAttribute(
    'd',
    /^M0.00 100.00.*L50.00 0.00.*L100.00 50.00/,
  );
  await expect(playground.figure('Spike').getByRole('img')).toHaveAccessibleName('From 0 to 777');
  await expect(playground.figure(markup).getByRole('row')).toHaveText([
    `${markup}2 ms`,
    'less1 ms',
  ]);
  const greens = (await playground.pixels('Heat')).filter((_, i) => i % 4 === 1);
  expect([...new Set(greens)].sort((a, b) => a - b)).toEqual(greens);
  expect(await playground.pixels('Ranged')).toEqual([51, 51, 51, 255]);
  await expect(page.locator('main img')).toHaveCount(0);

  await page.getByRole('slider').press('ArrowRight');
  await playground.figure('Screen').locator('canvas').press('ArrowLeft');
  await expect(playground.console).toContainText('size 4drag 0.1');

  const dataTransfer = await page.evaluateHandle(async () => {
    const canvas = new OffscreenCanvas(2, 1);
    canvas
      .getContext('2d')
      .putImageData(new ImageData(Uint8ClampedArray.of(9, 8, 7, 255, 1, 2, 3, 255), 2), 0, 0);
    const dropped = new DataTransfer();
    dropped.items.add(new File([await canvas.convertToBlob()], 'two.png'));
    return dropped;
  });
  await page.locator('#output').dispatchEvent('drop', { dataTransfer });
  await expect
    .poll(async () => (await playground.pixels('Screen')).slice(0, 9))
    .toEqual([9, 8, 7, 255, 1, 2, 3, 255]);
  await page
    .locator('[type=file]')
    .setInputFiles({ name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('words') });
  await expect(playground.notice).toContainText('notes.txt is no picture');
});

test('profiles, checks, and points at the line of an error', async ({ playground }) => {
  const frames = `const screen = canvas('Screen');
animate(() => { gpu.run(squares, { y }); gpu.draw(y.reshape([1, 2]), screen); });`;
  await playground.run(SQUARES + frames, 'Profile');
  await expect(playground.figure('per kernel')).toContainText(/squares × 21.* ms/);
  await playground.press('Check');
  await expect(playground.console).toContainText('found no race');

  await playground.run(
    SQUARES.replace('y[g.id] = next * next', 'y[0] = next;\ny[g.id + 2] = 1').replace(
      '{ y });',
      '{ y }, { threads: 2 });',
    ),
    'Check',
  );
  await expect(playground.status).toHaveText('Checked: 2 findings');
  await expect(playground.console.locator('.error')).toContainText(/^line 5.*race/s);
  await expect(playground.console.locator('.warn')).toContainText(/^line 6/);

  await playground.run(`${SQUARES}gpu.run(squares, {});`);
  await expect(playground.status).toHaveText('Failed');
  await playground.press('line 11');
  await expect(playground.editor.locator('.cm-activeLine')).toHaveText('gpu.run(squares, {});');
  await playground.run(`import 'three';`);
  await expect(playground.console).toContainText("no module 'three'");
});

test('keeps a program from the page, its storage and the network, and stops a loop', async ({
  page,
  playground,
}) => {
  await playground.run(`
const attempt = async (work) => { try { await work(); return 'reached'; } catch { return 'refused'; } };
console.log(origin, typeof document, typeof parent, typeof localStorage,
  await attempt(() => indexedDB.open('any')),
  await attempt(() => caches.keys()),
  await attempt(() => navigator.storage.getDirectory()),
  await attempt(() => fetch('${process.env.PLAYGROUND_URL}', { mode: 'no-cors' })));`);
  await expect(playground.console).toHaveText(
    'null undefined undefined undefined refused refused refused refused',
  );

  const started = page.waitForEvent('worker', (worker) => worker.url().startsWith('data:'));
  await playground.run(`for (let i = 0; ; i++) console.log('round', i);`);
  const ended = (await started).waitForEvent('close');
  await expect(playground.console).toContainText('round 400');
  await playground.press('Stop');
  await ended;
  await expect(playground.status).toHaveText('Stopped');
  await playground.editor.fill('console.log(6 * 7)');
  await playground.editor.press('ControlOrMeta+Enter');
  await expect(playground.console).toHaveText('42');
});

test('shares any text as it is, and says what is wrong with a link', async ({
  page,
  playground,
}) => {
  const shared = async () => {
    await playground.press('Share');
    const link = await page.getByRole('textbox', { name: 'Link' }).inputValue();
    return JSON.parse(gunzipSync(Buffer.from(link.split('#v1=')[1], 'base64url'))).code;
  };
  const text = `\ufeff// Größe, 数, 😀\n${SQUARES}`.replaceAll('\n', '\r\n');
  await playground.run(text);
  await expect(playground.console).toContainText(ANSWER);
  await expect(playground.listing).toContainText('fn squares');
  expect(await shared()).toBe(text);
  await playground.append('// é\n');
  expect(await shared()).toBe(`${text}// é\r\n`);

  const noise = randomBytes(60_000).toString('hex');
  const whole = fragmentOf(SQUARES);
  for (const [fragment, message] of [
    [whole.slice(0, -9), 'damaged'],
    [whole.replace('v1', 'v2'), 'version 2'],
    ['v1=%%%', 'damaged'],
    [fragmentOf(' '.repeat(2 << 20)), 'too large'],
    [fragmentOf(7), 'damaged'],
    [fragmentOf(noise), 'too large'],
    ['example=constructor', 'no such example'],
    ['draft=gone', 'not in this browser'],
  ]) {
    await playground.go(fragment);
    await expect(playground.notice).toContainText(message);
    await expect(playground.editor).toContainText('// é');
  }
  await playground.append(`// ${noise}`);
  await playground.press('Share');
  await expect(playground.notice.last()).toContainText('too long for a link');
});

test('loses no draft to a reload, a link, an example or another tab', async ({
  page,
  context,
  playground,
}) => {
  await playground.open('// one');
  await playground.append('!');
  await page.goto(process.env.PLAYGROUND_URL);
  await expect(playground.editor).toHaveText('// one!');
  await expect(page.locator('iframe')).toHaveCount(0);
  const address = page.url();

  await playground.programs.selectOption('Saxpy');
  await expect(playground.editor).toContainText('saxpy');
  await playground.open('// two');
  await playground.append('!');
  expect(await draftsOf(page)).toEqual(['// one!', '// two!']);

  const tab = await context.newPage();
  for (const each of [page, tab]) {
    await each.goto(address);
    await expect(playgroundOn(each).editor).toHaveText('// one!');
  }
  await playground.append('a');
  await expect.poll(() => draftsOf(tab)).toContain('// one!a');
  await playgroundOn(tab).append('b');
  await expect.poll(() => draftsOf(page)).toEqual(['// one!a', '// one!b', '// two!']);

  page.once('dialog', (dialog) => dialog.accept());
  await playground.press('Delete draft');
  await expect(playground.editor).toHaveText('// one!b');
  expect(await draftsOf(page)).toEqual(['// one!b', '// two!']);
});

test('passes over drafts that it cannot read, and warns when storage is full', async ({
  page,
  playground,
}) => {
  await playground.open('// text');
  await page.evaluate(() => {
    localStorage['gridloom-draft:cut'] = '{"version":1,"tit';
    localStorage['gridloom-draft:later'] = '{"version":2,"title":"t","code":"c","saved":1}';
  });
  await page.reload();
  await expect(playground.editor).toHaveText('// text');
  await expect(playground.programs.locator('[label="Your drafts"]')).toHaveCount(0);
  await page.evaluate(() => {
    for (let size = 1 << 23; size >= 1; size /= 2) {
      try {
        localStorage[`filler${size}`] = 'x'.repeat(size);
      } catch {}
    }
  });
  await playground.append('!');
  await expect(playground.notice.last()).toContainText('not being saved');
  page.once('dialog', (dialog) => dialog.dismiss());
  await playground.programs.selectOption('Saxpy');
  await expect(playground.programs).not.toHaveValue('example=saxpy');
  await expect(playground.editor).toHaveText('// text!');
});

test('without WebGPU says why, and runs and times the library on the CPU', async ({
  page,
  playground,
}) => {
  await page.addInitScript(() => delete Navigator.prototype.gpu);
  await playground.open(SQUARES);
  await expect(playground.notice.filter({ hasText: 'This browser has no WebGPU' })).toBeVisible();
  await expect(playground.listing).toContainText('@compute');
  await playground.press('Run');
  await expect(playground.console).toHaveText(`${ANSWER} on the CPU`);

  await playground.press('Benchmark');
  await expect(page.getByRole('progressbar')).toHaveAttribute('value', '1');
  await expect(page.getByRole('row')).toHaveText([
    ...Array(6).fill(/[1-9].* million\/s/),
    ...Array(2).fill(/[1-9].* GFLOP\/s/),
  ]);
});

test('follows the system into the dark, and remembers a choice', async ({ page, playground }) => {
  const lightness = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  await playground.open('');
  expect(await lightness()).toBeGreaterThan(200);
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await lightness()).toBeLessThan(50);
  await playground.press('Switch between light and dark');
  await page.reload();
  await expect.poll(lightness).toBeGreaterThan(200);
});

test('resizes its panes by pointer and by keyboard', async ({ page, playground }) => {
  const box = () => page.getByRole('region', { name: 'Output' }).boundingBox();
  await playground.open('');
  const before = await box();
  await page.getByRole('separator', { name: 'Height' }).press('ArrowUp');
  await page.getByRole('separator', { name: 'Width' }).hover();
  await page.mouse.down();
  await page.mouse.move(400, 400);
  const after = await box();
  expect(after.height).toBeLessThan(before.height - 20);
  expect(Math.abs(after.x - 400)).toBeLessThan(20);
});
