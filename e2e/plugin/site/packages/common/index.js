const powers = require('./powers');

exports.START = 5;
exports.cubed = (v) => powers.square(v) * v + exports.START;
