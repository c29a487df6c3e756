// The other end of process.mjs.
const [task, args] = process.argv.slice(2);
const post = (message) => new Promise((sent) => process.send(message, sent));

try {
  const { default: run } = await import(new URL(`../${task}`, import.meta.url));
  await run(JSON.parse(args), (value) => post({ value }));
} catch (error) {
  await post({ error: error?.message ?? String(error) });
}
// The parent ends this process: Dawn keeps the event loop alive, and `process.exit()` can hang.
process.on('disconnect', () => process.exit());
await post({ isDone: true });
