// The engine that every page loads: the compiler to WGSL, the runtime and the library.
import instantiate from '../../build/wasm/bindings/engine.mjs';
import packed from '../../build/wasm/bindings/engine.wasm.gz';
import { type Engine, loaderOf } from './engine.js';

export const loadCoreEngine: () => Promise<Engine> = /* @__PURE__ */ loaderOf(instantiate, packed);
