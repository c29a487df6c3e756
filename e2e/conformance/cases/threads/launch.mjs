// Parts of cases that launch a kernel and judge it themselves.
import { f32, i32, inout, input, kernel, output } from 'gridloom';
import { readAll } from '../../waiting.mjs';

/** Runs a kernel and reads every array. An array is given as its numbers, or as a length. */
export async function launch(gpu, { signature, body, args, workgroup, size = { groups: 1 } }) {
  const arrays = Object.entries(args)
    .filter(([name]) => signature[name].type)
    .map(([name, data]) => {
      const { type } = signature[name];
      return [name, data.length ? gpu.array(data, { type }) : gpu.zeros(type, [data])];
    });
  gpu.run(kernel(signature, body, { workgroup }), { ...args, ...Object.fromEntries(arrays) }, size);
  return readAll(gpu, arrays);
}

/** Says where two lists differ. NaN equals NaN, and zeros have no sign. */
export function differences(actual, expected, describe) {
  return [...expected].flatMap((wanted, i) =>
    actual[i] === wanted || Object.is(actual[i], wanted)
      ? []
      : `${describe(i)} is ${actual[i]}, not ${wanted}`,
  );
}

/** A case whose arrays must end as `expected` says. */
export const giving = (run, expected) => ({
  async inspect(gpu) {
    const actual = await launch(gpu, run);
    return Object.entries(expected).flatMap(([name, values]) =>
      differences(actual[name], values, (i) => `${name}[${i}]`),
    );
  },
});

/** A case whose body must be refused with `message`, at the line that ends in `// refused`. */
export function refused(message, body, { workgroup = 64, ...more } = {}) {
  const signature = { x: input(i32), y: output(i32), z: inout(f32), ...more };
  const args = Object.fromEntries(Object.keys(signature).map((name) => [name, 1024]));
  const lines = `${body}`.split('\n');
  const line = lines.findIndex((text) => text.endsWith('// refused')) + 1;
  return {
    async inspect(gpu) {
      const error = await launch(gpu, { signature, body, args, workgroup }).catch((e) => e);
      if (error.code === 'compile' && error.line === line && message.test(error.message)) return [];
      const outcome = error.code ? `gave ${error.code}: ${error.message}` : 'ran';
      return [`${lines[line - 1].trim()} at line ${line}, but it ${outcome}`];
    },
  };
}
