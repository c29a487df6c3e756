// Errors lead to working code: each cure is applied as its message words it, and has to give
// JavaScript's answer.
import { expect, test } from '@playwright/test';
import { init } from 'gridloom';
import { DRAFTS } from './cures/drafts.mjs';
import { MISTAKES } from './cures/mistakes.mjs';
import { CURED, MISTAKEN, problemsOf } from './cures/trial.mjs';

let gpu;
test.beforeAll(async () => {
  gpu = await init({ backend: 'cpu' });
});

for (const [name, row] of Object.entries({ ...MISTAKES, ...DRAFTS })) {
  test(`${name} ${row.says ? 'is cured as its error says' : 'runs'}`, async () => {
    if (row.says) {
      const [message = 'It ran.'] = await problemsOf(gpu, row, MISTAKEN);
      // The frame after the first line repeats the code.
      expect(message.split('\n')[0]).toMatch(row.says);
    }
    expect(await problemsOf(gpu, row, CURED)).toEqual([]);
  });
}
