// Firefox looks for finished work only every 100 ms, and whenever work is submitted. So while a wait
// lasts, this submits nothing, less and less often. Other browsers see a few empty submits.

const FIRST_MS = 1;
const LAST_MS = 100;
// A wait ends at most a fifth late, and makes at most 26 submits.
const GROWTH = 1.2;

export class Poller {
  readonly #queue: GPUQueue;
  #waits = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(queue: GPUQueue) {
    this.#queue = queue;
  }

  /** Polls until a promise of the device settles. */
  async until<T>(done: Promise<T>): Promise<T> {
    this.#waits++;
    this.#pollIn(FIRST_MS);
    try {
      return await done;
    } finally {
      if (--this.#waits === 0) clearTimeout(this.#timer);
    }
  }

  #pollIn(delay: number): void {
    clearTimeout(this.#timer);
    if (delay > LAST_MS) return;
    this.#timer = setTimeout(() => {
      this.#queue.submit([]);
      this.#pollIn(delay * GROWTH);
    }, delay);
  }
}
