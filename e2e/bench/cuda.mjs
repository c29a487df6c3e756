import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const SCRIPT = fileURLToPath(new URL('cuda.py', import.meta.url));
const UNAVAILABLE = 3;
const SKIPPED = { status: 'skipped', detail: 'needs python3 with PyTorch and a CUDA device' };

/** Passes `receive` the result of cuda.py on each workload. */
export async function runCuda(workloads, receive, signal) {
  const python = spawn('python3', [SCRIPT, JSON.stringify(workloads)], {
    signal,
    killSignal: 'SIGKILL',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  createInterface(python.stdout).on('line', (line) => receive(JSON.parse(line)));
  const [code] = await once(python, 'close').catch((error) => {
    if (error.code === 'ENOENT') return [UNAVAILABLE];
    throw error;
  });
  if (code === UNAVAILABLE) for (const _ of workloads) receive(SKIPPED);
  else if (code !== 0) throw new Error(`cuda.py exited with ${code}`);
}
