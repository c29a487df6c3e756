// Workers that help with a launch. The caller works too, and waits only for parts that have been
// taken, so a worker that is late or never starts delays nothing.

/** What a kernel's module exports. See src/targets/wasm/wasm.cpp. */
export type Exports = {
  run(...args: [...Place, scratch: number, firstGroup: number, endGroup: number]): void;
  scratchBytes: WebAssembly.Global<'i32'>;
  isSerial: WebAssembly.Global<'i32'>;
};
export type Place = [words: number, arrays: number, groupsX: number, groupsY: number];

/** Some workgroups of a launch. */
export interface Slice {
  readonly id: number;
  readonly module: WebAssembly.Module;
  readonly place: Place;
  /** Each thread has `scratchBytes` from here, the caller first. */
  readonly scratch: number;
  readonly scratchBytes: number;
  readonly first: number;
  readonly end: number;
}

/** A slice is dealt out in parts. Their tickets count on from slice to slice, so a late worker gets none. */
interface Order extends Slice {
  readonly firstTicket: number;
  readonly parts: number;
}

interface Setup {
  readonly memory: WebAssembly.Memory;
  readonly counts: Int32Array;
  readonly thread: number;
}

type AnyWorker = Pick<Worker, 'postMessage' | 'terminate'>;

const PARTS_PER_THREAD = 16;
const IDLE_MS = 5000;

// The workers get the text of these two functions, which so can use nothing else of this module.

/** `counts` has the tickets that are taken, those that are done, and whether a part has failed. */
function takeParts(order: Order, run: Exports['run'], counts: Int32Array, thread: number): void {
  const { place, first, end, firstTicket, parts } = order;
  for (;;) {
    const ticket = Atomics.load(counts, 0);
    const part = (ticket - firstTicket) | 0;
    if (part >= parts) return;
    if (Atomics.compareExchange(counts, 0, ticket, ticket + 1) !== ticket) continue;
    try {
      run(
        ...place,
        order.scratch + thread * order.scratchBytes,
        first + Math.floor(((end - first) * part) / parts),
        first + Math.floor(((end - first) * (part + 1)) / parts),
      );
    } catch {
      Atomics.store(counts, 2, 1);
    }
    Atomics.add(counts, 1, 1);
  }
}

function serve(port: MessagePort, take: typeof takeParts): void {
  const runs = new Map<number, Exports['run']>();
  let setup: Setup;
  port.addEventListener('message', ({ data }: MessageEvent<Setup | Order>) => {
    if ('memory' in data) {
      setup = data;
      return;
    }
    if (runs.size > 1024) runs.clear();
    const run =
      runs.get(data.id) ??
      (new WebAssembly.Instance(data.module, { kernel: { memory: setup.memory } }).exports
        .run as Exports['run']);
    runs.set(data.id, run);
    take(data, run, setup.counts, setup.thread);
  });
}

interface NodeModules {
  'node:os': { availableParallelism(): number };
  'node:worker_threads': {
    Worker: new (
      code: string,
      options: object,
    ) => AnyWorker & { unref(): void; on(event: string, listener: () => void): void };
  };
}
type Process = { getBuiltinModule?<N extends keyof NodeModules>(name: N): NodeModules[N] };
const inNode = <N extends keyof NodeModules>(name: N) =>
  (globalThis as { process?: Process }).process?.getBuiltinModule?.(name);

/** The cores that can share memory here. */
export const usableCores = (): number =>
  inNode('node:os')?.availableParallelism() ??
  (globalThis.crossOriginIsolated ? navigator.hardwareConcurrency : 1);

function startWorker(): AnyWorker {
  const script = (port: string) => `(${serve})(${port}, ${takeParts})`;
  const nodeThreads = inNode('node:worker_threads');
  if (nodeThreads) {
    const port = "process.getBuiltinModule('node:worker_threads').parentPort";
    const worker = new nodeThreads.Worker(script(port), { eval: true, execArgv: [] });
    worker.on('error', () => {});
    worker.unref();
    return worker;
  }
  const url = URL.createObjectURL(new Blob([script('self')], { type: 'text/javascript' }));
  const worker = new Worker(url);
  URL.revokeObjectURL(url);
  return worker;
}

export class Crew {
  /** With the caller's. */
  readonly threads: number;
  readonly #memory: WebAssembly.Memory;
  readonly #counts = new Int32Array(new SharedArrayBuffer(12));
  #workers: AnyWorker[] | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;
  #isInUse = false;

  constructor(memory: WebAssembly.Memory, threads: number) {
    this.#memory = memory;
    this.threads = threads;
  }

  run(slice: Slice, run: Exports['run']): void {
    const counts = this.#counts;
    const parts = Math.min(slice.end - slice.first, PARTS_PER_THREAD * this.threads);
    const order: Order = { ...slice, firstTicket: Atomics.load(counts, 0), parts };
    this.#isInUse = true;
    for (const worker of this.#workers ?? this.#start()) worker.postMessage(order);
    takeParts(order, run, counts, 0);
    // A page may not sleep, and each worker has at most one part left.
    while (Atomics.load(counts, 1) !== ((order.firstTicket + parts) | 0));
    if (Atomics.exchange(counts, 2, 0)) throw new WebAssembly.RuntimeError('a workgroup trapped');
  }

  dismiss(): void {
    clearInterval(this.#timer);
    for (const worker of this.#workers ?? []) worker.terminate();
    this.#workers = undefined;
  }

  #start(): AnyWorker[] {
    this.#workers = [];
    try {
      for (let thread = 1; thread < this.threads; thread++) {
        const worker = startWorker();
        this.#workers.push(worker);
        worker.postMessage({ memory: this.#memory, counts: this.#counts, thread } satisfies Setup);
      }
    } catch {
      // The page's policy forbids workers.
    }
    // Workers would keep the memory of a Gpu that is forgotten.
    this.#timer = setInterval(() => {
      if (!this.#isInUse) this.dismiss();
      this.#isInUse = false;
    }, IDLE_MS);
    (this.#timer as { unref?: () => void }).unref?.();
    return this.#workers;
  }
}
