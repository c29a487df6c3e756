// floats.mjs in TypeGPU.
import { d, std } from 'typegpu';
import { floats as layout } from './layouts-typegpu.mjs';

const BODIES = {
  matmul: (column, row, n) => {
    'use gpu';
    let sum = d.f32(0);
    for (let k = 0; k < n; k++) sum += layout.$.x[row * n + k] * layout.$.x[k * n + column];
    layout.$.y[row * n + column] = sum;
  },
  transpose: (column, row, n) => {
    'use gpu';
    layout.$.y[column * n + row] = layout.$.x[row * n + column];
  },
  blur: (column, row, n) => {
    'use gpu';
    let sum = d.f32(0);
    for (let dy = -2; dy <= 2; dy++)
      for (let dx = -2; dx <= 2; dx++)
        sum +=
          layout.$.x[
            std.min(std.max(row + dy, 0), n - 1) * n + std.min(std.max(column + dx, 0), n - 1)
          ];
    layout.$.y[row * n + column] = sum / 25;
  },
  'diffusion on a torus': (column, row, n) => {
    'use gpu';
    const here = ((row + n) % n) * n;
    const own = (column + n) % n;
    const beside =
      layout.$.x[here + ((column - 1 + n) % n)] + layout.$.x[here + ((column + 1 + n) % n)];
    const beyond =
      layout.$.x[((row - 1 + n) % n) * n + own] + layout.$.x[((row + 1 + n) % n) * n + own];
    layout.$.y[row * n + column] = 0.6 * layout.$.x[here + own] + 0.1 * (beside + beyond);
  },
  'escape times': (column, row, n) => {
    'use gpu';
    const c = 0.26 + std.abs(layout.$.x[row * n + column]) / 2000;
    let z = d.f32(0);
    let steps = 0;
    for (; steps < 500 && z < 2; steps++) z = z * z + c;
    layout.$.y[row * n + column] = d.f32(steps);
  },
  'option prices': (column, row, n) => {
    'use gpu';
    const spot = 2 + layout.$.x[row * n + column];
    const drift = std.log(spot / 2) / std.sqrt(spot);
    layout.$.y[row * n + column] = spot / (1 + std.exp(-1.7 * drift)) - 2 * std.tanh(drift);
  },
  gravity: (column, _row, n) => {
    'use gpu';
    let pull = d.f32(0);
    for (let j = 0; j < n; j++) {
      const gap = layout.$.x[j] - layout.$.x[column];
      const squared = gap * gap + 0.5;
      pull += gap / (squared * std.sqrt(squared));
    }
    layout.$.y[column] = pull / d.f32(n);
  },
  'farthest neighbour': (column, _row, n) => {
    'use gpu';
    let farthest = d.f32(0);
    for (let j = 0; j < n; j++)
      farthest = std.max(farthest, std.abs(layout.$.x[j] - layout.$.x[column]));
    layout.$.y[column] = farthest;
  },
  'sum of waves': (column, _row, n) => {
    'use gpu';
    let height = d.f32(0);
    for (let j = 0; j < n; j++) height += std.sin(3 * layout.$.x[j] * layout.$.x[column]);
    layout.$.y[column] = height / d.f32(n);
  },
};

export default Object.entries(BODIES).map(([name, body]) => [name, layout, body]);
