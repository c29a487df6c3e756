// Sets up a user's project outside the checkout, with the package installed, and serves it.
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { outputOf, root, run } from '../scripts/process.mjs';
import { serve } from '../scripts/serve.mjs';
import { firefox, lavapipe } from '../scripts/toolchain.mjs';

/** A new folder with the user's code, and nothing installed. */
export function createProject() {
  const project = mkdtempSync(path.join(tmpdir(), 'gridloom-'));
  for (const part of ['consumer', 'conformance', 'library', 'bench/random.mjs'])
    cpSync(path.join(root, 'e2e', part), path.join(project, part), { recursive: true });
  writeFileSync(path.join(project, 'package.json'), '{ "type": "module" }');
  return project;
}

/** Packs what was last built, and gives the tarball's name. */
function pack(folder) {
  const args = ['pack', '--ignore-scripts', '--json', '--pack-destination', folder];
  return JSON.parse(outputOf('npm', args))[0].filename;
}

export default async function install() {
  // Two workers must not install the same tool at once.
  if (process.platform === 'linux') for (const tool of [lavapipe, firefox]) tool();

  const project = createProject();
  const tarball = path.join(project, pack(project));
  // From git, npm clones the last commit, installs its tools and builds it.
  const source = process.env.GRIDLOOM_FROM_GIT
    ? [`git+${pathToFileURL(root)}`]
    : ['--offline', tarball];
  run('npm', ['install', '--no-audit', '--loglevel=error', ...source], { cwd: project });
  // The user's other dependencies.
  for (const name of ['esbuild', 'simplex-noise', 'three', 'webgpu'])
    symlinkSync(path.join(root, 'node_modules', name), path.join(project, 'node_modules', name));

  const { server, url } = await serve(project, 0);
  Object.assign(process.env, { PROJECT_FOLDER: project, PROJECT_URL: url, TARBALL: tarball });
  return () => {
    server.close();
    rmSync(project, { recursive: true });
  };
}
