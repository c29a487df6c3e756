((root, factory) => {
  if (typeof define === 'function' && define.amd) define(['exports'], factory);
  else factory(typeof exports === 'object' ? exports : root);
})(globalThis, (exports) => {
  const TOP = 6;

  function clamp(v) {
    return Math.min(v, TOP);
  }

  exports.makeRamp = (slope) => (v) => clamp(slope * v);
});
