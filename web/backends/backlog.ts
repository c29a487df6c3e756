// Work that waits for pipelines, in its order. Meanwhile the program goes on and asks for more
// pipelines, so they are built side by side.
import type { Build } from './build.js';

/** A program that gets further ahead than this waits for the driver instead. */
const MAX_STEPS = 8192;
const MAX_BYTES = 16 << 20;

export class Backlog {
  /** Whether new work has to be added, and not done. */
  isHolding = false;
  readonly #steps: { readonly run: () => void; readonly after: Build | undefined }[] = [];
  #bytes = 0;

  /** Call only while it holds, or with a build for the step to come `after`. */
  add(run: () => void, after?: Build): void {
    this.#steps.push({ run, after });
    this.isHolding = true;
    after?.ready.then(() => this.#runSteps(false));
    if (this.#steps.length === MAX_STEPS) this.catchUp();
  }

  /** Calls `step` in its turn, which may be at once. */
  inTurn<T>(step: () => Promise<T>): Promise<T> {
    if (!this.isHolding) return step();
    return new Promise((resolve) => this.add(() => resolve((async () => step())())));
  }

  /** Whether a step that keeps so many bytes has to be added. If they are too many, it catches up. */
  takes(bytes: number): boolean {
    if (!this.isHolding) return false;
    this.#bytes += bytes;
    if (this.#bytes > MAX_BYTES) this.catchUp();
    return this.isHolding;
  }

  /** Runs all steps now, however long their pipelines take. */
  catchUp(): void {
    if (this.isHolding) this.#runSteps(true);
  }

  #runSteps(isForced: boolean): void {
    const steps = this.#steps;
    const stop = isForced ? -1 : steps.findIndex(({ after }) => after && !after.isReady);
    this.isHolding = false;
    try {
      for (const { run } of steps.splice(0, stop < 0 ? steps.length : stop)) run();
    } finally {
      this.isHolding = steps.length > 0;
      if (!this.isHolding) this.#bytes = 0;
    }
  }
}
