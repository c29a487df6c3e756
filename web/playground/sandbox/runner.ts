// The worker in the sandbox. It runs one program, as a module.
import * as gridloom from 'gridloom';
import * as tools from 'gridloom/tools';
import { inspect } from './inspect.js';
import type { Job } from './messages.js';
import { connect, nextFrame, print, show, tell } from './page.js';
import * as playground from './playground.js';
import { animations, pending, presenters } from './state.js';

const FRAMES = { run: Infinity, profile: 20, check: 2 };

let job: Job;
let programUrl = '';
const gpus = new Set<gridloom.Gpu>();
const kernels: gridloom.Kernel[] = [];
const profiles: Promise<gridloom.Profile>[] = [];
const findings: Promise<gridloom.Finding[]>[] = [];
/** What has to happen before a `Gpu` goes away. */
const farewells = new Map<gridloom.Gpu, () => Promise<unknown>>();

/** `init`, with the page's switches. */
async function init(options: gridloom.InitOptions = {}): Promise<gridloom.Gpu> {
  const { mode, backend } = job;
  const forced =
    mode === 'check'
      ? { backend, checks: true }
      : backend === 'cpu'
        ? { backend, checks: false, ...options }
        : {};
  const gpu = await gridloom.init({
    ...options,
    ...forced,
    features: { ...job.features, ...options.features },
  });
  gpus.add(gpu);

  let endProfile = () => {};
  const profile =
    mode === 'profile' &&
    gpu.profile(
      () =>
        new Promise<void>((end) => {
          endProfile = end;
        }),
    );
  if (profile) profiles.push(profile);
  farewells.set(gpu, async () => {
    if (mode === 'check') findings.push(gpu.findings());
    endProfile();
    await Promise.allSettled([profile, ...findings]);
  });

  const { draw, destroy } = gpu;
  gpu.draw = (array, canvas, ...rest) => {
    draw.call(gpu, array, canvas, ...rest);
    presenters.get(canvas)?.();
  };
  gpu.destroy = () => {
    if (!gpus.delete(gpu)) return;
    if (mode === 'run') destroy.call(gpu);
    else
      farewells
        .get(gpu)?.()
        .then(() => destroy.call(gpu));
  };
  return gpu;
}

/** `kernel`, named after its `const` unless it has a name. */
const kernel: typeof gridloom.kernel = (signature, body, options) => {
  const name = job.outline.kernels.find(({ from, to }) =>
    job.code.slice(from, to).includes(String(body)),
  )?.name;
  const made = gridloom.kernel(signature, body, name ? { name, ...options } : options);
  if (job.mode === 'check') kernels.push(made);
  return made;
};

function urlOf(source: string): string {
  return URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
}

/** A worker has no import map, so the program's imports are pointed at this script's modules. */
function link(): string {
  const modules = {
    gridloom: { ...gridloom, init, kernel },
    'gridloom/tools': tools,
    playground: { ...playground, small: job.isSmall },
  };
  Object.assign(globalThis, { modules });
  const urls = new Map(
    Object.entries(modules).map(([name, exported]) => [
      name,
      urlOf(`export const { ${Object.keys(exported)} } = modules['${name}'];`),
    ]),
  );
  return job.outline.imports.reduceRight((code, { from, to }) => {
    const name = code.slice(from + 1, to - 1);
    if (!urls.has(name))
      throw new Error(
        `There is no module '${name}' here. Import from ${[...urls.keys()].join(', ')}.`,
      );
    return `${code.slice(0, from)}'${urls.get(name)}'${code.slice(to)}`;
  }, job.code);
}

/** A finding counts its line in the text of one function. */
function lineOf({ kernel: name, helper, line }: gridloom.Finding): number | undefined {
  const found = kernels.find((each) => each.name === name);
  const at =
    found && line ? job.code.indexOf(helper ? String(found.signature[helper]) : found.source) : -1;
  return at < 0 ? undefined : job.code.slice(0, at).split('\n').length + (line ?? 1) - 1;
}

async function settle(): Promise<void> {
  await Promise.all([...pending, ...Array.from(gpus, (gpu) => gpu.sync())]);
}

async function play(): Promise<void> {
  programUrl = urlOf(link());
  await import(programUrl);
  await settle();
  for (let frame = 0; animations.length > 0 && frame < FRAMES[job.mode]; frame++) {
    await nextFrame();
    for (const step of [...animations])
      if ((await step(frame)) === false) animations.splice(animations.indexOf(step), 1);
    await settle();
  }
}

function sayFarewell(): Promise<unknown> {
  return Promise.all(Array.from(gpus, (gpu) => farewells.get(gpu)?.()));
}

async function check(): Promise<void> {
  // A race rejects the read that follows it, and is among the findings too.
  await play().catch((error) => {
    if (error?.code !== 'race') throw error;
  });
  await sayFarewell();
  const found = (await Promise.all(findings)).flat();
  for (const finding of found)
    print(finding.kind === 'race' ? 'error' : 'warn', finding.message, lineOf(finding));
  if (findings.length === 0)
    print('warn', 'Nothing was checked, since the program never called init().');
  else if (found.length === 0)
    print('success', 'The checker found no race, stray access or overflow in this run.');
  tell({
    type: 'ended',
    status: `Checked: ${found.length} ${found.length === 1 ? 'finding' : 'findings'}`,
  });
}

async function profile(): Promise<void> {
  await play();
  await sayFarewell();
  const taken = await Promise.all(profiles);
  const times = taken.flatMap((each) => each.kernels);
  const title = taken.some(({ timer }) => timer === 'clock')
    ? "Time per kernel, by the host's clock"
    : 'GPU time per kernel';
  show(title, {
    kind: 'bars',
    values: times.map(({ name, calls, milliseconds }) => [`${name} × ${calls}`, milliseconds]),
    unit: 'ms',
  });
  tell({ type: 'ended', status: 'Profiled' });
}

async function run(): Promise<void> {
  await play();
  tell({ type: 'idle' });
}

function fail(error: unknown): void {
  const { code, message, stack } = Object(error);
  if (job.mode === 'check' && code === 'race') return;
  const line = programUrl && String(stack).split(`${programUrl}:`)[1]?.match(/^\d+/)?.[0];
  print('error', inspect(error), line ? Number(line) : undefined);
  const lacksGpu =
    code === 'unavailable' && farewells.size === 0 && job.backend !== 'cpu' ? message : undefined;
  tell({ type: 'ended', status: 'Failed', lacksGpu });
}

for (const [method, level] of [
  ['log', 'log'],
  ['info', 'log'],
  ['debug', 'log'],
  ['table', 'log'],
  ['warn', 'warn'],
  ['error', 'error'],
] as const)
  console[method] = (...values: unknown[]) =>
    print(level, values.map((value) => inspect(value)).join(' '));

addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  fail(event.reason);
});
addEventListener('error', (event) => {
  event.preventDefault();
  fail(event.error ?? event.message);
});
addEventListener(
  'message',
  ({ data, ports }: MessageEvent<Job>) => {
    job = data;
    connect(ports[0] as MessagePort);
    ({ run, profile, check })[job.mode]().catch(fail);
  },
  { once: true },
);
