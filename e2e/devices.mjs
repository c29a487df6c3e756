// The devices that run the conformance table outside Playwright's own browser.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { serve } from '../scripts/serve.mjs';
import { firefox, lavapipeForTests } from '../scripts/toolchain.mjs';

/** Only a guard against hangs. */
export const TIME_LIMIT = 900_000;

const FIREFOX_PREFERENCES = {
  'dom.webgpu.enabled': true,
  'gfx.webgpu.ignore-blocklist': true,
  // The interpreter keeps the page busy for seconds.
  'dom.max_script_run_time': 0,
  // With no names and no proxy, nothing leaves the machine. The rest keeps Firefox from trying.
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'app.normandy.enabled': false,
  'browser.newtabpage.enabled': false,
  'browser.region.network.url': '',
  'browser.safebrowsing.update.enabled': false,
  'browser.startup.homepage_override.mstone': 'ignore',
  'datareporting.healthreport.uploadEnabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.getAddons.cache.enabled': false,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
};

/** Starts a program. `ended` gives how it ended, and what it printed. */
function start(command, args, variables) {
  const env = { ...process.env, ...variables };
  const child = spawn(command, args, { env, timeout: TIME_LIMIT });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
  const ended = once(child, 'close').then(
    ([status, signal]) => `${command} ended with ${signal ?? status}:\n${printed.slice(-4000)}`,
  );
  return { child, ended };
}

async function inTemporaryFolder(action) {
  const folder = mkdtempSync(path.join(tmpdir(), 'gridloom-'));
  try {
    return await action(folder);
  } finally {
    rmSync(folder, { recursive: true, maxRetries: 5 });
  }
}

// Dawn waits for the device in a loop of setImmediate, which takes a core from the other worker.
const POLL_SLOWLY = '--import=data:text/javascript,globalThis.setImmediate=(f)=>setTimeout(f,1)';

/** Starts Node with `args`, where Dawn finds a device whose subgroups have this many lanes. */
export function startOnLavapipe(lanes, args) {
  return start(process.execPath, [POLL_SLOWLY, ...args], lavapipeForTests(lanes));
}

function onDawn(lanes, ...flags) {
  return (project, { pattern = '', shard = 0, shards = 1 }) =>
    inTemporaryFolder(async (folder) => {
      const out = path.join(folder, 'outcome.json');
      const args = [
        path.join(project, 'consumer', 'node.mjs'),
        ...[`--shard=${shard}`, `--shards=${shards}`, `--out=${out}`, ...flags],
        ...['--', import.meta.resolve('webgpu'), pattern],
      ];
      const how = await startOnLavapipe(lanes, args).ended;
      if (!existsSync(out)) throw new Error(how);
      return JSON.parse(readFileSync(out, 'utf8'));
    });
}

// Playwright drives only its own build of Firefox, so the page reports by itself.
function onFirefox(project, selection) {
  return inTemporaryFolder(async (profile) => {
    const preferences = Object.entries(FIREFOX_PREFERENCES).map(
      ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
    );
    writeFileSync(path.join(profile, 'user.js'), preferences.join(''));
    const program = firefox();
    const { server, url } = await serve(project, 0);
    // Each wait for Firefox takes a few milliseconds, so entries wait together.
    const query = new URLSearchParams({ selection: JSON.stringify({ ...selection, atOnce: 16 }) });
    const page = `${url}consumer/conform.html?${query}`;
    const args = ['--headless', '--no-remote', '--profile', profile, page];
    const { child, ended } = start(program, args, { ...lavapipeForTests(8), HOME: profile });
    try {
      const outcome = await Promise.race([
        once(server, 'post').then(([body]) => JSON.parse(body)),
        ended.then((error) => ({ error })),
      ]);
      if (outcome.error) throw new Error(outcome.error);
      return outcome;
    } finally {
      child.kill();
      server.close();
      await ended;
    }
  });
}

// The entries whose code depends on the size of a subgroup, or on subgroup matrices.
export const COOPERATIVE = '^(cooperation|subgroups|atomics|sums|matrices):';

/**
 * Each device has `run(project, selection)`, which gives the outcome of consumer/conform.mjs; what
 * it must turn out to have; and the `pattern` of the entries that the tests run, if not all.
 */
export const DEVICES = {
  firefox: { run: onFirefox, has: { f16: true } },
  'dawn-8': { run: onDawn(8), has: { subgroupSize: 8, f16: true } },
  'dawn-4': { run: onDawn(4), has: { subgroupSize: 4, f16: true }, pattern: COOPERATIVE },
  'dawn-16': { run: onDawn(16), has: { subgroupSize: 16, f16: true }, pattern: COOPERATIVE },
  'dawn-bare': { run: onDawn(8, '--bare'), has: {}, pattern: COOPERATIVE },
  'dawn-matrices': {
    run: onDawn(8, '--dawn=enable-dawn-features=allow_unsafe_apis'),
    has: { subgroupSize: 8, f16: true, matrices: true },
    pattern: COOPERATIVE,
  },
};
