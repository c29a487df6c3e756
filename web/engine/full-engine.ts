// The engine with the interpreter and every target. It is loaded on demand.
import instantiate, { type MainModule } from '../../build/wasm/bindings/full.mjs';
import packed from '../../build/wasm/bindings/full.wasm.gz';
import { type Engine, loaderOf } from './engine.js';

export type FullEngine = Engine<MainModule>;

export const loadFullEngine: () => Promise<FullEngine> = loaderOf(instantiate, packed);
