/// <reference lib="esnext.disposable" preserve="true" />

/** The method that `using` calls. Where JavaScript lacks the symbol, bundlers look for this one. */
export const DISPOSE: typeof Symbol.dispose = (Symbol.dispose ??
  Symbol.for('Symbol.dispose')) as typeof Symbol.dispose;
