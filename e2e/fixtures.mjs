import { test as base, expect } from '@playwright/test';

/** Opens the project's page, and returns a handle to the exports of one of its modules. */
export async function load(page, module) {
  await page.goto(`${process.env.PROJECT_URL}consumer/`);
  return page.evaluateHandle(async (path) => ({ ...(await import(path)) }), module);
}

export const test = base.extend({
  /** `inPage(f, argument)` calls `f` in a new page, with consumer/kit.mjs and that argument. */
  async inPage({ page }, use) {
    const uncaught = [];
    page.on('pageerror', (error) => uncaught.push(error.message));
    const kit = await load(page, '/consumer/kit.mjs');
    await use((f, argument) => kit.evaluate(f, argument));
    expect(uncaught).toEqual([]);
  },
});

/** Matches what `failureOf` in consumer/kit.mjs reports. */
export function failure(code, message) {
  return expect.objectContaining({ code, message: expect.stringMatching(message) });
}

export { expect };
