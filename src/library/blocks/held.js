import { lanesOf } from './teams.js';

// Whether the result's type holds the value. `holder` is there if the planner wants that checked, with
// the type of a lane and their number. See Call::holding.
export function fits({ holder = null }, value, g) {
  if (holder === null) return true;
  const { type, lanes } = holder;
  if (type === g._number) return value >= -(2 ** 63) && value < 2 ** 63;
  const laneFits = (lane) =>
    type === g.f16
      ? !(Math.abs(lane) >= 65520) || g.isInf(lane)
      : lane >= type(-Infinity) && lane <= type(Infinity);
  return !!lanesOf(value, lanes, g).reduce((all, lane) => all & laneFits(lane), 1);
}

// Gives the value back, and traps if it `counts` and does not fit.
export function held(args, value, g, counts = true) {
  if (!fits(args, value, g) && counts) g._trap();
  return value;
}

// A store does not convert a vector of 64-bit integers to other lanes.
export function narrowed({ y, narrows }, value, g) {
  return narrows ? g.typeOf(y[0])(value) : value;
}
