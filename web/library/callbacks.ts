// The user's functions that the library inlines, as the engine knows them.
import { GpuArray } from '../array.js';
import type { Context } from '../context.js';
import { Definitions, define, readClosures } from '../define.js';
import { wrongArgument } from '../error.js';
import { closures, type Helper, Kernel } from '../kernel.js';

const MAX_TEXTS = 256;

/** @internal */
export class Callbacks {
  readonly #context: Context;
  /** A function that is written in place is a new object at every call, so its text is its name. */
  readonly #byText = new Map<string, Definitions>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** It also gives the next call what the function's `fn` lists hold now. */
  handleOf(f: unknown, name: string): number {
    if (typeof f !== 'function') throw wrongArgument(`${name} needs a function`, f);
    const helper = f as Helper;
    const { engine } = this.#context;
    const { wasm } = engine;
    const constants = readClosures(engine, {
      name,
      closures: closures.has(helper) ? [['', helper]] : [],
    });
    const handle = this.#definitionsOf(String(f)).handleFor(constants, () =>
      wasm._makeCallback(define(engine, new Kernel({}, helper, { name }), constants)),
    );
    for (const value of constants.captured)
      if (typeof value === 'number') wasm._capture(0, value);
      else wasm._capture(GpuArray.handleOf(value, this.#context, name, 'a captured array'), 0);
    return handle;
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
