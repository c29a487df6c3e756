// Names are kept in the WGSL, where many of them mean something else. These bodies are text, so
// that no formatter or minifier changes them.
import { f32, inout, input } from 'gridloom';
import { range } from '../pointwise.mjs';

const NAMES = {
  'reserved words': 'target filter set type loop fn override self mod ref shared alias discard',
  'builtins and types': 'min max select abs f32 i32 u32 vec4f vec4 array bitcast ptr atomic sqrt',
  'what naga reserves': 'i64 u64 f64 vec3 mat4x4 sampler texture_2d handle signed lowest_i32',
  'names that the compiler uses':
    'main launch Launch id local local_index workgroup_id table isNaN float_from_bits workgroupBarrier',
  'underscores and dollars': '_ __ __x _0 $ $1 a$b a_b a_1 a',
  'other scripts': 'größe Δt θ 速度 скорость 𝑥 é è',
};

/** Uses a name for the kernel, an argument, a variable and a private array. */
function named([name, asArray, asVariable, asPrivate]) {
  const source = `({ ${name}, ${asArray}, y }, g) => {
    const ${asPrivate} = g.array(g.f32, 3);
    let ${asVariable} = ${name};
    for (let i = 0; i < g.id; i++) {
      ${asVariable} += Math.max(Math.min(${asArray}[i], Infinity), Math.sqrt(Math.abs(y[g.id])));
      ${asPrivate}[i] = ${asVariable};
    }
    y[g.id] = ${asVariable} + ${asPrivate}[g.id >> 1];
  }`;
  return {
    signature: { [name]: f32, [asArray]: input(f32), y: inout(f32) },
    args: { [name]: 0.5, [asArray]: range(4), y: [0, 1, 4, 16] },
    options: { name },
    ulps: 4,
    body: source,
    reference: new Function(`return ${source}`)(),
  };
}

// Each name takes each part in turn.
export default Object.fromEntries(
  Object.entries(NAMES).map(([kind, text]) => {
    const names = text.split(' ');
    return [kind, names.map((_, i) => named([...names, ...names].slice(i)))];
  }),
);
