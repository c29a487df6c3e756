// Sets up a user's project outside the checkout, with the tarball installed, and serves it.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { root, run } from '../scripts/process.mjs';
import { serve } from '../scripts/serve.mjs';

export default async function install() {
  const project = mkdtempSync(path.join(tmpdir(), 'gridloom-'));
  for (const part of ['consumer', 'conformance', 'bench/random.mjs'])
    cpSync(path.join(root, 'e2e', part), path.join(project, part), { recursive: true });
  writeFileSync(path.join(project, 'package.json'), '{ "type": "module" }');
  const tarball = path.join(root, 'build', 'site', 'gridloom.tgz');
  run('npm', ['install', '--offline', '--no-audit', '--loglevel=error', tarball], { cwd: project });

  const { server, url } = await serve(project, 0);
  Object.assign(process.env, { PROJECT_FOLDER: project, PROJECT_URL: url });
  return () => {
    server.close();
    rmSync(project, { recursive: true });
  };
}
