export type ErrorCode =
  /** A mistake in a kernel's text. */
  | 'compile'
  /** A wrong value, type or shape. */
  | 'argument'
  /** Past a limit of the device or of Gridloom. */
  | 'limit'
  /** An array after `dispose`, or a `Gpu` after `destroy`. */
  | 'disposed'
  /** No WebGPU, no adapter, or WebAssembly is blocked. */
  | 'unavailable'
  /** The device refused a shader or a command. */
  | 'rejected'
  /** A result of the library does not fit its type. */
  | 'overflow'
  /** A kernel reached a `throw`. */
  | 'thrown'
  /** The checker found a data race. */
  | 'race'
  | 'out-of-memory'
  | 'device-lost'
  /** A fault in Gridloom. */
  | 'internal';

/** Every failure. Its message names the cause and the cure. */
export class GridloomError extends Error {
  override readonly name = 'GridloomError';
  readonly code: ErrorCode;
  /** For a mistake in a kernel: where it is in the function's own text, counted from 1. */
  declare readonly line?: number;
  declare readonly column?: number;
  /** That line, with a caret under the mistake. */
  declare readonly frame?: string;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** @internal */
export const INPUT_TAG = 'NumberInput';

function describe(value: unknown): string {
  if (value === null || ['undefined', 'number'].includes(typeof value)) return String(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (value instanceof Promise) return 'a promise. Await it';
  if (Object.prototype.toString.call(value) === `[object ${INPUT_TAG}]`)
    return 'an input of a recording. That can only be a launch value, a value for elements such as an operand of map, a position such as the offset of attention, or an option of sample';
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (ArrayBuffer.isView(value)) return value.constructor.name;
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

/** @internal An error for a value that is not what `wanted` describes. */
export function wrongArgument(wanted: string, value: unknown): GridloomError {
  return new GridloomError('argument', `${wanted}, but got ${describe(value)}.`);
}

/** @internal An argument too many, as in `reshape(4, 1)`, would otherwise be ignored. */
export function checkNoMore(owner: string, extra: readonly unknown[]): void {
  if (extra.length === 0) return;
  throw new GridloomError(
    'argument',
    `${owner} was given ${extra.length} more than its arguments. Sizes go in one list, and options in one object.`,
  );
}

/** @internal A misspelt option would otherwise be ignored. */
export function checkOptions(owner: string, options: object, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw wrongArgument(`${owner} takes its options as { ${known.join(', ')} }`, options);
  }
  let place = 0;
  for (const key in options) {
    // Launches come here, and mostly keep the order of the signature.
    if (key === known[place++] || known.includes(key)) continue;
    throw new GridloomError('argument', `${owner} has no '${key}'. It takes ${known.join(', ')}.`);
  }
}
