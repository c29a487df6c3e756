// The command line of src/cli, for bin/gridloom.mjs.
import { loadFullEngine } from './engine/full-engine.js';

/** The path '-' is standard input or output. A failure is returned as its reason. */
export interface Console {
  read(path: string): Uint8Array | string;
  write(path: string, text: string): string | undefined;
  complain(text: string): void;
}

/** Gives the exit code. */
export async function runCommandLine(args: string[], console: Console): Promise<number> {
  return (await loadFullEngine()).wasm.runCommandLine(args, console);
}
