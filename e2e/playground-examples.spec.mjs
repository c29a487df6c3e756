// Each example runs in the playground, and is compared with plain JavaScript.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from './playground-page.mjs';

const folder = new URL('../examples/', import.meta.url);
const names = readdirSync(folder).flatMap((file) => /^(\w+)\.js$/.exec(file)?.[1] ?? []);
const textOf = (name) => readFileSync(new URL(`${name}.js`, folder), 'utf8');

// A check is added to the end of its example, whose variables it names. It runs before the first
// frame, and gives what the GPU found, what is right, and how far apart they may be.
const CHECKS = {
  async saxpy({ y }) {
    const right = Array.from(
      { length: 1000 },
      (_, i) => 3 * Math.sin((Math.PI * i) / 250) + Math.sin((Math.PI * i) / 20),
    );
    return { found: await y.read(), right, tolerance: 1e-5 };
  },

  async mandelbrot({ render, image, width, height }) {
    render();
    const right = Array.from({ length: width * height }, (_, i) => {
      const c = {
        re: -0.7 + 3.8 * ((i % width) / width - 0.5),
        im: (3.8 * (Math.floor(i / width) - height / 2)) / width,
      };
      let z = { re: 0, im: 0 };
      for (let steps = 1; steps < 400; steps++) {
        z = { re: z.re ** 2 - z.im ** 2 + c.re, im: 2 * z.re * z.im + c.im };
        const size = Math.hypot(z.re, z.im);
        if (size < 16) continue;
        const angle = 0.55 * Math.sqrt(steps + 3 - Math.log2(Math.log2(size)));
        return [-1, -0.6, 0].map((phase) => Math.sin((angle + phase) / 2) ** 2);
      }
      return [0, 0, 0];
    });
    // On the set's edge, f32 and f64 part ways.
    return { found: await image.read(), right: right.flat(), tolerance: 0.01, strays: 0.005 };
  },

  async reduction({ x, y, hits, rounds, darts }) {
    const [xs, ys] = [await x.read(), await y.read()];
    const right = Array(rounds).fill(0);
    for (const [i, each] of xs.entries())
      if (Math.hypot(each, ys[i]) < 1) right[Math.floor(i / darts)]++;
    return { found: await hits.read(), right, tolerance: 0 };
  },

  async picture({ original, blurAlong, histogramOf }) {
    const [height, width] = original.shape;
    const levels = await original.read();
    const weights = [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((i) => Math.exp((-3 * i * i) / 25));
    const total = weights.reduce((a, b) => a + b);
    const blur = (from, step, size) =>
      from.map((_, i) => {
        const at = Math.floor(i / step) % size;
        const near = (k) => from[i + step * (Math.min(Math.max(at + k - 4, 0), size - 1) - at)];
        return Math.round(weights.reduce((sum, weight, k) => sum + weight * near(k), 0) / total);
      });
    const counts = Array(256).fill(0);
    for (let i = 0; i < levels.length; i += 4)
      counts[Math.floor((54 * levels[i] + 183 * levels[i + 1] + 19 * levels[i + 2]) / 256)]++;
    const blurred = await blurAlong(blurAlong(original, 1, 0), 0, 1).read();
    // A level may round the other way, but a count may not be off by one.
    const tenfold = (list) => Array.from(list, (count) => 10 * count);
    return {
      found: [...blurred, ...tenfold(await histogramOf(original).read())],
      right: [...blur(blur(levels, 4, width), 4 * width, height), ...tenfold(counts)],
      tolerance: 1,
    };
  },

  async nbody({ gpu, advance, stars, disc }) {
    const dt = 0.01;
    gpu.run(advance, { before: stars, stars, dt }, { threads: disc.length });
    const right = disc.flatMap(({ at, velocity }) => {
      const next = [...velocity];
      for (const other of disc) {
        const apart = [other.at[0] - at[0], other.at[1] - at[1]];
        for (const k of [0, 1])
          next[k] += (dt * other.mass * apart[k]) / (Math.hypot(...apart) ** 2 + 0.002) ** 1.5;
      }
      return [at[0] + dt * next[0], at[1] + dt * next[1], ...next];
    });
    const found = (await stars.read()).flatMap(({ at, velocity }) => [...at, ...velocity]);
    return { found, right, tolerance: 2e-5 };
  },

  async reaction({ cells, frame, size }) {
    const [feed, kill] = [0.03, 0.055];
    let right = Array.from(await cells.read());
    for (let step = 0; step < 20; step++) {
      right = right.map((own, i, all) => {
        const [x, y, isV] = [(i >> 1) % size, Math.floor(i / 2 / size), i % 2];
        const at = (column, row) => all[2 * ((row % size) * size + (column % size)) + isV];
        const flow =
          at(x + 1, y) + at(x + size - 1, y) + at(x, y + 1) + at(x, y + size - 1) - 4 * own;
        const reacting = all[i - isV] * all[i - isV + 1] ** 2;
        return (
          own +
          (isV
            ? 0.1 * flow + reacting - (feed + kill) * own
            : 0.2 * flow - reacting + feed * (1 - own))
        );
      });
    }
    frame.replay({ feed, kill });
    return { found: await cells.read(), right, tolerance: 1e-4 };
  },

  async sort({ keys, sorted, count }) {
    const right = Array.from(await keys.read()).sort((a, b) => a - b);
    return {
      found: [...(await sorted.read()), ...(await count.read())],
      right: [...right, 0],
      tolerance: 0,
    };
  },

  async matmul({ gpu, a, b, n, candidates, tuned }) {
    const [left, other] = [await a.read(), await b.read()];
    const product = Array.from(left, (_, i) =>
      left
        .subarray(i - (i % n), i - (i % n) + n)
        .reduce((sum, value, k) => sum + value * other[k * n + (i % n)], 0),
    );
    const [found, right] = [[], []];
    for (const multiply of [...Object.values(candidates), tuned]) {
      const c = gpu.zeros(a.type, [n, n]);
      multiply(a, b, c);
      found.push(...(await c.read()));
      right.push(...product);
    }
    return { found, right, tolerance: 1e-4 };
  },

  async network({ layers, points, labels, loss, train }) {
    const [xs, ys] = [await points.read(), await labels.read()];
    const lossOf = (all) =>
      ys.reduce((total, label, i) => {
        let values = [xs[2 * i], xs[2 * i + 1]];
        for (let layer = 0; layer < all.length; layer += 2) {
          const [weights, biases] = [all[layer], all[layer + 1]];
          values = biases.map((bias, j) =>
            Math.tanh(
              values.reduce((sum, value, k) => sum + value * weights[k * biases.length + j], bias),
            ),
          );
        }
        return total + (values[0] - label) ** 2 / ys.length;
      }, 0);
    return checkTraining({ params: layers, loss, train, lossOf, steps: 30, share: 0.3 });
  },

  async splats({ gpu, Pixel, crop, grid, splats, target, width, spacing, loss, train }) {
    const wanted = await target.read();
    const lossOf = ([numbers]) => {
      let total = 0;
      for (let pixel = 0; pixel < target.length; pixel++) {
        const here = [pixel % width, Math.floor(pixel / width)].map((at) => (at + 0.5) / spacing);
        const sums = [0, 0, 0];
        let weights = 1e-4;
        for (let i = 0; i < numbers.length; i += 9) {
          const [dx, dy] = [here[0] - numbers[i], here[1] - numbers[i + 1]];
          const along = (row) => numbers[i + row] * dx + numbers[i + row + 1] * dy;
          const square = along(2) ** 2 + along(4) ** 2;
          if (square > 16) continue;
          weights += Math.exp(-square);
          for (const k of [0, 1, 2]) sums[k] += Math.exp(-square) * numbers[i + 6 + k];
        }
        for (const k of [0, 1, 2]) total += (sums[k] / weights - wanted[3 * pixel + k]) ** 2;
      }
      return total / target.length;
    };
    const { found, right, tolerance } = await checkTraining({
      params: splats,
      loss,
      train,
      lossOf,
      steps: 20,
      share: 0.1,
    });
    // A picture that is twice as wide loses a quarter at each side.
    const shape = [target.shape[0], 2 * width];
    const ramp = Uint8Array.from({ length: 8 * target.length }, (_, i) => (i >> 2) % shape[1]);
    gpu.run(crop, { photo: gpu.array(ramp, { type: Pixel, shape }), target }, grid);
    const middle = wanted.map((_, i) => (width / 2 + (Math.floor(i / 3) % width)) / 255);
    return { found: [...found, ...(await target.read())], right: [...right, ...middle], tolerance };
  },

  async smoke({ wind, puff, face, size, steps, loss, train }) {
    const [start, wanted] = [await puff.read(), await face.read()];
    const sample = (at, side, u, v) => {
      const [x, y] = [u, v].map((t) => Math.min(Math.max(t * side - 0.5, 0), side - 1));
      const mix = (t, f) => (1 - (t % 1)) * f(Math.floor(t)) + (t % 1) * f(Math.ceil(t));
      return mix(y, (row) => mix(x, (column) => at(row * side + column)));
    };
    const lossOf = ([winds]) => {
      let smoke = Array.from(start);
      for (let step = 0; step < steps; step++)
        smoke = smoke.map((_, i, before) => {
          const here = [i % size, Math.floor(i / size)].map((at) => (at + 0.5) / size);
          const speed = (k) => sample((j) => winds[2 * j + k], wind.shape[0], ...here);
          return sample((j) => before[j], size, ...here.map((at, k) => at - speed(k) / steps));
        });
      return smoke.reduce((total, level, i) => total + (level - wanted[i]) ** 2, 0) / smoke.length;
    };
    return checkTraining({ params: wind, loss, train, lossOf, steps: 10, share: 0.5 });
  },
};

/**
 * Training has to bring the loss under a share of the first. The loss and some of its slopes are
 * then compared with `lossOf`, which takes a list of numbers for each array, and with its differences.
 */
async function checkTraining({ params, loss, train, lossOf, steps, share }) {
  const { valueAndGrad } = await import('gridloom');
  const arraysOf = (tree) => (tree.read ? [tree] : Object.values(tree).flatMap(arraysOf));
  const numbersOf = (data) =>
    typeof data === 'number' ? data : Object.values(data).flatMap(numbersOf);
  const read = (tree) => Promise.all(arraysOf(tree).map(async (x) => numbersOf(await x.read())));

  const first = lossOf(await read(params));
  for (let step = 0; step < steps; step++) train.replay();
  const [all, [[value], ...slopes]] = [await read(params), await read(valueAndGrad(loss)(params))];
  const last = lossOf(all);
  if (!(last < share * first)) throw new Error(`The loss went from ${first} to ${last}.`);

  const places = all.flatMap((list, i) => list.map((_, j) => [i, j]));
  // A prime stride meets every lane and field.
  const chosen = places.filter((_, k) => k % 17 === 0);
  const right = chosen.map(
    ([i, j]) => (lossOf(all.with(i, all[i].with(j, all[i][j] + 1e-8))) - last) / 1e-8,
  );
  return {
    found: [value, ...chosen.map(([i, j]) => slopes[i][j])],
    right: [last, ...right],
    tolerance: 1e-3 * Math.max(...right.map(Math.abs)),
  };
}

function verdictOn({ found, right, tolerance, strays = 0 }) {
  const wrong = right.flatMap((value, i) =>
    Math.abs(found[i] - value) <= tolerance ? [] : [`${found[i]} for ${value} at ${i}`],
  );
  const isRight =
    right.length > 0 && found.length === right.length && wrong.length <= strays * right.length;
  return isRight
    ? 'Verdict: right'
    : `Verdict: ${wrong.length} of ${right.length} wrong, of ${found.length} found: ${wrong[0]}`;
}

test.describe.configure({ mode: 'parallel' });

for (const name of names) {
  test(`${name} agrees with plain JavaScript, and shows a picture`, async ({
    page,
    playground,
  }) => {
    const check = String(CHECKS[name]);
    const [variables] = /\{.*?\}/s.exec(check);
    await playground.run(
      `${textOf(name)}${checkTraining}\nconsole.log((${verdictOn})(await { ${check} }.${name}(${variables})));`,
    );
    await expect(playground.console).toContainText(/Verdict|Error/, { timeout: 240_000 });
    await expect(playground.console).toContainText('Verdict: right');
    await expect(page.locator('#figures').locator('canvas, svg, .bar').first()).toBeVisible();
    await expect(playground.status).not.toHaveText('Failed');
  });
}

test('every example is offered, compiles as it is typed, and has no underlines', async ({
  page,
  playground,
}) => {
  // The editor only draws the lines that are in view.
  await page.setViewportSize({ width: 1400, height: 3200 });
  await playground.open('');
  await page.getByRole('combobox', { name: 'Run on' }).selectOption('CPU');
  await expect(playground.programs.locator('[label=Examples] option')).toHaveCount(names.length);
  for (const name of names) {
    await playground.programs.selectOption(`example=${name}`);
    await expect(playground.editor).toContainText(textOf(name).split('\n')[0]);
    await page.keyboard.press('ControlOrMeta+.');
    // This mistake shows when the checks are over.
    await playground.append(`no_${name};`);
    await expect(page.locator('.cm-lintRange')).toHaveText([`no_${name}`]);
    await expect(playground.listing).toContainText('@compute');
  }
});
