// gpu.draw into a texture, which is read back. Canvases are in interop.spec.mjs.
import { bool, f32, i32, u8, vec } from 'gridloom';
import { isBroad } from './shared.mjs';

/** WebGPU's flags, which are no globals in Node. */
const TEXTURE = { COPY_SRC: 1, COPY_DST: 2 };
const BUFFER = { MAP_READ: 1, COPY_DST: 8 };
const CLEAR = [0, 0, 0, 0];

const textureFor = ({ gpu }, [height, width], settings) =>
  gpu.device.createTexture({
    size: [width, height],
    format: 'rgba8unorm',
    usage: TEXTURE.COPY_SRC | TEXTURE.COPY_DST,
    ...settings,
  });

/** The bytes of a texture, as your own passes see it right after the call. */
async function drawn(t, x, options, format = 'rgba8unorm') {
  const { device } = t.gpu;
  const [height, width] = x.shape;
  const texture = textureFor(t, x.shape, { format });
  t.gpu.draw(t.upload(x), texture, options);
  const bytesPerRow = 256 * Math.ceil(width / 64);
  const buffer = device.createBuffer({
    size: bytesPerRow * height,
    usage: BUFFER.MAP_READ | BUFFER.COPY_DST,
  });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(BUFFER.MAP_READ);
  const bytes = [...new Uint8Array(buffer.getMappedRange())].filter(
    (_, i) => i % bytesPerRow < 4 * width,
  );
  for (const each of [buffer, texture]) each.destroy();
  return bytes;
}

const row = (t, values, type = f32) =>
  t.from([1, values.length / type.lanes], (i) => values[i], type);
const greys = (...levels) => levels.flatMap((level) => [level, level, level, 255]);
const opaque = (...colours) =>
  colours.flatMap((rgb) => [rgb >> 16, (rgb >> 8) & 255, rgb & 255, 255]);

const onDevice = (all) =>
  Object.fromEntries(
    Object.entries(all).map(([name, run]) => [
      name,
      (t) => (t.gpu.device ? run(t) : t.skip('the CPU has no textures')),
    ]),
  );

export const cases = onDevice({
  async 'each format has its order, and alpha is not premultiplied'(t) {
    const x = t.random([3, 65], vec(u8, 4));
    const swapped = x.data.map((_, i) => x.data[i % 2 ? i : i ^ 2]);
    // Compatibility mode has no bgra8unorm-srgb.
    for (const format of ['rgba8unorm', 'rgba8unorm-srgb', 'bgra8unorm'])
      for (const view of t.upTo([undefined], ['reversed', 'flipped', 'field']))
        t.equal(`${format} of ${view}`, await drawn(t.as({ view }), x, {}, format), [
          ...(format[0] === 'b' ? swapped : x.data),
        ]);
  },

  async 'a range sets the levels of colours, but not of alpha'(t) {
    const levels = row(t, [-20, -10, -6, 10, Infinity, NaN]);
    t.equal('floats', await drawn(t, levels, { range: [-10, 10] }), greys(0, 0, 51, 255, 255, 0));
    t.equal(
      'backwards',
      await drawn(t, levels, { range: [10, -10] }),
      greys(255, 255, 204, 0, 0, 0),
    );
    t.equal(
      'alpha',
      await drawn(t, row(t, [20, 51], vec(u8, 2)), { range: [0, 25] }),
      [204, 204, 204, 51],
    );
    if (!isBroad(t)) return;
    t.equal(
      'integers',
      await drawn(t, row(t, [999, 1001, 1005], i32), { range: [1000, 1005] }),
      greys(0, 51, 255),
    );
    t.equal('bools', await drawn(t, row(t, [0, 1], bool)), greys(0, 255));
  },

  async 'a colormap blends its colours, and NaN is clear'(t) {
    const ends = row(t, [-1, 0, 1, 2, NaN]);
    // The first and last colours of Matplotlib's maps.
    for (const [colormap, low, high] of t.upTo(
      [['viridis', 0x440154, 0xfde725]],
      [
        ['inferno', 0x000004, 0xfcffa4],
        ['turbo', 0x30123b, 0x7a0403],
        ['coolwarm', 0x3b4cc0, 0xb40426],
      ],
    ))
      t.equal(colormap, await drawn(t, ends, { colormap }), [
        ...opaque(low, low, high, high),
        ...CLEAR,
      ]);
    const colormap = t.upload(t.list([0, 0, 0, 255, 200, 100, 0, 255, 200, 0, 40, 55], vec(u8, 4)));
    t.equal(
      'your own',
      await drawn(t, row(t, [1, 2, 3, 4, NaN]), { colormap, range: [0, 4] }, 'bgra8unorm'),
      [...[0, 50, 100, 255, 0, 100, 200, 255, 20, 50, 200, 155, 40, 0, 200, 55], ...CLEAR],
    );
    if (!isBroad(t)) return;
    const single = t.upload(t.list([1, 0.2, 0], vec(f32, 3)));
    t.equal(
      'one colour',
      await drawn(t, row(t, [0, 255], u8), { colormap: single }),
      opaque(0xff3300, 0xff3300),
    );
  },

  async mistakes(t) {
    const [x, colours, whole] = [f32, vec(f32, 3), i32].map((type) =>
      t.upload(t.random([2, 3], type)),
    );
    const refuses = (array, options, words, settings) => {
      const texture = textureFor(t, [2, 3], settings);
      return t
        .refuses(() => t.gpu.draw(array, texture, options), ['draw', ...words])
        .finally(() => texture.destroy());
    };
    await refuses(x, {}, ['rgba8unorm'], { format: 'r32float' });
    await refuses(x, {}, ['COPY_DST'], { usage: TEXTURE.COPY_SRC });
    for (const size of [
      [2, 3],
      [4, 2],
    ])
      await refuses(x, {}, [], { size });
    await refuses(whole, {}, ['range']);
    for (const range of [[1, 1], [0, Infinity], [NaN, 1], [1], 5])
      await refuses(x, { range }, ['range']);
    await refuses(x, { colormap: 'jet' }, ['colormap', 'viridis']);
    await refuses(x, { colormap: x }, ['colormap', 'vectors']);
    await refuses(colours, { colormap: 'viridis' }, ['colormap', 'one channel']);
    await refuses(x, { palette: 'viridis' }, ['palette']);
  },
});
