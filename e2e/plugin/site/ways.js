// Wrappers of Gridloom's functions, which the plugin has to see through.
import { map as each } from 'gridloom';

export * from 'gridloom';
export { kernel as define } from 'gridloom';

export const INPUTS = [0, 1, 2, 3, 5];

/** The GPU's result, and the function that judges it. */
export default function mapped(f, x) {
  return [each(f, x), f];
}
