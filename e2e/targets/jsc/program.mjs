// What is run in both Node and JavaScriptCore.
import { f32, i32, init, inout, input, kernel, output, sum } from 'gridloom';
import { compile } from 'gridloom/tools';

const saxpy = kernel({ a: f32, x: input(f32), y: inout(f32) }, ({ a, x, y }, g) => {
  y[g.id] = a * x[g.id] + y[g.id];
});

const wrong = kernel({ y: output(i32) }, ({ y }, g) => {
  y[g.id] = Date.now();
});

export async function observe() {
  const gpu = await init({ backend: 'cpu' });
  const x = gpu.array(new Float32Array([1, 2, 3]));
  const y = gpu.array(new Float32Array([10, 20, 30]));
  gpu.run(saxpy, { a: 2, x, y });
  const code = {};
  for (const target of ['wgsl', 'msl']) code[target] = (await compile(saxpy, { target })).code;
  return {
    answers: { saxpy: [...(await y.read())], sum: [...(await sum(y).read())] },
    code,
    refusal: await compile(wrong).catch(({ code, message }) => ({ code, message })),
  };
}
