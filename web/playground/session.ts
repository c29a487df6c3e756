// Starts and stops programs, and shows what they report.
import type { Features } from 'gridloom';
import { byId, notify } from './dom.js';
import { outlineOf } from './outline.js';
import { Output } from './output/output.js';
import { Sandbox } from './sandbox/frame.js';
import type { Mode, Report } from './sandbox/messages.js';

const BUSY = { run: 'Running…', profile: 'Profiling…', check: 'Checking on the CPU…' };

const ANY_ADAPTER = { featureLevel: 'compatibility' } as GPURequestAdapterOptions;

/** The adapter, or why there is none. */
async function findAdapter(): Promise<GPUAdapterInfo | string> {
  if (!isSecureContext) return 'WebGPU needs a page from https or localhost, and this is neither.';
  if (!navigator.gpu) return 'This browser has no WebGPU.';
  const adapter = await navigator.gpu.requestAdapter(ANY_ADAPTER).catch(() => null);
  return (
    adapter?.info ??
    'This browser has WebGPU but offers no adapter: its GPU may be blocked or turned off.'
  );
}

export function chosenFeatures(): Partial<Features> {
  const off = ['subgroups', 'f16'].filter((name) => !byId<HTMLInputElement>(name).checked);
  return Object.fromEntries(off.map((name) => [name, false]));
}

export class Session {
  readonly #adapter = findAdapter();
  readonly #backend = byId<HTMLSelectElement>('backend');
  readonly #output: Output;
  readonly #runAgain: () => void;
  #sandbox: Sandbox | undefined;
  #turn = 0;
  #hasDrawn = false;
  #frames = { count: 0, since: 0 };

  constructor(goToLine: (line: number) => void, runAgain: () => void) {
    this.#output = new Output((input) => this.#sandbox?.send(input), goToLine);
    this.#runAgain = runAgain;
    this.#adapter.then((adapter) => {
      if (typeof adapter === 'string') this.#useCpu(adapter);
      else if (adapter.isFallbackAdapter)
        (this.#backend.item(0) as HTMLOptionElement).text = 'GPU (software)';
    });
  }

  async start(code: string, mode: Mode): Promise<void> {
    this.clear();
    const turn = this.#turn;
    const adapter = await this.#adapter;
    if (turn !== this.#turn) return;
    const backend = mode === 'check' || this.#backend.value === 'cpu' ? 'cpu' : 'webgpu';
    const isSmall = backend === 'cpu' || (adapter as GPUAdapterInfo).isFallbackAdapter;
    const job = {
      code,
      outline: outlineOf(code),
      mode,
      backend,
      features: chosenFeatures(),
      isSmall,
    } as const;
    this.#frames = { count: 0, since: 0 };
    this.#sandbox = new Sandbox(job, (report) => {
      try {
        this.#hear(report, mode);
      } catch (error) {
        this.#output.print('error', String(error));
        this.stop('Failed');
      }
    });
    byId('status').textContent = BUSY[mode];
    byId('stop').ariaDisabled = 'false';
  }

  stop(status: string): void {
    this.#turn++;
    this.#sandbox?.stop();
    this.#sandbox = undefined;
    byId('status').textContent = status;
    byId('rate').textContent = '';
    byId('stop').ariaDisabled = 'true';
  }

  clear(): void {
    this.stop('');
    this.#output.clear();
  }

  #hear(report: Report, mode: Mode): void {
    const sandbox = this.#sandbox;
    switch (report.type) {
      case 'figure':
        this.#output.show(report.title, report.figure);
        this.#hasDrawn = true;
        break;
      case 'log':
        this.#output.print(report.level, report.text, report.line);
        break;
      case 'frame':
        requestAnimationFrame(() => sandbox?.send({ type: 'tick' }));
        if (mode === 'run') this.#countFrame();
        break;
      case 'idle':
        byId('status').textContent = 'Done';
        byId('rate').textContent = '';
        break;
      case 'ended':
        this.stop(report.status);
        if (mode === 'profile') this.#output.revealLast();
        if (report.lacksGpu) {
          this.#useCpu(report.lacksGpu);
          this.#runAgain();
        }
    }
  }

  #countFrame(): void {
    const now = performance.now();
    if (this.#hasDrawn) this.#frames.count++;
    this.#hasDrawn = false;
    const { count, since } = this.#frames;
    if (since && now - since < 1000) return;
    const rate = since ? Math.round((1000 * count) / (now - since)) : 0;
    byId('rate').textContent = rate > 0 ? `${rate} fps` : '';
    this.#frames = { count: 0, since: now };
  }

  #useCpu(reason: string): void {
    this.#backend.value = 'cpu';
    (this.#backend.item(0) as HTMLOptionElement).disabled = true;
    notify('gpu', `${reason} Programs run on the CPU, at small sizes.`);
  }
}
