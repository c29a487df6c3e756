// webpack takes a loader only as a file.
import type { LoaderContext } from 'webpack';
import type { Output } from './project.js';

export interface LoaderOptions {
  transform(text: string, context: LoaderContext<LoaderOptions>): Promise<Output | undefined>;
}

export default function loader(this: LoaderContext<LoaderOptions>, text: string): void {
  const done = this.async();
  this.getOptions()
    .transform(text, this)
    .then((output) => done(null, output?.code ?? text, output?.map.toString()), done);
}
