// Vectors of either dimension.

export type Point = readonly number[];

/** `a`, and `b` times a factor. */
export function add(a: Point, b: Point, factor = 1): number[] {
  return a.map((part, axis) => part + factor * (b[axis] ?? 0));
}

export function scaled(vector: Point, factor: number): number[] {
  return vector.map((part) => part * factor);
}

export function length(vector: Point): number {
  return Math.hypot(...vector);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

export const UP: Point = [0, 1];
