import { lanesOf } from './teams.js';

// Gives the value back, and raises the alarm if it `counts` and does not fit. `holder` is there if
// the planner wants that, with the type of a lane and their number. See Call::holding.
export function held({ holder = null }, value, g, counts = true) {
  if (holder === null) return value;
  const { type, lanes } = holder;
  const fits = (lane) =>
    type === g.f16
      ? !(Math.abs(lane) >= 65520) || g.isInf(lane)
      : lane >= type(-Infinity) && lane <= type(Infinity);
  const allFit = lanesOf(value, lanes, g).reduce((all, lane) => all & fits(lane), 1);
  if (counts && !allFit) g._raiseAlarm();
  return value;
}

// A store does not convert a vector of 64-bit integers to other lanes.
export function narrowed({ y, narrows }, value, g) {
  return narrows ? g.typeOf(y[0])(value) : value;
}
