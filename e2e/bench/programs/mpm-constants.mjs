// Lengths are in cells, and a particle's mass is 1.
export const DT = 0.1;
export const GRAVITY = 0.01;
/** The square of the speed of sound. */
export const STIFFNESS = 4;
/** Nodes this close to a side of the grid cannot move towards it. */
export const WALL = 3;
/** WGSL adds only integers atomically, so the grid's sums are in fixed point. */
export const UNIT = 2 ** 22;
