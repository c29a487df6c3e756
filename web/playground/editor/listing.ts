// The tabs with what a kernel becomes, and the compiler's diagnostics.
import { StreamLanguage } from '@codemirror/language';
import { clike } from '@codemirror/legacy-modes/mode/clike';
import type { Diagnostic } from '@codemirror/lint';
import { EditorState, Text } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { wrap } from 'comlink';
import type { Features } from 'gridloom';
import type { Compiled, Target } from 'gridloom/tools';
import { byId } from '../dom.js';
import { type KernelCall, outlineOf } from '../outline.js';
import type { Compiler, Refusal } from './compiler.worker.js';
import { light, look } from './look.js';

const words = (list: string) => Object.fromEntries(list.split(' ').map((word) => [word, true]));

/** One colouring serves all five targets. */
const language = StreamLanguage.define(
  clike({
    name: 'shader',
    keywords: words(
      'fn let var const struct if else for loop while switch case default break continue continuing return enable alias kernel device constant threadgroup static inline extern using namespace template __global__ __device__ __shared__ __restrict__',
    ),
    types: words(
      'f16 f32 i32 u32 i64 u64 bool vec2 vec3 vec4 array atomic ptr void int uint unsigned float half long uint3 float2 float3 float4',
    ),
    atoms: words('true false'),
  }),
);

/** What the list offers: a kernel, or its backward kernel. */
interface Choice extends KernelCall {
  readonly backward?: boolean;
}

function choicesOf(call: KernelCall): Choice[] {
  const backward = { ...call, name: `${call.name} (backward)`, backward: true };
  return call.isDifferentiated ? [call, backward] : [call];
}

function diagnosticOf(
  doc: Text,
  call: KernelCall,
  { message, line, column = 1, isMistake }: Refusal,
): Diagnostic {
  const place = line && line <= doc.lines ? doc.line(line) : undefined;
  // Columns count code points, and the editor counts UTF-16 units.
  const before = [...call.file.slice(place?.from, place?.to)].slice(0, column - 1).join('');
  const from = place ? place.from + before.length : call.from;
  const length = /^(?:[\p{L}\p{N}_$]+|.)/u.exec(doc.sliceString(from, from + 80))?.[0].length ?? 0;
  // The editor shows the place, so the message need not.
  const [cause = ''] = message.replace(/^.*?line \d+, column \d+: /i, '').split('\n\n');
  return {
    from,
    to: from + length,
    severity: isMistake ? 'error' : 'hint',
    source: 'Gridloom',
    message: cause,
  };
}

export class Listing {
  readonly #compiler = wrap<Compiler>(new Worker('compiler.worker.js'));
  readonly #view: EditorView;
  readonly #chooser = byId<HTMLSelectElement>('kernels');
  readonly #tabs = [...byId('targets').querySelectorAll('button')];
  readonly #features: () => Partial<Features>;
  #target: Target = 'wgsl';
  #doc = Text.empty;
  #choices: readonly Choice[] = [];
  #sources: Compiled['lines'] = [];
  #topic = '';
  #pointed = 0;
  #turn = 0;

  constructor(features: () => Partial<Features>, lightSource: (lines: number[]) => void) {
    this.#features = features;
    const onPoint = (line: number) => {
      const source = this.#sources[line - 1]?.line ?? 0;
      lightSource([source]);
      light(this.#view, this.#linesFrom(source));
    };
    this.#view = new EditorView({
      parent: byId('listing'),
      extensions: [
        lineNumbers(),
        language,
        EditorState.readOnly.of(true),
        look('Generated code', onPoint),
      ],
    });
    this.#chooser.onchange = () => this.#show();
    for (const [i, tab] of this.#tabs.entries()) {
      tab.onclick = () => this.#choose(tab);
      tab.onkeydown = ({ key }) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
        if (step) this.#choose(this.#tabs.at((i + step) % this.#tabs.length) as HTMLButtonElement);
      };
    }
  }

  /** Compiles each kernel of a text, and shows the chosen one. */
  async update(doc: Text): Promise<Diagnostic[]> {
    const { kernels } = outlineOf(doc.toString());
    const choices = kernels.flatMap(choicesOf);
    const chosen = choices.findIndex(({ name }) => name === this.#chooser.value);
    [this.#doc, this.#choices] = [doc, choices];
    this.#chooser.replaceChildren(...choices.map(({ name }) => new Option(name)));
    this.#chooser.selectedIndex = Math.max(chosen, 0);
    this.#chooser.hidden = kernels.length === 0;
    this.#show();
    const results = await Promise.all(kernels.map((call) => this.#compile(call, 'wgsl')));
    return results.flatMap((result, i) =>
      'code' in result ? [] : diagnosticOf(doc, kernels[i] as KernelCall, result),
    );
  }

  /** Lights up what a line of the program became, and turns to its kernel. */
  point(line: number): void {
    this.#pointed = line;
    const { from, to } =
      line >= 1 && line <= this.#doc.lines ? this.#doc.line(line) : { from: -1, to: -1 };
    const hasLine = (call?: KernelCall) => !!call && call.from <= to && from <= call.to;
    const index = this.#choices.findIndex(hasLine);
    if (index < 0 || hasLine(this.#choices[this.#chooser.selectedIndex])) this.#light();
    else {
      this.#chooser.selectedIndex = index;
      this.#show();
    }
  }

  #choose(chosen: HTMLButtonElement): void {
    for (const tab of this.#tabs)
      Object.assign(tab, {
        ariaSelected: String(tab === chosen),
        tabIndex: tab === chosen ? 0 : -1,
      });
    chosen.focus();
    this.#target = chosen.value as Target;
    this.#show();
  }

  #compile({ file, axes, backward }: Choice, target: Target): Promise<Compiled | Refusal> {
    // As a launch of ordinary size gets it.
    return this.#compiler.compile(file, {
      target,
      axes,
      backward,
      upTo: 2 ** 15,
      features: this.#features(),
    });
  }

  async #show(): Promise<void> {
    const turn = ++this.#turn;
    const call = this.#choices[this.#chooser.selectedIndex];
    const result = call
      ? await this.#compile(call, this.#target)
      : { message: 'Write a kernel(…), and its code appears here.' };
    if (turn !== this.#turn) return;
    const { code, lines } = 'code' in result ? result : { code: '', lines: [] };
    this.#sources = lines;
    Object.assign(byId('refusal'), {
      textContent: 'code' in result ? '' : result.message,
      hidden: 'code' in result,
    });
    const { state, scrollDOM } = this.#view;
    const { scrollTop } = scrollDOM;
    this.#view.dispatch({ changes: { from: 0, to: state.doc.length, insert: code } });
    // An edit keeps the place. Other code opens where its body begins.
    const topic = `${call?.name} ${this.#target}`;
    if (topic === this.#topic) scrollDOM.scrollTop = scrollTop;
    else this.#scrollTo(lines.findIndex(Boolean) + 1 || 1);
    this.#topic = topic;
    this.#light();
  }

  #linesFrom(source: number): number[] {
    return this.#sources.flatMap((place, i) => (place?.line === source ? [i + 1] : []));
  }

  #light(): void {
    const lines = this.#linesFrom(this.#pointed);
    light(this.#view, lines);
    if (lines[0]) this.#scrollTo(lines[0]);
  }

  /** Only the listing scrolls, and never the page around it. */
  #scrollTo(line: number): void {
    const view = this.#view;
    const { top } = view.lineBlockAt(view.state.doc.line(line).from);
    const { scrollTop, clientHeight } = view.scrollDOM;
    if (top < scrollTop || top > scrollTop + 0.75 * clientHeight)
      view.scrollDOM.scrollTop = top - clientHeight / 4;
  }
}
