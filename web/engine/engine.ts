// One instance of the C++ engine. The wasm is inlined, so loading it needs no bundler setting.
import { WORDS_BYTES } from '../../build/wasm/bindings/constants.mjs';
import type { MainModule } from '../../build/wasm/bindings/engine.mjs';
import { type ErrorCode, GridloomError } from '../base/error.js';
import { DataType, MatType, StructType, typeWithCode } from '../base/types.js';
import { unpack } from './unpack.js';

/** Gives a function that makes instances of one build of the engine. */
export function loaderOf<Module extends MainModule>(
  instantiate: (options: { wasm: WebAssembly.Module }) => Promise<Module>,
  packed: Uint8Array<ArrayBuffer>,
): () => Promise<Engine<Module>> {
  let unpacked: Promise<WebAssembly.Module> | undefined;
  return async () => {
    unpacked ??= unpack(packed);
    return new Engine(await instantiate({ wasm: await unpacked }));
  };
}

export class Engine<Module extends MainModule = MainModule> {
  readonly wasm: Module & { host?: object };
  #numbers: Float64Array<ArrayBuffer>;
  readonly #structs = new WeakMap<DataType, number>();
  readonly #structsByCode = new Map<number, DataType>();

  constructor(wasm: Module) {
    this.wasm = wasm;
    this.#numbers = wasm.viewNumbers();
  }

  /** Where lists of numbers cross to and from C++. Do not keep it across a call. */
  get numbers(): Float64Array<ArrayBuffer> {
    // Growing the memory empties its old views.
    if (this.#numbers.length === 0) this.#numbers = this.wasm.viewNumbers();
    return this.#numbers;
  }

  /** The same, for bytes. */
  get bytes(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.memory, this.wasm.wordsAddress(), WORDS_BYTES);
  }

  codeOf(type: DataType): number {
    if (!(type instanceof StructType || type instanceof MatType)) return type.code;
    let code = this.#structs.get(type);
    if (code) return code;
    if (type instanceof MatType) {
      code = this.check(
        this.wasm.matType(new DataType(type.scalar, 1).code, type.rows, type.columns),
      );
    } else {
      const fields = type.entries.map(([name, field]) => [name, this.codeOf(field)] as const);
      for (const field of fields) this.wasm.addField(...field);
      code = this.check(this.wasm.endStruct());
    }
    this.#structs.set(type, code);
    this.#structsByCode.set(code, type);
    return code;
  }

  typeOf(code: number): DataType {
    const known = this.#structsByCode.get(code);
    const rowCode = !known && this.wasm._rowOf(code);
    if (!rowCode) return known ?? typeWithCode(code);
    const row = typeWithCode(rowCode);
    const rows = this.wasm._bytesOf(code) / this.bytesOf(row);
    return new MatType(row.scalar as 'f32', rows as 2, row.lanes as 2);
  }

  bytesOf(type: DataType): number {
    return this.wasm._bytesOf(this.codeOf(type));
  }

  get memory(): ArrayBuffer {
    return this.numbers.buffer;
  }

  words(address: number, count: number): Uint32Array<ArrayBuffer> {
    return new Uint32Array(this.memory, address >>> 0, count);
  }

  text(address: number, bytes: number): string {
    return new TextDecoder().decode(new Uint8Array(this.memory, address >>> 0, bytes));
  }

  /** Passes on the result of a call, or throws the error that a falsy one stands for. */
  check<T>(result: T): T {
    if (result) return result;
    const { code, message, line, column, frame } = this.wasm.takeError();
    const error = new GridloomError(code as ErrorCode, message as string);
    throw line ? Object.assign(error, { line, column, frame }) : error;
  }
}
