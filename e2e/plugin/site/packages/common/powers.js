module.exports = { square };

const ONE = 1;

function square(v) {
  return ONE * v * v;
}
