// Work in its order. It runs at once until it has had its share of a frame, and then lets the page paint.

/** It yields wherever it can pause, with the milliseconds that it has taken since the last time. */
export type Job = Iterator<number, unknown>;

const TURN_MS = 12;
/** A program that gets further ahead than this waits for the work instead. */
const MAX_JOBS = 4096;
const MAX_BYTES = 64 << 20;

export class Jobs {
  readonly #jobs: Job[] = [];
  #bytes = 0;
  #spentMs = 0;

  get isIdle(): boolean {
    return this.#jobs.length === 0;
  }

  /** `bytes` are what it keeps while it waits. */
  add(job: Job, bytes = 0): void {
    this.#bytes += bytes;
    this.#jobs.push(job);
    if (this.#jobs.length > MAX_JOBS || this.#bytes > MAX_BYTES) this.catchUp();
    else if (this.#spentMs < TURN_MS) this.#takeTurn();
  }

  /** Adds a job of one step. */
  inTurn(step: () => void, bytes = 0): void {
    if (this.isIdle) step();
    else this.add({ next: () => ({ done: true, value: step() }) }, bytes);
  }

  /** Runs all jobs now. */
  catchUp(): void {
    while (!this.isIdle) this.#step();
  }

  #step(): number {
    const { done, value } = (this.#jobs[0] as Job).next();
    if (!done) return value;
    this.#jobs.shift();
    if (this.isIdle) this.#bytes = 0;
    return 0;
  }

  #takeTurn(): void {
    while (!this.isIdle && this.#spentMs < TURN_MS) this.#spentMs += this.#step();
    if (this.#spentMs < TURN_MS) return;
    // A timer would wait 4 ms, and a second in a hidden tab.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      this.#spentMs = 0;
      this.#takeTurn();
    };
    port2.postMessage(0);
  }
}
