// The page that `npm start` serves.
import { expect, test } from '@playwright/test';

test('runs a kernel, matmul and sum', async ({ page }) => {
  await page.goto(process.env.PLAYGROUND_URL);
  await expect(page.getByRole('listitem')).toHaveText([
    /Correct.*mandelbrot/,
    /Correct.*matmul/,
    /Correct.*sum/,
  ]);
  await expect(page.getByRole('alert')).toBeHidden();
  await expect(page.locator('#source')).toContainText('function escapeTime');
  await expect(page.locator('#wgsl')).toContainText('fn mandelbrot');
  const colours = await page.locator('canvas').evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
  });
  expect(colours).toBeGreaterThan(50);
});

test('fits a phone', async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto(process.env.PLAYGROUND_URL);
  await expect(page.getByRole('listitem')).toHaveCount(3);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test('says when there is no WebGPU, and still shows the WGSL', async ({ page }) => {
  await page.addInitScript(() => delete Navigator.prototype.gpu);
  await page.goto(process.env.PLAYGROUND_URL);
  await expect(page.getByRole('alert')).toContainText('There is no WebGPU here');
  await expect(page.locator('#wgsl')).toContainText('@compute');
});
