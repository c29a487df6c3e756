// Builds the package, and then the site. An install from git needs only the first.
import './build.mjs';
import { buildModels } from './models.mjs';
import { buildPlayground } from './playground.mjs';

await buildPlayground();
await buildModels();
