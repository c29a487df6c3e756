import { init } from 'gridloom';
import { compile } from 'gridloom/tools';
import { addUp, drawMandelbrot, multiplyMatrices, type Outcome } from './demos.js';
import { escapeTime, mandelbrot } from './mandelbrot.js';

function find<E extends HTMLElement>(selector: string): E {
  return document.querySelector(selector) as E;
}

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function show({ call, detail, isRight }: Outcome): void {
  const verdict = element('strong', isRight ? '✓ Correct' : '✗ Wrong');
  const item = element('li', verdict, element('code', call), element('p', detail));
  item.classList.toggle('wrong', !isRight);
  find('#checks').append(item);
}

try {
  // The compiler needs no GPU, so its output is shown either way.
  const body = mandelbrot.source.replaceAll('\n  ', '\n');
  find('#source').textContent = `${body}\n\n${escapeTime}`;
  find('#wgsl').textContent = (await compile(mandelbrot, { axes: 2 })).code;

  const gpu = await init();
  show(await drawMandelbrot(gpu, find('canvas')));
  show(await multiplyMatrices(gpu));
  show(await addUp(gpu));
  gpu.destroy();
} catch (error) {
  find('#problem').textContent = `The kernels could not run. ${(error as Error).message}`;
  find('#problem').hidden = false;
  find('#results').hidden = true;
}
