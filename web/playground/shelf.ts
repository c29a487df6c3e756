// Which program is open: an example, a draft or a link, as the address says after its `#`.
import { byId, dismiss, html, notify } from './dom.js';
import { type Draft, deleteDraft, listDrafts, readDraft, saveDraft } from './drafts.js';
import { fromFragment } from './links.js';

/** The first is what a new visitor sees. */
const EXAMPLES = new Map([
  ['mandelbrot', 'Mandelbrot'],
  ['saxpy', 'Saxpy'],
  ['reduction', 'Subgroup reduction'],
  ['picture', 'Histogram and blur'],
  ['nbody', 'N-body'],
  ['reaction', 'Reaction-diffusion'],
  ['sort', 'Sorting'],
  ['matmul', 'Tiled matmul'],
  ['network', 'Neural network'],
  ['splats', 'Gaussian splats'],
  ['smoke', 'Steering smoke'],
]);

export interface Program {
  readonly origin: 'example' | 'draft' | 'link';
  readonly fragment: string;
  readonly title: string;
  readonly code: string;
  readonly draft?: Draft;
}

function ofDraft(draft: Draft): Program {
  return {
    origin: 'draft',
    fragment: `draft=${draft.id}`,
    title: draft.title,
    code: draft.code,
    draft,
  };
}

function ofExample(name: string): Program {
  const title = EXAMPLES.get(name);
  if (!title) throw new Error('There is no such example. Choose one from the list.');
  return { origin: 'example', fragment: `example=${name}`, title, code: PROGRAMS[name] as string };
}

function usual(): Program {
  const [newest] = listDrafts();
  return newest ? ofDraft(newest) : ofExample('mandelbrot');
}

async function programAt(fragment: string): Promise<Program> {
  const [kind, name = ''] = fragment.split('=');
  if (kind === '') return usual();
  if (kind === 'example') return ofExample(name);
  if (kind !== 'draft')
    return {
      origin: 'link',
      fragment,
      title: 'Shared program',
      code: await fromFragment(fragment),
    };
  const draft = readDraft(name);
  if (!draft)
    throw new Error('That draft is not in this browser. To pass a program on, use Share.');
  return ofDraft(draft);
}

export class Shelf {
  current = usual();
  readonly #list = byId<HTMLSelectElement>('programs');
  readonly #onOpen: (program: Program) => void;
  #isUnsaved = false;

  constructor(onOpen: (program: Program) => void) {
    this.#onOpen = onOpen;
    this.#list.onchange = () => {
      location.hash = this.#list.value;
    };
    byId('delete').onclick = () => {
      if (!this.current.draft || !confirm('Delete this draft for good?')) return;
      deleteDraft(this.current.draft);
      location.hash = usual().fragment;
    };
    addEventListener('hashchange', () => this.open());
    addEventListener('storage', () => this.#show());
    addEventListener('beforeunload', (event) => this.#isUnsaved && event.preventDefault());
  }

  async open(): Promise<void> {
    if (this.#isUnsaved && !confirm('Your changes could not be saved. Leave them?')) {
      this.#settle(this.current);
      return;
    }
    this.#isUnsaved = false;
    dismiss('address');
    const { hash } = location;
    const program = await programAt(hash.slice(1)).catch((error: Error) => {
      notify('address', error.message);
      return usual();
    });
    if (hash !== location.hash) return;
    this.#settle(program);
    this.#onOpen(program);
  }

  /** The first edit of an example or a link starts a new draft. */
  save(code: string): void {
    const { title, draft } = this.current;
    this.current = { ...this.current, code };
    try {
      this.#settle(ofDraft(saveDraft(title, code, draft)));
      this.#isUnsaved = false;
      dismiss('storage');
    } catch {
      if (!this.#isUnsaved)
        notify(
          'storage',
          'Your changes are not being saved, since storage is full or blocked. Delete a draft, or keep a Share link.',
        );
      this.#isUnsaved = true;
    }
  }

  #settle(program: Program): void {
    this.current = program;
    if (location.hash !== `#${program.fragment}`)
      history.replaceState(null, '', `#${program.fragment}`);
    this.#show();
  }

  #show(): void {
    const { origin, fragment, title } = this.current;
    const group = (label: string, options: HTMLOptionElement[]) =>
      options.length > 0 ? [html('optgroup', { label }, ...options)] : [];
    const when = (time: number) =>
      new Date(time).toLocaleString([], { dateStyle: 'short', timeStyle: 'short' });
    this.#list.replaceChildren(
      ...group('From a link', origin === 'link' ? [new Option(title, fragment)] : []),
      ...group(
        'Examples',
        Array.from(EXAMPLES, ([name, label]) => new Option(label, `example=${name}`)),
      ),
      ...group(
        'Your drafts',
        listDrafts().map(
          (draft) => new Option(`${draft.title}, edited ${when(draft.saved)}`, `draft=${draft.id}`),
        ),
      ),
    );
    this.#list.value = fragment;
    byId('delete').hidden = origin !== 'draft';
  }
}
