const HIDDEN = JSON.parse('2');

module.exports = (v) => v * HIDDEN;
