// Gridloom's compiler, off the page's thread. It reads a program's text and never runs it.
import { expose } from 'comlink';
import type { GridloomError } from 'gridloom';
import { type Compiled, type CompileOptions, compile } from 'gridloom/tools';

export interface Refusal {
  readonly message: string;
  readonly line?: number;
  readonly column?: number;
  /** False if the kernel may be right, but depends on values that only a run would give. */
  readonly isMistake: boolean;
}

const compiler = {
  async compile(file: string, options: CompileOptions): Promise<Compiled | Refusal> {
    try {
      return await compile(file, options);
    } catch (error) {
      const { message, line, column } = error as GridloomError;
      return {
        // A program here is run, so its kernels see only their signatures.
        message: message.replace(
          'Declare it with a value, or import it.',
          "Add it to the signature, and take it from the body's first parameter.",
        ),
        line,
        column,
        isMistake: !/is read, not run|is needed here/.test(message),
      };
    }
  },
};

export type Compiler = typeof compiler;
expose(compiler);
