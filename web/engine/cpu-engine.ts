// The engine with the target WebAssembly. It is loaded on demand.
import instantiate, { type MainModule } from '../../build/wasm/bindings/cpu.mjs';
import packed from '../../build/wasm/bindings/cpu.wasm.gz';
import { type Engine, loaderOf } from './engine.js';

export const loadCpuEngine: () => Promise<Engine<MainModule>> = loaderOf(instantiate, packed);
