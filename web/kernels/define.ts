// Describes a kernel to the engine.
import { ParameterRole } from '../../build/wasm/bindings/constants.mjs';
import { type DataType, Entry } from '../base/types.js';
import type { Engine } from '../engine/engine.js';
import { Constants } from './constants.js';
import { type Kernel, sizeAlong } from './kernel.js';

// Of one kernel, whose `fn` lists go on changing in more than their numbers and arrays.
const MAX_DEFINITIONS = 16;

/** @internal What the kernel's `fn` lists hold now. */
export function readClosures(
  engine: Engine,
  { name, closures }: Pick<Kernel, 'name' | 'closures'>,
): Constants {
  const constants = new Constants(engine, name);
  for (const [path, closure] of closures) constants.add(closure, path);
  return constants;
}

/** @internal Returns the kernel's handle, which the caller releases. */
export function define(
  engine: Engine,
  kernel: Kernel,
  constants = readClosures(engine, kernel),
): number {
  const { wasm } = engine;
  const { name, signature, options } = kernel;
  const handle = wasm.newKernel(name, kernel.origin(), !!options.fastMath, !!options.unchecked);
  try {
    for (const key of kernel.passed) {
      const entry = signature[key] as DataType | Entry;
      const [role, type] =
        entry instanceof Entry
          ? [ParameterRole[entry.role], entry.type]
          : [ParameterRole.value, entry];
      engine.check(wasm.addParameter(handle, key, role, engine.codeOf(type)));
    }
    const keys = Object.keys(signature).filter((key) => !kernel.passed.includes(key));
    const made = keys.map((key) => constants.add(signature[key], key));
    const body = kernel.isWgsl ? 0 : constants.addBody(kernel.body);
    constants.defineIn(handle);
    for (const [i, key] of keys.entries())
      engine.check(wasm.addParameter(handle, key, ParameterRole.constant, made[i] as number));

    const { workgroup } = options;
    if (workgroup !== undefined) {
      const size = (axis: number) => sizeAlong(axis, workgroup, 'workgroup');
      engine.check(wasm.setWorkgroup(handle, size(0), size(1), size(2)));
    }
    if (kernel.isWgsl) engine.check(wasm.setWgsl(handle, kernel.source));
    else wasm.setBody(handle, body);
    return handle;
  } catch (error) {
    wasm.releaseKernel(handle);
    throw error;
  }
}

/** @internal The handles of one kernel, by what its `fn` lists held. The last used comes first. */
export class Definitions {
  readonly #known: { readonly tokens: readonly unknown[]; readonly handle: number }[] = [];
  readonly #release: (handle: number) => void;

  constructor(release: (handle: number) => void) {
    this.#release = release;
  }

  handleFor({ tokens }: Constants, make: () => number): number {
    const known = this.#known;
    const place = known.findIndex(
      (it) =>
        it.tokens.length === tokens.length &&
        it.tokens.every((token, i) => Object.is(token, tokens[i])),
    );
    if (place === 0) return known[0]?.handle as number;
    // `make` adds to the tokens.
    const found = place < 0 ? { tokens: [...tokens], handle: make() } : known.splice(place, 1)[0];
    known.unshift(found as (typeof known)[number]);
    for (const { handle } of known.splice(MAX_DEFINITIONS)) this.#release(handle);
    return found?.handle as number;
  }

  release(): void {
    for (const { handle } of this.#known) this.#release(handle);
  }
}
