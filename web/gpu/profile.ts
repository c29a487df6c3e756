import type { Context } from '../arrays/context.js';
import { GridloomError, wrongArgument } from '../base/error.js';

export interface KernelTime {
  readonly name: string;
  readonly calls: number;
  readonly milliseconds: number;
}

export interface Profile<R = unknown> {
  /** What the function returned. */
  readonly result: R;
  /** The slowest first. */
  readonly kernels: KernelTime[];
  readonly milliseconds: number;
  /** Without the device's timestamps, the host's clock times each launch, with the delay of its report. */
  readonly timer: 'timestamps' | 'clock';
  /** JSON in the Trace Event format, which ui.perfetto.dev opens. */
  readonly trace: string;
}

/** @internal */
export async function profile<R>(
  context: Context,
  body: () => R,
  hasTimestamps: boolean,
): Promise<Profile<Awaited<R>>> {
  if (typeof body !== 'function') throw wrongArgument('gpu.profile needs a function', body);
  context.checkAlive();
  if (context.isProfiling)
    throw new GridloomError('argument', 'A profile is already being taken. Await it first.');
  const { engine } = context;
  context.isProfiling = true;
  engine.wasm.setProfiling(true);
  try {
    let result: Awaited<R>;
    try {
      result = await body();
    } finally {
      if (!context.isDestroyed) engine.wasm.setProfiling(false);
    }
    await context.sync();

    const kernels = new Map<string, KernelTime>();
    let origin: number | undefined;
    const traceEvents = Array.from({ length: engine.wasm.profiledCount() }, (_, i) => {
      const name = engine.wasm.profiledLaunch(i);
      const [begin = 0, end = 0] = engine.numbers;
      const duration = Math.max(end - begin, 0);
      const { calls, milliseconds } = kernels.get(name) ?? { calls: 0, milliseconds: 0 };
      kernels.set(name, { name, calls: calls + 1, milliseconds: milliseconds + duration });
      origin ??= begin;
      return {
        name,
        cat: 'gpu',
        ph: 'X',
        pid: 1,
        tid: 1,
        ts: 1000 * Math.max(begin - origin, 0),
        dur: 1000 * duration,
      };
    });
    const sorted = [...kernels.values()].sort((a, b) => b.milliseconds - a.milliseconds);
    return {
      result,
      kernels: sorted,
      milliseconds: sorted.reduce((total, { milliseconds }) => total + milliseconds, 0),
      timer: hasTimestamps ? 'timestamps' : 'clock',
      trace: JSON.stringify({ traceEvents }),
    };
  } finally {
    context.isProfiling = false;
  }
}
