export function matmul({ a, b, c, m, n, k }, g) {
  const row = (g.id / n) | 0;
  let s = 0;
  for (let i = 0; i < k; i++) s += a[row * k + i] * b[i * n + (g.id % n)];
  c[g.id] = s;
}
