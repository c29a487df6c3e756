// The other end of process.mjs.
const [task, args] = process.argv.slice(2);
const post = (message) => new Promise((sent) => process.send(message, sent));

try {
  const { default: run } = await import(new URL(`../${task}`, import.meta.url));
  await run(JSON.parse(args), (value) => post({ value }));
} catch (error) {
  await post({ error: error?.message ?? String(error) });
}
// Dawn would keep the event loop alive.
process.exit();
