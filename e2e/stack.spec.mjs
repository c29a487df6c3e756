// Deep code on a small stack is refused as over a limit, and the engine goes on working.
import { expect, test } from './fixtures.mjs';
import { inProject, outputIn } from './project.mjs';

function expectToSurvive({ endless, shallow, deep, sum }, allowed) {
  const others = (outcomes, wanted) =>
    Object.entries(outcomes).filter(([, outcome]) => !wanted.includes(outcome));
  expect(endless).toEqual(['limit']);
  expect(others(deep, allowed)).toEqual([]);
  expect(others(shallow, ['compiled'])).toEqual([]);
  expect(sum).toBe(3);
}

test("a page's stack holds all that the language allows", async ({ inPage }) => {
  const outcome = await inPage(async () => (await import('/consumer/deep.mjs')).compileDeepCode());
  expectToSurvive(outcome, ['compiled']);
});

test("the engine survives a worker's stack", async ({ inPage }) => {
  const outcome = await inPage(() => {
    const code = `import { compileDeepCode } from '${location.href}deep.mjs';
      compileDeepCode().catch(String).then(postMessage);`;
    const url = URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
    return new Promise((resolve, reject) => {
      const worker = new Worker(url, { type: 'module' });
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = reject;
    });
  });
  expectToSurvive(outcome, ['compiled', 'limit']);
});

for (const kibibytes of [160, 300]) {
  test(`the engine survives a stack of ${kibibytes} KiB in Node`, () => {
    const code = `import { compileDeepCode } from './consumer/deep.mjs';
      console.log(JSON.stringify(await compileDeepCode({ backend: 'cpu' })));`;
    const args = [`--stack-size=${kibibytes}`, '--input-type=module', '-e', code];
    const outcome = JSON.parse(outputIn(inProject(), process.execPath, args));
    expectToSurvive(outcome, ['compiled', 'limit']);
    expect(outcome.deep.recursion).toBe('limit');
  });
}
