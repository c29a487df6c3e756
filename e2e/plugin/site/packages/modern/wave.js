const PERIOD = 4;

export function makeWave(height) {
  const fold = (v) => Math.abs((v % PERIOD) - PERIOD / 2);
  return function wave(v) {
    return height * fold(v);
  };
}

export function unusedInPackage(v) {
  return v * PERIOD + 454545;
}
