// The numbers among the inputs of one recording.
import { GridloomError } from '../base/error.js';
import { NumberInput } from '../base/input.js';
import type { DataType } from '../base/types.js';
import type { Engine } from '../engine/engine.js';
import type { InputUse } from '../engine/values.js';

/** @internal One of the graph's values, which a replay can replace. */
export interface Replaceable {
  readonly place: number;
  readonly type: DataType;
}

/** @internal */
export class NumberInputs {
  readonly #engine: Engine;
  /** An input is one value for each type that it is used as. */
  readonly values = new Map<NumberInput, Replaceable[]>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  add(name: string, value: number): NumberInput {
    const input = new NumberInput(name, value);
    this.values.set(input, []);
    return input;
  }

  /** The variable of the first number of this use, which must be in the engine's numbers. */
  variableOf({ input, type, first }: Omit<InputUse, 'end'>): number {
    const { wasm } = this.#engine;
    const values = this.values.get(input);
    if (!values)
      throw new GridloomError(
        'argument',
        `'${input.name}' is an input of another recording. Use it only in that one's function.`,
      );
    let value = values.find((it) => it.type.code === type.code);
    if (!value) {
      value = { type, place: wasm.addNumberInput(input.name, type.code, first) };
      values.push(value);
    }
    return wasm.variableOf(value.place);
  }

  /** `if (input)` cannot be intercepted. An input that reached no call is the sign of it. */
  checkAllUsed(): void {
    for (const [{ name }, values] of this.values)
      if (values.length === 0)
        throw new GridloomError(
          'argument',
          `gpu.record: no call was given the input '${name}', so a replay would ignore it. A condition in the recorded function cannot see its value: test it in a kernel or in map, or make one recording for each case. If it is not needed, leave it out.`,
        );
  }

  /** Tells the engine which of its numbers are inputs. */
  mark(uses: readonly InputUse[]): void {
    const firsts = uses.map((use) => this.variableOf(use));
    const variables: Uint32Array = this.#engine.wasm.viewVariables();
    variables.fill(0);
    for (const [i, { first, end }] of uses.entries())
      for (let k = first; k < end; k++) variables[k] = (firsts[i] as number) + k - first;
  }
}
