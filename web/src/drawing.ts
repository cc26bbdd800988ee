// What a renderer is given.

import { Resource, call } from "./engine.js";
import type { Box, Color, Vec, Vec2, Vec3, VecLike } from "./types.js";

/** Cells as pixels, one each. `new ImageData(picture.data, picture.width)` puts it on a canvas. */
export interface Picture {
  /** The cells that it shows. */
  region: Box<Vec2>;
  width: number;
  height: number;
  /** Four bytes a pixel in sRGB, top row first. Alpha is not multiplied in. */
  data: Uint8ClampedArray<ArrayBuffer>;
}

/** Cells as polygons, whose points are from `origin`. A ring has an x and a y for each point. */
export interface Outline {
  origin: Vec2;
  /** An outer ring is counter-clockwise, and a hole clockwise. */
  polygons: { outer: Float32Array; holes: Float32Array[] }[];
}

/** Vertices, and counter-clockwise triangles of them. */
export interface Triangles {
  /** Three numbers a vertex. So has `normals`. */
  positions: Float32Array;
  normals: Float32Array;
  /** Four bytes a vertex: sRGB and opacity. */
  colors: Uint8Array;
  /** From 0 in a corner to 1 on a plain, for ambient occlusion. */
  openness: Float32Array;
  /** Four bytes a vertex: the color of lamps, and the share of the sky. It is empty with no light map. */
  light: Uint8Array;
  indices: Uint32Array;
}

/** Cells as triangles, by how they are drawn. Positions are from `origin`. A part with none is null. */
export interface Mesh {
  origin: Vec3;
  opaque: Triangles | null;
  glow: Triangles | null;
  water: Triangles | null;
  glass: Triangles | null;
}

/** Single cells to draw. */
export interface Dots {
  count: number;
  /** The center of each: two numbers in 2D, and three in 3D. */
  positions: Float64Array;
  /** Four bytes each: sRGB and opacity. */
  colors: Uint8Array;
}

/** Something that a terrain has made, and that works on that terrain. */
export abstract class Reader extends Resource {
  readonly #terrain: Resource;

  constructor(terrain: Resource, handle: number) {
    super(terrain, handle);
    this.#terrain = terrain;
  }

  protected ask<T>(method: string, ...args: unknown[]): T {
    return call(this.#terrain, method, [this, ...args]);
  }
}

/** The chunks that one renderer has to draw again. It stays right after a `restore`. */
export class ChunkWatcher<V extends Vec> extends Reader {
  /**
   * Takes up to `budget` chunks that have changed, those nearest to `focus` first. The first call has every chunk.
   * One that `isEmpty` has nothing left to draw, and is outside the budget.
   */
  take(focus: VecLike<V>, budget = Infinity): { chunk: V; region: Box<V>; isEmpty: boolean }[] {
    return this.ask("draw.takeChunks", focus, budget === Infinity ? null : budget);
  }
}

/** How the pieces differ from when a watcher last looked. */
export interface PieceChanges {
  /** The ids of those that are gone. */
  retired: number[];
  /** Those that are new or have other cells, and have to be painted or meshed. They are in `moved` too. */
  reshaped: number[];
  /** Those that have a new pose. */
  moved: Float64Array;
  /** For each of `moved`: x, y and an angle in 2D, or x, y, z and a quaternion in 3D. */
  poses: Float64Array;
}

/** One renderer's memory of the pieces. It stays right after a `restore`. */
export class PieceWatcher extends Reader {
  /** What has changed since the last call. */
  changes(): PieceChanges {
    return this.ask("draw.pieceChanges");
  }
}

/** How near to breaking each solid cell is, from 0 to 1. */
export class StressMap<V extends Vec> extends Reader {
  /** Catches up with a region, and says whether the map has changed. `gradually` does only a tick's worth, for each frame. */
  update(region: Box<VecLike<V>>, { gradually = false } = {}): boolean {
    return this.ask("draw.updateStress", region, gradually);
  }

  /** The stress in a cell. */
  at(cell: VecLike<V>): number {
    return this.ask("draw.stressAt", cell);
  }

  /** The cells with at least some stress, which should be above 0, colored from blue through green to red. */
  cellsAbove(least: number): Dots {
    return this.ask("draw.stressedCells", least);
  }
}

/** The light of the sky, of glowing cells and of lamps. */
export class LightMap<V extends Vec> extends Reader {
  /** Catches up with the terrain and the lamps, and returns the chunks whose light may have changed. */
  update(): V[] {
    return this.ask("light.update");
  }

  /** What to multiply red, green and blue by in a cell, at an hour of the day. */
  at(cell: VecLike<V>, hour = 12): Vec3 {
    return this.ask("light.at", cell, hour);
  }

  /** Adds a lamp, or moves the one with this id, from the next update on. */
  setLamp(id: number, cell: VecLike<V>, color: Color): void {
    this.ask("light.setLamp", id, cell, color);
  }

  /** Takes a lamp away. */
  removeLamp(id: number): void {
    this.ask("light.removeLamp", id);
  }
}
