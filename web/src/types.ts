// The plain values that go in and come out.

/** A point, a direction or a cell in 2D. y is up. */
export type Vec2 = [x: number, y: number];
/** A point, a direction or a cell in 3D. y is up, and z is toward the viewer. */
export type Vec3 = [x: number, y: number, z: number];
/** A vector of either dimension. */
export type Vec = Vec2 | Vec3;
/** A vector as a call takes it: an array, or an object such as a `THREE.Vector3`. */
export type VecLike<V extends Vec> =
  readonly number[] | (V extends Vec3 ? { x: number; y: number; z: number } : { x: number; y: number });

/** A box from `min` up to, but not including, `max`. */
export interface Box<V> {
  min: V;
  max: V;
}

/** `"#rrggbb"` or `"#rgb"`, in sRGB. */
export type Color = string;
/** One of the axes. */
export type Axis = "x" | "y" | "z";
/** A side of a bounded terrain. */
export type Side = "left" | "right" | "bottom" | "top" | "back" | "front";
/** What a cell stands for: a pixel of a side view, a voxel of 10 cm, or a block of a metre. */
export type Preset = "pixels" | "voxels" | "blocks";
/** How a material moves. */
export type Phase = "solid" | "powder" | "liquid" | "gas";

/** The name of a standard material, or of one that the game has defined. */
export type Material =
  | "air"
  | "bedrock"
  | "stone"
  | "dirt"
  | "grass"
  | "wood"
  | "leaves"
  | "brick"
  | "glass"
  | "steel"
  | "ice"
  | "torch"
  | "sand"
  | "ash"
  | "gunpowder"
  | "water"
  | "oil"
  | "lava"
  | "acid"
  | "steam"
  | "smoke"
  | "fire"
  | (string & {});

/** A choice of materials: a list of names, or whole phases with additions and exceptions. `except` alone starts from all. */
export type MaterialFilter =
  readonly Material[] | { phases?: readonly Phase[]; materials?: readonly Material[]; except?: readonly Material[] };

/** Cells by material. A material with none is left out. */
export type Tally = Partial<Record<Material, number>>;

/** Four bytes a pixel, top row first. An `ImageData` is one. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8ClampedArray | Uint8Array;
}

/** Pixels, or anything that a canvas can draw: an image that has loaded, another canvas, or an `ImageBitmap`. */
export type ImageSource = Pixels | HTMLImageElement | HTMLCanvasElement | OffscreenCanvas | ImageBitmap;

/** What a map's colors are made of. */
export interface MapOptions {
  /** What every other cell is made of. The default is stone. */
  material?: Material;
  /** Materials for some colors: `{ "#0000ff": "water" }`. */
  colors?: Record<Color, Material>;
  /** Materials for some indices of a .vox's palette. */
  palette?: Record<number, Material>;
  /** The color of an image's air, or `"none"` if it is all solid. By default, what is transparent is air. */
  background?: Color;
  /** How far a channel may be from a color that is named, up to 255, for an antialiased or lossy image. */
  tolerance?: number;
  /** With `false`, cells look like their materials. */
  keepColors?: boolean;
}

/** An infinite world of islands. */
export interface WorldOptions {
  /** A whole number. The default is 0. */
  seed?: number;
  /** The cells along the side of a block, from 1 to 16. About 4 suits pixels. The default is 1. */
  scale?: number;
  /** `"sine"` gives plain hills, with no sea, trees or caves. */
  relief?: "varied" | "sine";
}

/** What an edit did. */
export interface Edited {
  removed: Tally;
  added: Tally;
}

/** Which of the cells under a shape an edit may change. By default it is air and all that is destructible. */
export interface BrushOptions {
  /** Harder materials are left alone. 100 breaks every standard one but bedrock. */
  power?: number;
  /** Only these materials change. `["air"]` makes a deposit replace nothing. */
  only?: MaterialFilter;
  /** Leaves every piece alone. */
  terrainOnly?: boolean;
}

/** A blast that carves a ball, scorches its rim, throws dust and pushes pieces. */
export interface Explosion<V extends Vec> {
  center: VecLike<V>;
  radius: number;
  /** The greatest hardness that it removes. The default is 100. */
  power?: number;
  /** How far past the radius cells are darkened. The default is a fifth of the radius. */
  scorch?: number;
  /** The share of the solid cells that are thrown as dust. The default is a quarter. */
  dust?: number;
  /** The speed that it gives to dust and small pieces. The default is ten radii a second. */
  speed?: number;
  /** Whether what it cannot break shields what is behind. The default is true. */
  shielding?: boolean;
}

/** A hammer or a bullet. It meets the nearest solid cell within two cells of its point. */
export interface Blow<V extends Vec> {
  point: VecLike<V>;
  velocity: VecLike<V>;
  /** A cell of water has a mass of 1. */
  mass: number;
  /** Half the width of what strikes. The default is 0. */
  radius?: number;
  /** Whether a piece that is struck is pushed too. The default is true. */
  pushes?: boolean;
}

/** What a query can find. */
export interface QueryOptions {
  /** The default is every solid. */
  only?: MaterialFilter;
  /** Pieces at rest always count. With this, so do those that move. */
  movingPieces?: boolean;
  /** Whether a cell that is not loaded counts. */
  unloaded?: boolean;
}

/** Where a ray, or a moving box or ball, first meets a cell. */
export interface Hit<V> {
  /** In the terrain's grid, or else in that of `piece`. */
  cell: V;
  point: V;
  /** The unit vector out of the cell. It is zero if the cast started inside. */
  normal: V;
  material: Material;
  distance: number;
  /** The id of the piece that was met, or null for the terrain. */
  piece: number | null;
  loaded: boolean;
}

/** What one cell holds. */
export interface Cell {
  material: Material;
  /** Its own color, if it has one. */
  color: Color | null;
  /** The game's own number, or 0. */
  tag: number;
  /** How much of it has been dug away, from 0 to 1. */
  damage: number;
}

/** A loose piece, as it was when it was asked for. */
export interface Piece<V> {
  id: number;
  /** Of its center. */
  position: V;
  /** Radians, counter-clockwise about `axis`, which is z in 2D. */
  angle: number;
  axis: Vec3;
  velocity: V;
  /** Radians a second about each axis. */
  spin: Vec3;
  mass: number;
  bounds: Box<V>;
  cells: Tally;
  isAsleep: boolean;
  isDriven: boolean;
}

/** A part of a driven piece's path: a move, a counter-clockwise turn, or a pause. */
export type Leg<V extends Vec> = { seconds: number } & (
  { by?: VecLike<V> } | { hinge: VecLike<V>; angle: number; axis?: Vec3 }
);

/** Where all cells came from, and who has them. */
export type Ledger = Record<
  "start" | "added" | "removed" | "loaded" | "unloaded" | "terrain" | "pieces" | "particles",
  Tally
> & {
  isBalanced: boolean;
};
