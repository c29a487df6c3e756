// A host runs a task in isolation: `host(task, args, receive, signal)`. The task is the path of a
// module in the benchmark's folder, whose default export takes `(args, send)`. The host's promise
// rejects if the task throws, crashes or is aborted; what it had sent by then has been received.
import { fork } from 'node:child_process';
import { once } from 'node:events';

const CHILD = new URL('child.mjs', import.meta.url);

/** A host that starts a fresh Node for each task, with `execArgv` as its options and `env` added. */
export function processHost(execArgv = []) {
  return async (task, args, receive, signal, env) => {
    const child = fork(CHILD, [task, JSON.stringify(args)], {
      execArgv,
      env: { ...process.env, ...env },
      signal,
      killSignal: 'SIGKILL',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let thrown;
    let hasFinished = false;
    let log = '';
    child.stderr.on('data', (text) => {
      log += text;
    });
    child.on('message', ({ value, error, isDone }) => {
      if (isDone) {
        hasFinished = true;
        child.kill('SIGKILL');
      } else if (error === undefined) receive(value);
      else thrown = error;
    });
    const [code, killer] = await once(child, 'close');
    if (thrown !== undefined) throw new Error(thrown);
    if (!hasFinished) throw new Error(`exited with ${killer ?? code}\n${log.slice(-1000)}`);
  };
}
