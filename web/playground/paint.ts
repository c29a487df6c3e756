/** Colours each pixel by its count of steps. Those that reached the limit stay dark. */
export function paint(canvas: HTMLCanvasElement, steps: Int32Array, limit: number): void {
  const image = new ImageData(canvas.width, canvas.height);
  for (const [i, count] of steps.entries()) {
    const t = count === limit ? 0 : Math.sqrt(count / limit);
    image.data.set([12 + 420 * t * t, 14 + 270 * t ** 1.4, 30 + 620 * t * (1 - t), 255], 4 * i);
  }
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}
