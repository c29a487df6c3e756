// Mistakes that a newcomer makes, as rows for trial.mjs.

export const MISTAKES = {
  // Names
  'a variable from outside': {
    around: 'const scale = 2;',
    entries: '⟦→scale⟧',
    names: '⟦→scale⟧',
    code: 'y[g.id] = scale * x[g.id];',
    says: /'scale' is not defined.*add it to both the signature and the body's first parameter/,
  },
  'several names from outside': {
    around: 'const [gain, bias, square] = [2, 1, (v) => v * v];',
    entries: '⟦→gain, square, bias⟧',
    names: '⟦→gain, square, bias⟧',
    code: 'y[g.id] = gain * square(x[g.id]) + bias;',
    says: /'gain', 'square' and 'bias' are not defined.*add them to both/,
  },
  'names from outside a body': {
    around: 'const [gain, bias] = [2, 1];',
    captures: 'gain, bias',
    code: 'y[g.id] = gain * x[g.id] + bias;',
    says: /fn\(theFunction, \(\) => \[gain, bias\]\)/,
  },
  'an entry that is not destructured': {
    entries: 'scale: 2',
    names: '⟦→scale⟧',
    code: 'y[g.id] = scale * x[g.id];',
    says: /'scale' is in the signature.*\(\{ scale \}, g\) =>/,
  },
  'a name from outside a helper': {
    around: 'const gain = 2; const amplify = ⟦→fn(⟧(v) => gain * v⟦→, () => [gain])⟧;',
    entries: 'amplify',
    names: 'amplify',
    code: 'y[g.id] = amplify(x[g.id]);',
    says: /fn\(theFunction, \(\) => \[gain\]\)/,
  },
  'a name that the list of a helper lacks': {
    around:
      'const [gain, bias] = [2, 1]; const amplify = fn((v) => gain * v + bias, () => [gain⟦→, bias⟧]);',
    entries: 'amplify',
    names: 'amplify',
    code: 'y[g.id] = amplify(x[g.id]);',
    says: /'bias' is not defined.*Add it to this function's fn list/,
  },
  'names from outside a map': {
    around: 'const [gain, bias] = [2, 1];',
    mapping: '⟦→fn(⟧(v) => gain * v + bias⟦→, () => [gain, bias])⟧',
    says: /^(?!.*signature).*fn\(theFunction, \(\) => \[gain, bias\]\)/,
  },
  'a class from outside': {
    around: 'class Box { constructor(v) { this.v = v; } }',
    mapping: '⟦→fn(⟧(v) => new Box(v).v⟦→, () => [Box])⟧',
    says: /fn\(theFunction, \(\) => \[Box\]\)/,
  },
  'g in a helper that was not given it': {
    around: 'const limit = (v⟦→, g⟧) => g.clamp(v, 0, 1);',
    entries: 'limit',
    names: 'limit',
    code: 'y[g.id] = limit(x[g.id]⟦→, g⟧);',
    says: /'g' is not defined.*Add it as the last parameter/,
  },
  'g left out of a call': {
    code: 'const limit = (v, g) => g.clamp(v, 0, 1); y[g.id] = limit(x[g.id]⟦→, g⟧);',
    says: /Check that it is passed, g included/,
  },
  'Array and isNaN': { mapping: '(v) => (isNaN(v) ? 0 : Array(2).fill(v)[1])' },
  'Array and isNaN in a list of captures': {
    mapping: 'fn((v) => (isNaN(v) ? 0 : Array(2).fill(v)[1]), () => [Array, isNaN])',
  },
  'a misspelt variable': {
    code: 'const total = x[g.id]; y[g.id] = ⟦totl→total⟧;',
    says: /you mean total\?/,
  },
  'g.idx': { code: 'y[g.⟦idx→id⟧] = 1;', says: /Write g\.id\./ },
  'g.length': { code: 'y[g.id] = g.⟦length→magnitude⟧(points[g.id]);', says: /g\.magnitude\(v\)/ },
  'a misspelt function of Math': {
    code: 'y[g.id] = Math.⟦sqr→sqrt⟧(x[g.id] + 2);',
    says: /mean Math\.sqrt\?/,
  },
  'a function of g on Math': {
    code: 'y[g.id] = ⟦Math→g⟧.clamp(x[g.id], 0, 1);',
    says: /Write g\.clamp/,
  },
  'a misspelt field': {
    code: 'y[g.id] = bodies[g.id].⟦mas→mass⟧;',
    says: /no 'mas' in \{ mass, at \}/,
  },
  'a misspelt field that is written': {
    code: 'const own = g.array(g.struct({ mass: g.f32 }), 2); own[g.id & 1].⟦mas→mass⟧ = 2; y[g.id] = own[0].mass;',
    says: /'mas'.*Check its spelling/,
  },

  // Variables
  'a variable that was never declared': {
    code: '⟦→let ⟧total = x[g.id]; y[g.id] = total;',
    says: /'total'.*Declare it with let/,
  },
  'an assignment to a constant': {
    code: '⟦const→let⟧ total = 1; total += x[g.id]; y[g.id] = total;',
    says: /'total' is a constant\. Declare it with let/,
  },
  'a use before the declaration': {
    code: '⟦→const k = 2; ⟧y[g.id] = k;⟦ const k = 2;→⟧',
    says: /Move the declaration up/,
  },
  'a variable that one branch sets': {
    code: 'let shade; if (x[g.id] > 0) shade = 1; y[g.id] = 2 * shade;',
  },
  'a helper that returns on some paths': {
    code: 'const root = (v) => { if (v > 0) return Math.sqrt(v); }; y[g.id] = 2 * root(x[g.id]);',
  },
  'an array that a branch chooses': {
    code: '⟦const from = g.id & 1 ? x : image; y[g.id] = from[0];→y[g.id] = g.id & 1 ? x[0] : image[0];⟧',
    says: /use it inside each branch/,
  },
  'a function that a branch chooses': {
    code: '⟦const f = g.id & 1 ? Math.sin : Math.cos; y[g.id] = f(1);→y[g.id] = g.id & 1 ? Math.sin(1) : Math.cos(1);⟧',
    says: /use it inside each branch/,
  },
  'recursion on a run-time number': {
    code: '⟦const f = (k) => (k > 0 ? k * f(k - 1) : 1);→const f = (k) => { let all = 1; for (; k > 0; k--) all *= k; return all; };⟧ y[g.id] = f(g.id);',
    says: /write recursion.*as loops/,
  },

  // Numbers
  'a float stored as an integer, to saturate': {
    code: 'counts[g.id] = ⟦→g.i32⟧(x[g.id]);',
    says: /g\.i32\(v\) to saturate/,
  },
  'a float stored as an integer, to wrap': {
    code: 'counts[g.id] = x[g.id]⟦→ | 0⟧;',
    says: /v \| 0 to wrap/,
  },
  'a quotient stored as an integer': {
    code: 'counts[g.id] = ⟦→Math.floor⟧(n[g.id] / 2);',
    says: /Math\.floor\(v\)/,
  },
  'a float as an index': {
    code: 'y[g.id] = x[⟦→Math.floor⟧(x[g.id])];',
    says: /Write Math\.floor\(i\)/,
  },
  'a quotient as an index': { code: 'y[g.id] = x[(g.id / 2)⟦→ | 0⟧];', says: /\(a \/ b\) \| 0/ },
  'the bits of a float': {
    code: 'counts[g.id] = g.popcount(⟦→g.i32⟧(x[g.id]));',
    says: /Write g\.i32\(v\)/,
  },
  'a BigInt compared with a number': {
    code: 'y[g.id] = BigInt(n[g.id]) === 0⟦→n⟧ ? 1 : 2;',
    says: /Write 0n/,
  },
  'a BigInt divided by a number': {
    code: 'y[g.id] = Number(BigInt(n[g.id]) / 2⟦→n⟧);',
    says: /Write 2n/,
  },
  'a bool compared with a number': {
    code: 'y[g.id] = x[g.id] > 0 === ⟦1→true⟧ ? 1 : 2;',
    says: /with true or false/,
  },

  // Lists and objects
  'a list that grows in a branch': {
    code: `⟦const kept = []; for (const v of x) if (v > g.id) kept.push(v); y[g.id] = kept[0] + kept.length;→const kept = Array(6).fill(0); let count = 0; for (const v of x) if (v > g.id) kept[count++] = v; y[g.id] = kept[0] + count;⟧`,
    says: /all its items.*from the start, and keep a count/,
  },
  'a filter by run-time values': {
    code: 'y[g.id] = [x[0], x[g.id]].⟦filter((v) => v > 1).length→reduce((count, v) => count + (v > 1), 0)⟧;',
    says: /keep a count/,
  },
  'a typed array of a run-time length': {
    code: 'const copy = new Float32Array(⟦x.length→6⟧); copy[g.id] = x[g.id]; y[g.id] = copy[2];',
    says: /known at compile time, such as the most that it can be/,
  },
  'a long list with a run-time index': {
    code: 'const bins = ⟦Array(100).fill(0)→new Float32Array(100)⟧; for (const k of n) bins[k + 50]++; y[g.id] = bins[g.id + 50];',
    says: /Use new Float32Array\(length\)/,
  },
  'a key that one branch adds': {
    code: 'const hit = { t: 1 }; if (x[g.id] > 0) hit.inside = 2; y[g.id] = hit.t + hit.inside;',
  },
  'objects of two shapes': {
    code: 'const hit = x[g.id] > 0 ? { ok: true, t: 2 } : { ok: false }; y[g.id] = hit.ok ? hit.t : 9;',
  },
  'a change to a chosen object': {
    code: 'const [p, q] = [{ v: 1 }, { v: 2 }]; const own = ⟦→{ ...⟧(g.id & 1 ? p : q)⟦→ }⟧; own.v += 5; y[g.id] = own.v + p.v;',
    says: /copy made with \{ \.\.\.object \}/,
  },
  'a change to an object at a run-time index': {
    code: 'const own = ⟦→{ ...⟧[{ v: 1 }, { v: 2 }][g.id & 1]⟦→ }⟧; own.v += 5; y[g.id] = own.v;',
    says: /\{ \.\.\.object \}/,
  },
  'a change to a list of the signature': {
    entries: 'taps: [1, 2]',
    names: 'taps',
    code: 'const own = ⟦taps→[...taps]⟧; own[0] = x[g.id]; y[g.id] = own[0] + own[1];',
    says: /\[\.\.\.list\]/,
  },
  'a method of lists on an array': {
    code: 'y[g.id] = x.reduce((a, b) => a + b);',
    judge: 'y[g.id] = [...x].reduce((a, b) => a + b);',
  },
  'a sort with no function': {
    code: 'y[g.id] = [10, 9, g.id].sort(⟦→(a, b) => a - b⟧)[1];',
    says: /Write sort\(\(a, b\) => a - b\)/,
  },
  'a change to a captured object': {
    around: 'const state = { total: 1 };',
    mapping:
      'fn((v) => { const own = ⟦state→{ ...state }⟧; own.total += v; return own.total; }, () => [state])',
    says: /read-only.*\{ \.\.\.object \}/,
  },
  'a map that returns on some paths': {
    mapping: '(v) => { if (v > 0) return v;⟦→ return 0;⟧ }',
    says: /Return a number on all/,
  },
  'a deleted key': {
    code: 'const p = { u: 1, w: x[g.id] }; ⟦delete p.u; const rest = p;→const { u, ...rest } = p;⟧ y[g.id] = Object.values(rest)[0];',
    says: /Build an object without that property/,
  },
  'a generator': {
    code: '⟦function* both() { yield 1; yield x[g.id]; }→function both() { return [1, x[g.id]]; }⟧ for (const v of both()) y[g.id] = v;',
    says: /Return a list/,
  },
  'a bound function': {
    around:
      'const times = (k, v) => k * v; const twice = ⟦times.bind(null, 2)→fn((v) => times(2, v), () => [times])⟧;',
    mapping: 'fn((v) => twice(v), () => [twice])',
    says: /bound function has no source\. Wrap it/,
  },
  'a captured Map': {
    around: "const gains = ⟦new Map([['low', 2]])→{ low: 2 }⟧;",
    mapping: "fn((v) => v * gains.⟦get('low')→low⟧, () => [gains])",
    says: /Map.*a plain object/,
  },
  'the time': {
    around: '⟦→const now = Date.now();⟧',
    mapping: '⟦→fn(⟧(v) => v + (⟦Date.now()→now⟧ % 2)⟦→, () => [now])⟧',
    says: /no Date\. Use it before the launch/,
  },

  // Threads
  'a barrier after an early return': {
    code: '⟦if (g.id >= 4) return;→⟧ const total = g.groupSum(⟦1→g.id < 4 ? 1 : 0⟧); ⟦→if (g.id < 4) ⟧y[g.id] = total;',
    judge: 'if (g.id < 4) y[g.id] = 4;',
    says: /Guard the loads and stores instead/,
  },
  'an atomic on an array of the thread': {
    code: 'const own = g.⟦array→shared⟧(g.i32, 6); g.atomicAdd(own, g.id, 2); y[g.id] = g.atomicLoad(own, g.id);',
    judge: 'y[g.id] = 2;',
    says: /Use g\.shared/,
  },
  'an unrolled loop of a run-time count': {
    entries: '⟦→taps: 3⟧',
    names: '⟦→taps⟧',
    code: 'g.unroll(⟦n[0]→taps⟧, (i) => { y[g.id] += x[i]; });',
    says: /known at compile time, such as one from the signature/,
  },

  // Vectors
  'a write to a lane': {
    code: 'let v = points[g.id]; ⟦v.y = 0→v = v.with(1, 0)⟧; colours[g.id] = v;',
    says: /v = v\.with\(0, lane\)/,
  },
  'vectors of two sizes': {
    code: 'colours[g.id] = points[g.id].add(⟦→g.vec(⟧bodies[g.id].at⟦→, 0)⟧);',
    says: /with g\.vec/,
  },
  'a comparison of vectors': {
    code: 'colours[g.id] = ⟦points[g.id] > 1 ? 1 : 0→points[g.id].map((lane) => (lane > 1 ? 1 : 0))⟧;',
    says: /v\.map\(/,
  },
  'a list stored as a vector': { code: 'colours[g.id] = [x[g.id], 0, 1];' },
  'a vector stored as a number': {
    code: 'y[g.id] = points[g.id]⟦→.x⟧;',
    says: /The array holds f32/,
  },
  'a vector as the x of step': {
    code: 'colours[g.id] = ⟦points[g.id].step(1)→g.step(1, points[g.id])⟧;',
    says: /Write g\.step\(edge, v\)/,
  },
  'a write to a matrix': {
    code: 'let m = g.mat([1, 0], [0, 1]); ⟦m[0][1] = x[g.id]→m = m.with(0, m[0].with(1, x[g.id]))⟧; y[g.id] = m[0][1];',
    says: /m = m\.with\(0, m\[0\]\.with\(1, lane\)\)/,
  },
  'too few indices for an array': {
    code: 'y[g.id] = image.get(⟦→0, ⟧g.id);',
    says: /'image'.*an index for each axis/,
  },
  'an unknown edge': {
    code: "y[g.id] = g.sample(image, x[g.id], 0.5, { edge: '⟦wrap→repeat⟧' });",
    says: /'repeat'/,
  },
};
