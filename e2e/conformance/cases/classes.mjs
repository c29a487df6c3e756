// Classes and constructor functions, written in a kernel or captured by it.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { fn } from 'gridloom';
import { atRunTime, checking, rightOrRefused } from '../checks.mjs';

/** As a package would write it, with members that no kernel could run. */
class Point {
  static ORIGIN = new Point(0, 0);
  static of(v) {
    return new this(v, v);
  }
  constructor(x = 0, y = 0) {
    this.x = x;
    this.y = y;
  }
  get sum() {
    return this.x + this.y;
  }
  set both(v) {
    this.x = this.y = v;
  }
  add({ x, y }) {
    this.x += x;
    this.y += y;
    return this;
  }
  clone() {
    return new this.constructor(this.x, this.y);
  }
  plus(other) {
    return new Point(this.x + other.x, this.y + other.y);
  }
  async save() {
    await fetch(`/points/${JSON.stringify(this).replace(/[{}]/g, '')}`);
  }
  *[Symbol.iterator]() {
    yield* [this.y, this.x];
  }
}

class Weighted extends Point {
  weight = 2;
  get sum() {
    return this.weight * super.sum;
  }
}

function Counter(start) {
  this.count = start;
}
Counter.prototype.step = 3;
Counter.prototype.next = function () {
  return (this.count += this.step);
};

const corner = new Weighted(3, 4);
const toolbox = {
  gain: 3,
  mode: 'loud',
  nothing: null,
  abs: Math.abs,
  cache: new Map(),
  made: new Date(0),
  apply(v) {
    return this.mode === 'loud' ? this.gain * this.abs(v) : this.cache.get(v);
  },
  log: console.log.bind(console),
};
toolbox.self = toolbox;

class Secret {
  #value = 5;
  get value() {
    return this.#value;
  }
}
const secret = new Secret();
const scaled = ((k, v) => k * v).bind(null, 3);

export default {
  'written in the kernel': checking([
    (a, b) => {
      class Sum {
        static ZERO = 0;
        static of(...items) {
          const sum = new Sum();
          for (const item of items) sum.add(item);
          return sum;
        }
        total = Sum.ZERO;
        count = this.total;
        add(v) {
          this.total += v;
          this.count++;
          return this;
        }
        get twice() {
          return 2 * this.total;
        }
      }
      const sum = Sum.of(a, b).add(1);
      for (let i = 0; i < a; i++) if (i !== b) sum.add(i);
      return [sum.twice, sum.count, sum instanceof Sum, 'add' in sum, Object.keys(sum).length];
    },
    // A subclass's fields are set after the constructor of its base.
    (a, b) => {
      class Shape {
        sides = 1;
        constructor(size) {
          this.size = size;
          this.early = this.area();
        }
        area() {
          return 0;
        }
        static unit() {
          return new this(1);
        }
      }
      class Square extends Shape {
        sides = 4;
        area() {
          return super.area() + this.sides * this.size;
        }
      }
      class Tall extends Square {
        constructor(size, height = b) {
          super(size + 1);
          this.height = height;
        }
        area() {
          return super.area() * (this.height ?? 10);
        }
      }
      const shapes = [new Shape(a), new Square(a), new Tall(a), Tall.unit()];
      return shapes.flatMap((it) => [
        it.early,
        it.area(),
        it instanceof Square,
        it instanceof Tall,
      ]);
    },
    (a, b) => {
      class Complex {
        constructor(re, im) {
          Object.assign(this, { re, im });
        }
        times({ re, im }) {
          return new Complex(this.re * re - this.im * im, this.re * im + this.im * re);
        }
      }
      let z = new Complex(1, 0);
      for (let i = 0; i < a; i++) z = z.times(i & 1 ? new Complex(1, b) : new Complex(0, 1));
      const maybe = b > 0 ? z : null;
      return [z.re, z.im, maybe?.times(z).re ?? -1, maybe instanceof Complex];
    },
    (a, b) => {
      function Range(low, high) {
        this.low = low;
        this.high = high;
      }
      Range.prototype.width = function () {
        return this.high - this.low;
      };
      return [new Range(b, a).width(), new Range(0, 0) instanceof Range];
    },
    // An arrow keeps the `this` around it.
    (a, b) => {
      const scale = {
        k: a,
        all(list) {
          return list.map((v) => v * this.k);
        },
        get next() {
          return ++this.k;
        },
      };
      const other = { k: b, all: scale.all };
      return [...scale.all([1, 2]), ...other.all([3]), scale.next, scale.next, scale.k];
    },
  ]),
  captured: checking([
    fn(
      (a, b) => {
        const p = new Point(a).add({ x: 1, y: b });
        const q = p.clone().add(p);
        p.both = 7;
        return [p.sum, q.x, q.y, Point.of(a).sum, Point.ORIGIN.plus(q).x, q instanceof Point];
      },
      () => [Point],
    ),
    fn(
      (a, b) => {
        const p = Weighted.of(a).add(corner);
        for (let i = 0; i < a; i++) p.add(new Point(i, b));
        return [p.sum, p.clone().sum, p.plus(p).sum, corner.sum, corner instanceof Point];
      },
      () => [Point, Weighted, corner],
    ),
    fn(
      (a) => {
        const [one, other] = [new Counter(a), new Counter(0)];
        other.step = 1;
        return [one.next(), one.next(), other.next(), Object.keys(one).length];
      },
      () => [Counter],
    ),
    fn(
      (a, b) => [
        toolbox.apply(b),
        toolbox.self.self.gain,
        toolbox.nothing ?? a,
        toolbox.other ?? 1,
      ],
      () => [toolbox],
    ),
  ]),
  'a captured object is read-only': [
    fn(
      (a) => [corner.add({ x: a, y: 0 }).x],
      () => [corner],
    ),
  ].map((check) => atRunTime([check], { refused: 'read-only', reference() {} })),
  'odd corners': rightOrRefused([
    fn(
      (a, b) => [...new Point(a, b)],
      () => [Point],
    ),
    fn(
      (a, b) => [(a > 1 ? new Point(a, b) : new Weighted(a, b)).sum],
      () => [Point, Weighted],
    ),
    fn(
      (a, b) => [(a > 1 ? new Point(a, b) : { x: a, y: b }).sum ?? -1],
      () => [Point],
    ),
    fn(
      (a, b) => [{ ...new Point(a, b) }.sum ?? -1],
      () => [Point],
    ),
    fn(
      (a) => [secret.value + a],
      () => [secret],
    ),
    fn(
      (a) => [new Secret().value + a, Object.keys(new Secret()).length],
      () => [Secret],
    ),
    fn(
      (a) => [scaled(a)],
      () => [scaled],
    ),
    fn(
      () => [toolbox.cache.size ?? -1, toolbox.made ? 1 : 0, typeof toolbox.cache === 'object'],
      () => [toolbox],
    ),
    fn(
      () => {
        let count = 0;
        for (const _ in new Counter(0)) count++;
        return [count];
      },
      () => [Counter],
    ),
    (a, b) => {
      class P {
        f() {
          return 1;
        }
      }
      class Q {
        f() {
          return 2;
        }
      }
      let item = new P();
      for (let i = 0; i < a; i++) item = new Q();
      return [item.f(), [new P(), new Q()][b & 1].f()];
    },
    (a) => {
      class Base {
        #v = a;
        own = () => this.#v;
      }
      class Derived extends Base {
        #v = 2;
      }
      return [new Derived().own()];
    },
    (a) => {
      class Other {
        constructor() {
          this.v = 1;
          return { v: a };
        }
      }
      return [new Other().v, new Other() instanceof Other];
    },
    (a) => {
      class Counted {
        static count = 0;
        id = Counted.count++;
      }
      for (let i = 0; i < a; i++) new Counted();
      return [new Counted().id];
    },
    (a) => {
      const make = (k) =>
        class {
          f() {
            return k;
          }
        };
      const [P, Q] = [make(a), make(7)];
      return [new P().f(), new Q().f(), new P() instanceof Q];
    },
    (a) => {
      function f(v) {
        return this.k + v;
      }
      return [f.call({ k: a }, 1), f.apply({ k: 2 }, [a]), f.bind({ k: 3 })(a)];
    },
    (a) => {
      const source = {
        n: a,
        get next() {
          return ++this.n;
        },
      };
      const copy = { ...source };
      return [copy.next, copy.next, source.n];
    },
    (a) => {
      const p = {
        f() {
          return this === undefined ? 1 : a;
        },
      };
      const { f } = p;
      return [f(), (0, p.f)(), p['f'](), p?.f(), p.f?.()];
    },
  ]),
};
