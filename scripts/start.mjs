// Builds the package, and serves the playground beside the files of its tarball.
import './build.mjs';
import { mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { root, run } from './process.mjs';
import { serve } from './serve.mjs';

const site = path.join(root, 'build', 'site');
rmSync(site, { recursive: true, force: true });
mkdirSync(site);

run('npm', ['pack', '--ignore-scripts', '--loglevel=error', '--pack-destination', site]);
const [tarball = ''] = readdirSync(site);
renameSync(path.join(site, tarball), path.join(site, 'gridloom.tgz'));
run('tar', ['-xzf', 'gridloom.tgz'], { cwd: site });

// On a fresh clone, esbuild is only there once the build has run.
const esbuild = await import('esbuild');
await esbuild.build({
  absWorkingDir: path.join(root, 'web', 'playground'),
  entryPoints: ['index.html', 'style.css', 'main.ts'],
  outdir: site,
  bundle: true,
  external: ['gridloom'],
  format: 'esm',
  loader: { '.html': 'copy' },
});

const port = Number(process.env.PORT || 8080);
try {
  console.log(`Gridloom is at ${(await serve(site, port)).url}`);
} catch (error) {
  console.error(`Cannot serve on port ${port} (${error}). Set PORT to a free one.`);
  process.exitCode = 1;
}
