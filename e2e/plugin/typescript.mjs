// TypeScript for Rollup, and as a loader for webpack.
import { transformSync } from 'esbuild';

export const withoutTypes = (code, sourcefile) =>
  transformSync(code, { loader: 'ts', sourcefile, sourcemap: true });

export default function loader(text) {
  const { code, map } = withoutTypes(text, this.resourcePath);
  this.callback(null, code, map);
}
