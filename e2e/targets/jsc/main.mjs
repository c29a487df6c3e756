// Runs in JavaScriptCore's shell, once it is bundled, and prints what it finds as JSON.
import './web.js';
import { f32, init } from 'gridloom';
import { observe } from './program.mjs';

/** The engine has no `Symbol.dispose`, so the bundler uses another symbol. */
async function afterUsing() {
  const gpu = await init({ backend: 'cpu' });
  const array = gpu.zeros(f32, 1);
  {
    using _ = array;
  }
  try {
    await array.read();
  } catch (error) {
    return error.message;
  }
}

print(JSON.stringify({ observed: await observe(), afterUsing: await afterUsing() }));
