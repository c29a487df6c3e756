// Builds the package and the site, which has the playground and the models' pages, and serves it.
import './site.mjs';
import { site } from './playground.mjs';
import { serve } from './serve.mjs';

const port = Number(process.env.PORT || 8080);
try {
  console.log(`Gridloom is at ${(await serve(site, port)).url}`);
} catch (error) {
  console.error(`Cannot serve on port ${port} (${error}). Set PORT to a free one.`);
  process.exitCode = 1;
}
