// The user's functions that the library inlines, as the engine knows them.
import type { GpuArray } from '../arrays/array.js';
import type { Context } from '../arrays/context.js';
import { wrongArgument } from '../base/error.js';
import { closureOf, type Helper } from '../kernels/closure.js';
import { Definitions, define, readClosures } from '../kernels/define.js';
import { Kernel } from '../kernels/kernel.js';

const MAX_TEXTS = 256;

/** @internal */
export class Callbacks {
  readonly #context: Context;
  /** A function that is written in place is a new object at every call, so its text is its name. */
  readonly #byText = new Map<string, Definitions>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Its handle, and what its `fn` lists hold now. */
  find(f: unknown, name: string): [handle: number, captured: readonly (number | GpuArray)[]] {
    if (typeof f !== 'function') throw wrongArgument(`${name} needs a function`, f);
    const helper = f as Helper;
    const { engine } = this.#context;
    const { wasm } = engine;
    const constants = readClosures(engine, {
      name,
      closures: closureOf(helper) ? [['', helper]] : [],
    });
    const handle = this.#definitionsOf(String(f)).handleFor(constants, () =>
      wasm._makeCallback(define(engine, new Kernel({}, helper, { name }), constants)),
    );
    return [handle, constants.captured];
  }

  #definitionsOf(text: string): Definitions {
    let definitions = this.#byText.get(text);
    if (definitions) return definitions;
    definitions = new Definitions(this.#context.engine.wasm._releaseCallback);
    this.#byText.set(text, definitions);
    for (const [oldest, idle] of this.#byText) {
      if (this.#byText.size <= MAX_TEXTS) break;
      this.#byText.delete(oldest);
      idle.release();
    }
    return definitions;
  }
}
