import { GridloomError, INPUT_TAG } from './error.js';

/** @internal What a recorded function gets for a number among its inputs. */
export class NumberInput {
  readonly name: string;
  /** As it was recorded. */
  readonly value: number;

  constructor(name: string, value: number) {
    this.name = name;
    this.value = value;
  }

  get [Symbol.toStringTag](): string {
    return INPUT_TAG;
  }

  [Symbol.toPrimitive](): never {
    throw new GridloomError(
      'argument',
      `'${this.name}' is an input of the recording, so it has no value until a replay. Pass it on as it is, and do the arithmetic in a kernel or in map. Or make the result another input.`,
    );
  }
}
