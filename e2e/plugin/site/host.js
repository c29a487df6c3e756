// What JavaScript can tell of functions that kernels use. The plugin must change none of it.
import { f32, kernel, output } from 'gridloom';
import { onlyOnTheHost } from './maths/index.js';
import { early } from './maths/odd.js';

const beforeItsDeclaration = hoisted(1);

function hoisted(v) {
  return v + 1;
}

const arrow = (a, b) => a + b;
let assigned = null;
assigned ??= () => 1;
const [defaulted = () => 2] = [];
const key = 'computed';
const base = { inherited: () => 3 };
const object = {
  __proto__: base,
  property: () => 4,
  [key]: () => 5,
  method() {
    return [this === object, super.inherited()];
  },
  get both() {
    return 6;
  },
  set both(_) {},
};
const Anonymous = class {
  static field = () => 7;
  #hidden = 8;
  read() {
    return this.#hidden;
  }
};
const frozen = Object.freeze(() => deadZone);
const functions = { hoisted, arrow, assigned, defaulted, Anonymous, frozen };

export const unused = kernel({ y: output(f32), functions, object }, () => {});

let tooEarly;
try {
  frozen();
} catch (error) {
  tooEarly = error.name;
}
const deadZone = 9;

export function hostFacts() {
  const all = [
    ...Object.values(functions),
    object.property,
    object.computed,
    object.method,
    Anonymous.field,
  ];
  return {
    values: [
      beforeItsDeclaration,
      early,
      object.method(),
      object.both,
      new Anonymous().read(),
      onlyOnTheHost(1),
    ],
    keys: [...all, object].map((it) => Reflect.ownKeys(it).map(String).sort()),
    lengths: all.map((it) => it.length),
    names: all.map((it) => it.name),
    tooEarly,
  };
}
