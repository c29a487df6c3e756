const LATE = 11;

export const lazily = (v) => v + LATE;
