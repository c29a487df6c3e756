// `gridloom/tools`: the compiler without a device.
import { FEATURES } from '../build/wasm/bindings/constants.mjs';
import { type Features, featuresCode } from './backends/device.js';
import { checkNoMore, checkOptions, wrongArgument } from './base/error.js';
import { type FullEngine, loadFullEngine } from './engine/full-engine.js';
import { define } from './kernels/define.js';
import { checkKernel, type Kernel } from './kernels/kernel.js';

export { type Launch, type SimulateOptions, simulate } from './gpu/simulator.js';

export type Target = 'ir' | 'wgsl' | 'msl' | 'cuda' | 'hip';

export interface CompileOptions {
  /** By default 'wgsl'. */
  readonly target?: Target;
  /** `false` emulates a feature. WGSL is taken to have no matrices of its own. */
  readonly features?: Partial<Features>;
  /** How many axes the launch has: 1, 2 or 3. By default 1. */
  readonly axes?: number;
  /** Promises that every count, size and whole launch value is from 1 to this, so that 32 bits do more. */
  readonly upTo?: number;
  /** Compiles the kernel that gives its gradients, for all its arrays of floats. */
  readonly backward?: boolean;
  /** A pass, such as 'simplify'. The code is then the IR after it. */
  readonly after?: string;
  /** For a text with several kernels, the name of the `const` that holds the one to compile. */
  readonly kernel?: string;
}

/** A 32-bit field of the struct `Launch`, which is passed after the arrays. */
export interface LaunchWord {
  readonly name: string;
  readonly type: 'i32' | 'u32' | 'f32';
  readonly kind: 'scalar' | 'length' | 'rank' | 'shape' | 'threads' | 'groups' | 'trap' | 'seed';
  /** An axis, or which number of a value. */
  readonly index: number;
  /** The name in the signature, if it is of a value or an array. */
  readonly parameter?: string;
  /** If it is not the number itself, but one of the two that divide by it, or half of a seed. */
  readonly derived?: 'multiplier' | 'shift' | 'low' | 'high';
}

/** Counted from 1, in the text of a function or of a whole file. */
export interface SourcePlace {
  readonly line: number;
  readonly column: number;
  /** Unless it is in the kernel's body. */
  readonly helper?: string;
  /** If it is in an imported file, or one that the plugin named. */
  readonly file?: string;
}

export interface Compiled {
  readonly code: string;
  readonly name: string;
  readonly entryPoint: string;
  readonly workgroup: readonly [number, number, number];
  /** The workgroup memory that the code declares. */
  readonly sharedBytes: number;
  /** Then it has to be launched in whole workgroups. */
  readonly isCooperative: boolean;
  /** Those that the code uses, in the order of its parameters or bindings. */
  readonly arrays: readonly {
    readonly name: string;
    readonly type: string;
    readonly isWritten: boolean;
  }[];
  readonly words: readonly LaunchWord[];
  /** What each `throw` says. One that is reached writes its number, from 1, to the array `trap`. */
  readonly traps: readonly string[];
  /** For each line of the code, where it came from. */
  readonly lines: readonly (SourcePlace | null)[];
}

let loading: Promise<FullEngine> | undefined;

/** The code for a launch on arrays of any length. A string is a file with `kernel(…)` in it. */
export async function compile(
  kernel: Kernel | string,
  options: CompileOptions = {},
  ...extra: []
): Promise<Compiled> {
  checkNoMore('compile', extra);
  if (typeof kernel !== 'string') checkKernel('compile', kernel);
  checkOptions('compile', options, [
    'target',
    'features',
    'axes',
    'upTo',
    'backward',
    'after',
    'kernel',
  ]);
  const { target = 'wgsl', features = {}, axes = 1, after = '', kernel: name = '' } = options;
  checkOptions('features', features, FEATURES);
  if (![1, 2, 3].includes(axes)) throw wrongArgument('compile: axes must be 1, 2 or 3', axes);
  const { upTo } = options;
  if (upTo !== undefined && !(upTo >>> 0 === upTo && upTo > 0))
    throw wrongArgument('compile: upTo must be a whole number from 1 to 2 ** 32 - 1', upTo);
  loading ??= loadFullEngine();
  const engine = await loading;
  const { wasm } = engine;
  const handle =
    typeof kernel === 'string'
      ? engine.check(wasm.readKernel(kernel, String(name)))
      : define(engine, kernel);
  const result = wasm.compileKernel(
    handle,
    String(target),
    String(after),
    axes,
    featuresCode(features),
    upTo ?? 0,
    !!options.backward,
  );
  wasm.releaseKernel(handle);
  const [code, description] = engine.check(result);
  return { code, ...JSON.parse(description) };
}
