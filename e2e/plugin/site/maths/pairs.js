const WEIGHTS = [2, 4];

export const weigh = ([a, b]) => a * WEIGHTS[0] + b * WEIGHTS[1];
export const unusedMember = ([a]) => a * WEIGHTS[0] + 444444;
