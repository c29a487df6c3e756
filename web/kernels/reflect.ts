// What a kernel can see of the page's own values: their members, prototypes and methods.
import { GpuArray } from '../arrays/array.js';
import { NumberInput } from '../base/input.js';
import { DataType, Entry } from '../base/types.js';
import { closureOf, type Helper } from './closure.js';

/** @internal A method, whose text the engine finds in that of its class under a key such as `static get size`. */
export class Method {
  readonly owner: Helper;
  readonly key: string;

  constructor(owner: Helper, key: string) {
    this.owner = owner;
    this.key = key;
  }
}

/** @internal */
export class Accessor {
  readonly get: unknown;
  readonly set: unknown;

  constructor(get: unknown, set: unknown) {
    this.get = get;
    this.set = set;
  }
}

/** Stands for the properties of a function, or for those of an object that are not enumerable. */
class Hidden {
  readonly owner: object;

  constructor(owner: object) {
    this.owner = owner;
  }
}

const texts = new WeakMap<object, string>();
const hidden = new WeakMap<object, Hidden>();

/** @internal */
export function textOf(f: Helper): string {
  if (!texts.has(f)) texts.set(f, String(f));
  return texts.get(f) as string;
}

/** @internal */
export function propertiesOf(owner: object): object {
  if (!hidden.has(owner)) hidden.set(owner, new Hidden(owner));
  return hidden.get(owner) as Hidden;
}

/** @internal */
export function classNameOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** @internal */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

/** @internal Whether it is an object with no state but its properties, unlike a Map or a Date. */
export function isFollowed(value: unknown): value is object {
  return (
    ['Object', 'Module'].includes(classNameOf(value)) &&
    ![DataType, Entry, GpuArray, NumberInput].some((own) => value instanceof own)
  );
}

/** @internal How a kernel spells a value that JavaScript itself has, such as null, Math or Math.sin. */
export function nativeName(value: unknown): string | undefined {
  if (value == null) return String(value);
  if (value === Math || value === console) return value === Math ? 'Math' : 'console';
  if (
    typeof value !== 'function' ||
    !/\[native code]\s*}$/.test(textOf(value as Helper).slice(-30))
  )
    return;
  for (const [prefix, owner] of Object.entries({
    '': globalThis,
    'Math.': Math,
    'Number.': Number,
    'Array.': Array,
    'Object.': Object,
  }))
    if (Reflect.get(owner, value.name) === value) return prefix + value.name;
  return undefined;
}

const OF_EVERY_FUNCTION = ['length', 'name', 'arguments', 'caller', 'toString'];

/** @internal Whether it is a class, may be one as ES5 spells them, or has been given properties. */
export function hasMembers(f: Helper): boolean {
  return (
    Object.keys(f).some((key) => key !== 'toString') ||
    (!!f.prototype && (/^class\b|\bthis\b/.test(textOf(f)) || Object.keys(f.prototype).length > 0))
  );
}

const methods = new WeakMap<object, Method>();

/** If the function is written in the class under that key, and has no list of its own. */
function methodOf(type: Helper, f: unknown, key: string): Method | undefined {
  if (typeof f !== 'function') return undefined;
  const known = methods.get(f);
  if (known?.owner === type && known.key === key) return known;
  const [whole, text] = [textOf(type), textOf(f as Helper)];
  const name = text
    .replace(/['"]/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^async |^\* ?| ?\(.*/g, '');
  if (
    closureOf(f) ||
    name !== key.replace(/^static /, '') ||
    !whole.startsWith('class') ||
    !whole.includes(text)
  )
    return undefined;
  methods.set(f, new Method(type, key));
  return methods.get(f);
}

/** @internal An object's own members, and what it inherits the rest from. */
export function membersOf(
  value: object,
): [entries: [string, unknown][], inherited?: object | undefined] {
  const owner = value instanceof Hidden ? value.owner : value;
  const isStatic = typeof owner === 'function';
  const parent = value instanceof Accessor ? null : Object.getPrototypeOf(owner);
  const type: unknown = isStatic ? owner : Object.hasOwn(owner, 'constructor') && owner.constructor;
  const isPrototype = typeof type === 'function' && (isStatic || type.prototype === owner);
  const asMethod = (f: unknown, key: string) =>
    (isPrototype && f !== type && methodOf(type as Helper, f, isStatic ? `static ${key}` : key)) ||
    f;

  const entries: [string, unknown][] = [];
  let hidesMore = false;
  for (const key of Object.getOwnPropertyNames(owner)) {
    const { value: item, get, set, enumerable } = describe(owner, key, !isPrototype);
    if (isStatic && OF_EVERY_FUNCTION.includes(key) && !get) continue;
    if (!isPrototype && !enumerable !== (owner !== value)) hidesMore ||= !enumerable;
    else if (!get && !set) entries.push([key, enumerable ? item : asMethod(item, key)]);
    else
      entries.push([key, new Accessor(asMethod(get, `get ${key}`), asMethod(set, `set ${key}`))]);
  }
  if (hidesMore) return [entries, propertiesOf(owner)];
  if (!parent || parent === Object.prototype || parent === Function.prototype) return [entries];
  return [entries, isStatic ? propertiesOf(parent) : parent];
}

/** @internal A shallow copy, with the same prototype. */
export function copyOf(owner: object): object {
  const copy = Object.create(Object.getPrototypeOf(owner));
  for (const key of Object.getOwnPropertyNames(owner))
    Object.defineProperty(copy, key, { ...describe(owner, key, true), configurable: true });
  return copy;
}

// An assignment, or a call of anything but Math's pure functions.
const MAY_VARY = /\+\+|--|[^=!<>]=[^=>]|random|\w(?<!Math\.\w*|catch)\(/;

/** An object's own getter is read here, as that is how bundlers spell exports, unless its value may vary. */
function describe(owner: object, key: string, readsGetter: boolean): PropertyDescriptor {
  try {
    const found = Object.getOwnPropertyDescriptor(owner, key) as PropertyDescriptor;
    return found.get && readsGetter && !MAY_VARY.test(textOf(found.get).replace(/^.*?\(/s, ''))
      ? { value: Reflect.get(owner, key), enumerable: !!found.enumerable }
      : found;
  } catch {
    return { value: Symbol(), enumerable: true }; // Which is a mistake only if it is used.
  }
}
