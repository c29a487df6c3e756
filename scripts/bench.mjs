// Times Gridloom beside its peers (see --help), on a CPU driver with --software.
// With --stages it times the compiler's stages instead. Other arguments are passed on.
import path from 'node:path';
import { root, run } from './process.mjs';
import { cmake, installPackages, lavapipe, modernNode, useNativeTools } from './toolchain.mjs';

const given = process.argv.slice(2);
const passed = given.filter((argument) => !['--stages', '--software'].includes(argument));

if (given.includes('--stages')) {
  useNativeTools();
  const target = 'gridloom_benchmarks';
  const folder = cmake('release', { flags: ['-DCMAKE_BUILD_TYPE=Release'], target });
  run(path.join(folder, 'tests', target), passed, { toStdout: true });
} else {
  if (given.includes('--software')) {
    if (process.platform !== 'linux') {
      console.error('--software needs Linux. Use --swiftshader instead.');
      process.exit(1);
    }
    Object.assign(process.env, lavapipe());
  }
  run(process.execPath, ['scripts/build.mjs']);
  installPackages(path.join(root, 'e2e', 'bench'));
  run(modernNode(), ['e2e/bench/main.mjs', ...passed], { toStdout: true });
}
