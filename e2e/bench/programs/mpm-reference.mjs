// The step of mpm.mjs in plain JavaScript, with no fixed point.
import { DT, GRAVITY, STIFFNESS, WALL } from './mpm-constants.mjs';

const spline = (distance) => (distance < 0.5 ? 0.75 - distance ** 2 : 0.5 * (1.5 - distance) ** 2);

function eachNode(position, side, visit) {
  const way = [0, 0, 0];
  for (let corner = 0; corner < 27; corner++) {
    let [node, weight] = [0, 1];
    for (let axis = 0, digit = 1, stride = 1; axis < 3; axis++, digit *= 3, stride *= side) {
      const place = Math.floor(position[axis] - 0.5) + (Math.floor(corner / digit) % 3);
      way[axis] = place - position[axis];
      weight *= spline(Math.abs(way[axis]));
      node += place * stride;
    }
    visit(node, weight, way);
  }
}

export function reference({ positions, motions, gradients }, { particles, side }) {
  const eachParticle = (visit) => {
    const part = (array, i, length) => array.subarray(length * i, length * (i + 1));
    for (let i = 0; i < particles; i++)
      visit(part(positions, i, 4), part(motions, i, 4), part(gradients, i, 12));
  };
  const masses = new Float64Array(side ** 3);
  const momenta = new Float64Array(3 * side ** 3);

  eachParticle((position, motion, gradient) =>
    eachNode(position, side, (node, weight, way) => {
      masses[node] += weight;
      for (let axis = 0; axis < 3; axis++) {
        let momentum = motion[axis] + 4 * DT * STIFFNESS * (1 - motion[3]) * way[axis];
        for (let i = 0; i < 3; i++) momentum += gradient[4 * i + axis] * way[i];
        momenta[3 * node + axis] += weight * momentum;
      }
    }),
  );

  const velocities = momenta.map((momentum, i) => {
    const [node, axis] = [Math.floor(i / 3), i % 3];
    const place = Math.floor(node / side ** axis) % side;
    const free = momentum / (masses[node] || 1) - (axis === 2 ? DT * GRAVITY : 0);
    if (place < WALL) return Math.max(free, 0);
    return place >= side - WALL ? Math.min(free, 0) : free;
  });

  eachParticle((position, motion, gradient) => {
    motion.fill(0, 0, 3);
    gradient.fill(0);
    eachNode(position, side, (node, weight, way) => {
      for (let axis = 0; axis < 3; axis++) {
        const share = weight * velocities[3 * node + axis];
        motion[axis] += share;
        for (let i = 0; i < 3; i++) gradient[4 * i + axis] += 4 * way[i] * share;
      }
    });
    motion[3] *= 1 + DT * (gradient[0] + gradient[5] + gradient[10]);
    for (let axis = 0; axis < 3; axis++) position[axis] += DT * motion[axis];
  });
}
