const powers = require('./powers');

exports.START = 5;
exports.cubed = (v) => powers.square(v) * v + exports.START;

// As tsc writes a spread for ES5.
const __assign = Object.assign;
exports.spread = (v) => __assign({ start: exports.START }, { v }).start + v;
