import { Resource } from "./engine.js";
import type { Axis, Vec, Vec2, VecLike } from "./types.js";

/** Some cells to place as a shape, such as a sprite's. A terrain's `createStamp`, `stampOfCells` and `copyStamp` make one. */
export class Stamp extends Resource {
  declare private readonly kind: "stamp";
}

/** How a stamp is placed. It is scaled, then flipped, then turned. */
export interface Placing {
  scale?: number;
  /** The axes along which it is mirrored. */
  flip?: readonly Axis[];
  /** Radians, counter-clockwise. */
  angle?: number;
  /** What it is turned about in 3D. The default is z. */
  axis?: Axis;
}

/** A shape covers the cells whose centers are inside it. `P` is the type of its points. */
export type ShapeOf<P> =
  | { type: "ball"; center: P; radius: number }
  | { type: "box"; min: P; max: P }
  | { type: "capsule"; from: P; to: P; radius: number }
  | { type: "polygon"; points: readonly VecLike<Vec2>[]; axis?: Axis; span?: [number, number] }
  | ({ type: "stamp"; stamp: Stamp; center: P } & Placing);

/** A shape for a terrain whose vectors are `V`. Write it as an object, or with `ball`, `box`, `capsule`, `polygon` or `stamp`. */
export type Shape<V extends Vec> = ShapeOf<VecLike<V>>;

type AnyPoint = VecLike<Vec>;

/** A disc or a sphere. */
export function ball<P extends AnyPoint>(center: P, radius: number): ShapeOf<P> {
  return { type: "ball", center, radius };
}

/** A box with its sides along the axes. */
export function box<P extends AnyPoint>(min: P, max: P): ShapeOf<P> {
  return { type: "box", min, max };
}

/** Everything within a radius of a line: a tunnel, or one stroke of a brush. */
export function capsule<P extends AnyPoint>(from: P, to: P, radius: number): ShapeOf<P> {
  return { type: "capsule", from, to, radius };
}

/** A polygon. In 3D it is extruded along `axis`, which is z by default, from one end of `span` to the other. */
export function polygon(
  points: readonly VecLike<Vec2>[],
  extrusion?: { span: [number, number]; axis?: Axis },
): ShapeOf<never> {
  return { type: "polygon", points, ...extrusion };
}

/** The cells of a stamp that are not air, with the middle of its box at `center`. */
export function stamp<P extends AnyPoint>(stamp: Stamp, center: P, placing?: Placing): ShapeOf<P> {
  return { type: "stamp", stamp, center, ...placing };
}
