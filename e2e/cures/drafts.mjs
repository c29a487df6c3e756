// First drafts from the habits of other tools, as rows for trial.mjs.

const GLSL = {
  'vec3()': {
    code: 'colours[g.id] = ⟦vec3→g.vec⟧(x[g.id], 0, 1);',
    says: /Write g\.vec\(x, y, \.\.\.\) for vec3/,
  },
  'g.vec3()': { code: 'colours[g.id] = g.⟦vec3→vec⟧(x[g.id], 0, 1);', says: /Write g\.vec\(/ },
  'one number for all lanes': {
    code: 'colours[g.id] = g.vec(x[g.id]⟦→, x[g.id], x[g.id]⟧);',
    says: /g\.vec\(v, v, v\)/,
  },
  'bare functions': {
    code: 'y[g.id] = ⟦→g.⟧mix(0, ⟦→Math.⟧sin(x[g.id]), 0.5);',
    says: /g\.mix for mix, and Math\.sin for sin/,
  },
  mod: { code: 'y[g.id] = g.⟦mod→floorMod⟧(x[g.id], 2);', says: /Write g\.floorMod/ },
  inversesqrt: { code: 'y[g.id] = g.⟦inversesqrt→rsqrt⟧(x[g.id] + 2);', says: /Write g\.rsqrt/ },
  'atan of two': { code: 'y[g.id] = Math.⟦atan→atan2⟧(x[g.id], 2);', says: /write Math\.atan2/ },
  'float() and int()': {
    code: 'y[g.id] = ⟦float→g.f32⟧(⟦int→g.i32⟧(x[g.id]));',
    says: /g\.f32 for float, and g\.i32 for int/,
  },
  'a write to a swizzle': {
    code: 'let c = points[g.id]; ⟦c.xy = c.yx→c = g.vec(c.yx, c.z)⟧; colours[g.id] = c;',
    says: /Assign a new one/,
  },
  'a cosine palette': {
    code: 'colours[g.id] = 0.5 + 0.5 * Math.cos(x[g.id] + g.vec(0, 2, 4));',
    judge: 'colours[g.id] = g.vec(0, 2, 4).add(x[g.id]).cos().mul(0.5).add(0.5);',
  },
  'the distance to a box': {
    code: 'const q = Math.abs(points[g.id]) - g.vec(1, 2, 1); y[g.id] = g.magnitude(Math.max(q, 0)) + Math.min(Math.max(q.x, q.y, q.z), 0);',
    judge:
      'const q = points[g.id].abs().sub(g.vec(1, 2, 1)); y[g.id] = q.max(0).magnitude() + Math.min(Math.max(...q), 0);',
  },
  'a rotation in place': {
    code: 'const [c, s] = [Math.cos(x[g.id]), Math.sin(x[g.id])]; let p = points[g.id].xz; p *= g.mat([c, -s], [s, c]); p += 1; y[g.id] = p.x;',
    judge: 'y[g.id] = points[g.id].x * Math.cos(x[g.id]) + points[g.id].z * Math.sin(x[g.id]) + 1;',
  },
  'a matrix of four numbers': {
    code: 'y[g.id] = g.mat(⟦→[⟧1, 2⟦→]⟧, ⟦→[⟧3, x[g.id]⟦→]⟧).determinant();',
    says: /g\.mat\(\[a, b\], \[c, d\]\)/,
  },
  'texture coordinates as one vector': {
    code: 'const uv = bodies[g.id].at.div(4); y[g.id] = g.sample(image, ⟦uv→uv.x, uv.y⟧);',
    says: /g\.sample\(image, uv\.x, uv\.y\)/,
  },
  select: {
    code: 'y[g.id] = ⟦g.select(1, 2, x[g.id] > 0)→x[g.id] > 0 ? 2 : 1⟧;',
    says: /condition \? a : b/,
  },
};

const TSL = {
  'a chain of methods': {
    code: 'colours[g.id] = points[g.id].sub(0.5).normalize().mul(2).abs().pow(2).clamp(0, 1).zyx;',
  },
  'length()': {
    code: 'y[g.id] = ⟦points[g.id].length()→g.magnitude(points[g.id])⟧;',
    says: /g\.magnitude\(v\)/,
  },
  'methods of a number': {
    code: 'y[g.id] = x[g.id]⟦.mul(2)→ * 2⟧;',
    says: /On numbers, write operators/,
  },
  negate: { code: 'colours[g.id] = points[g.id].⟦negate→neg⟧();', says: /Write v\.neg\(\)/ },
  addAssign: {
    code: 'let p = points[g.id]; ⟦p.addAssign→p = p.add⟧(1); colours[g.id] = p;',
    says: /Write v = v\.add\(w\)/,
  },
  'a method whose result is dropped': {
    code: 'let p = points[g.id]; ⟦→p = ⟧p.normalize(); colours[g.id] = p;',
    says: /Write v = v\.normalize\(/,
  },
  'element()': {
    code: 'y[g.id] = x⟦.element(g.id)→[g.id]⟧;',
    says: /Write x\[i\]/,
  },
  instanceIndex: { code: 'y[g.⟦instanceIndex→id⟧] = 1;', says: /Write g\.id/ },
  lerp: {
    code: 'colours[g.id] = ⟦points[g.id].lerp(→g.mix(points[g.id], ⟧points[0], 0.5);',
    says: /Write g\.mix/,
  },
  saturate: {
    code: 'y[g.id] = g.⟦saturate(x[g.id])→clamp(x[g.id], 0, 1)⟧;',
    says: /g\.clamp\(v, low, high\)/,
  },
};

const TAICHI = {
  'two indices in one bracket': {
    code: 'y[g.id] = image⟦[1, g.id % 3]→.get(1, g.id % 3)⟧;',
    says: /Write x\.get\(i, j\)/,
  },
  'a list as an index': {
    code: 'y[g.id] = image⟦[[1, g.id % 3]]→.get(1, g.id % 3)⟧;',
    says: /x\.get\(row, column\)/,
  },
  'a vector as an index': {
    code: 'const cell = bodies[g.id].at.floor(); y[g.id] = image⟦[cell]→.get(cell.y, cell.x)⟧;',
    says: /x\.get\(row, column\)/,
  },
  'norm()': {
    code: 'y[g.id] = ⟦points[g.id].norm()→g.magnitude(points[g.id])⟧;',
    says: /g\.magnitude\(v\)/,
  },
  'normalized()': {
    code: 'colours[g.id] = ⟦points[g.id].normalized()→g.normalize(points[g.id])⟧;',
    says: /Write g\.normalize/,
  },
  'a vector from a list': { code: 'colours[g.id] = g.vec([x[g.id], 0, 1]);' },
  'a matrix from a list of rows': {
    code: 'y[g.id] = g.mat([[1, 2], [3, x[g.id]]]).determinant();',
    judge: 'y[g.id] = g.mat(...[[1, 2], [3, x[g.id]]]).determinant();',
  },
  'lists as vectors': {
    code: 'colours[g.id] = points[g.id].add([0, -9.8, 0]);',
    judge: 'colours[g.id] = points[g.id].add(g.vec(0, -9.8, 0));',
  },
  'g.random': { code: 'y[g.id] = Math.floor(⟦g→Math⟧.random());', says: /Write Math\.random/ },
  'quadratic weights of a particle': {
    code: `const at = bodies[g.id].at * 0.7; const base = Math.floor(at - 0.5); const f = at - base;
      const w = [0.5 * (1.5 - f) ** 2, 0.75 - (f - 1) ** 2, 0.5 * (f - 0.5) ** 2];
      let total = 0;
      for (let i = 0; i < 3; i++) for (let j = 0; j < 3; j++) total += w[i].y * w[j].x * image.get(base.y + i, base.x + j);
      y[g.id] = total;`,
    judge: `const at = bodies[g.id].at.mul(0.7); const base = at.sub(0.5).floor(); const f = at.sub(base);
      const w = (t) => [0.5 * (1.5 - t) ** 2, 0.75 - (t - 1) ** 2, 0.5 * (t - 0.5) ** 2];
      let total = 0;
      for (let i = 0; i < 3; i++) for (let j = 0; j < 3; j++) total += w(f.y)[i] * w(f.x)[j] * image.get(base.y + i, base.x + j);
      y[g.id] = total;`,
  },
};

const NUMPY = {
  'an index for each axis': {
    code: 'y[g.id] = image⟦[1][g.id % 3]→.get(1, g.id % 3)⟧;',
    says: /x\.get\(i, j\)/,
  },
  'a store with an index for each axis': {
    code: 'y⟦[g.id][0] = 1→.set(g.id, 1)⟧;',
    says: /x\.set\(i, j, value\)/,
  },
  'arithmetic on a whole array': { code: 'y[g.id] = 2 * x⟦→[g.id]⟧;', says: /as in x\[g\.id\]/ },
  'an assignment to a whole array': {
    code: 'y⟦→[g.id]⟧ = 2 * x[g.id];',
    says: /y\[g\.id\] = value/,
  },
  size: { code: 'y[g.id] = g.id / x.⟦size→length⟧;', says: /Write length/ },
  'unpacking a shape': {
    code: 'const [height, width] = image.shape; y[g.id] = image[g.id] / (height * width);',
  },
  'the last element': { code: 'y[g.id] = x.at(-1);', judge: 'y[g.id] = x[5];' },
  clip: { code: 'y[g.id] = g.⟦clip→clamp⟧(x[g.id], 0, 1);', says: /g\.clamp\(v, low, high\)/ },
  'the sum of a vector': {
    code: 'y[g.id] = ⟦points[g.id].sum()→g.dot(points[g.id], 1)⟧;',
    says: /g\.dot\(v, 1\)/,
  },
  '.T': {
    code: 'const m = g.mat([1, 2], [3, x[g.id]]); y[g.id] = ⟦m.T→g.transpose(m)⟧[0][1];',
    says: /g\.transpose\(m\)/,
  },
  'Math.pi': { code: 'y[g.id] = Math.⟦pi→PI⟧ * x[g.id];', says: /mean Math\.PI\?/ },
};

export const DRAFTS = Object.fromEntries(
  Object.entries({ GLSL, TSL, Taichi: TAICHI, NumPy: NUMPY }).flatMap(([tool, rows]) =>
    Object.entries(rows).map(([name, row]) => [`${tool}: ${name}`, row]),
  ),
);
