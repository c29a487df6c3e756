// Times one contender on one row, in each of its ways, and sends each way's output to be judged.
//
// A contender's module has an async generator for each network, which takes the row and yields the
// ways. Each has its name in `way`, and may have a `tolerance` and `profile()`. A decoder has
// `generate(prompt)`, which yields the greedy tokens, and `logits(tokens)`, which takes them one by
// one. The others have `batch(calls)`, and `read()` or, if they train, `step()`, which gives the loss.
import { elapsed, median, timePerCall } from '../timing.mjs';
import { tokensOf } from './data.mjs';
import { CHECKED_TOKENS } from './reference.mjs';

const [WARM_UP_MS, SAMPLING_MS] = [300, 1000];
/** How far a greedy token's logit may be under the largest, as a share of that. */
const NEARLY_LARGEST = 1e-3;
/** Within so many steps a loss has to move by this share, or equal losses would show little. */
const [CHECKED_STEPS, LEAST_CHANGE] = [5, 0.01];

/** The first token and so many `steps` more, with the time to the first and that of a step. */
async function decode({ generate }, prompt, steps) {
  const [tokens, times] = [[], []];
  const start = performance.now();
  for await (const token of generate(prompt)) {
    times.push(performance.now());
    if (tokens.push(token) > steps) break;
  }
  return { tokens, firstMs: times[0] - start, ms: (times.at(-1) - times[0]) / steps };
}

async function repeatFor(ms, work) {
  const results = [];
  const deadline = performance.now() + ms;
  do results.push(await work());
  while (performance.now() < deadline);
  return results;
}

async function timeDecoder(decoder, row) {
  const prompt = [...tokensOf(row)];
  const { tokens, firstMs } = await decode(decoder, prompt, 2);
  // This ties the loop that is timed to the logits that are judged.
  const logits = await decoder.logits([...prompt, ...tokens.slice(0, -1)]);
  const largest = logits.reduce((a, b) => Math.max(a, b));
  if (!(logits[tokens.at(-1)] >= largest * (1 - NEARLY_LARGEST)))
    throw new Error(
      `it generated ${tokens}, but the logits end that with ${logits.indexOf(largest)}`,
    );
  const output = await decoder.logits(prompt.slice(0, CHECKED_TOKENS));

  await repeatFor(WARM_UP_MS, () => decode(decoder, prompt, 2));
  const samples = await repeatFor(SAMPLING_MS, () => decode(decoder, prompt, row.steps));
  return { output, firstMs, ms: median(samples.map(({ ms }) => ms)) };
}

async function timeForward({ batch, read }) {
  // The second call is a replay, where the first was a capture.
  const firstMs = await elapsed(() => batch(2));
  const output = await read();
  return { output, firstMs, ms: (await timePerCall(batch)).ms };
}

/** The output is the losses of the first few steps. */
async function timeTraining({ batch, step }) {
  const output = [];
  const firstMs = await elapsed(async () => output.push(...(await step())));
  while (output.length < CHECKED_STEPS) output.push(...(await step()));
  if (!output.some((loss) => Math.abs(loss / output[0] - 1) > LEAST_CHANGE))
    throw new Error(`the losses are ${output}`);
  return { output, firstMs, ms: (await timePerCall(batch)).ms };
}

export default async function measure({ contender, row, profile }, send) {
  const networks = await import(`./contenders/${contender}${row.trains ? '-training' : ''}.mjs`);
  const time = row.trains ? timeTraining : row.network === 'decoder' ? timeDecoder : timeForward;
  for await (const runner of networks[row.network](row)) {
    const { output, ...times } = await time(runner, row);
    await send({
      way: runner.way,
      tolerance: runner.tolerance,
      output: [...output],
      ...times,
      kernels: profile ? (await runner.profile?.())?.kernels : undefined,
    });
  }
}
