interface Sized {
  area(): number;
}

export enum Sides {
  Triangle = 3,
  Square,
}

const UNIT: number = 2;

export function perimeter(side: number): number;
export function perimeter<T extends number>(side: T, sides: Sides = Sides.Square): number {
  type Length = typeof UNIT;
  return ((side as Length) * sides * UNIT) satisfies number;
}

export namespace Units {
  export const of = (v: number): number => v * UNIT;
}

abstract class Shape implements Sized {
  constructor(protected readonly side: number) {}
  abstract area(): number;
  get doubled(): number {
    return UNIT * this.area();
  }
}

export class Square extends Shape {
  static unit = (): Square => new Square(UNIT);
  area(): number {
    return this.side * this.side + Sides.Triangle;
  }
}
