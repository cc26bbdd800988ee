// The two kinds of terrain: how each is made, and how it is drawn.

import type { Dots, LightMap, Mesh, Outline, Picture } from "./drawing.js";
import { ENGINES, type Engine, type WasmSource, viewOf } from "./engine.js";
import { Scene } from "./scene.js";
import { pixelsOf, tableOf } from "./images.js";
import { Terrain } from "./terrain.js";
import type { Box, ImageSource, MapOptions, MaterialFilter, Vec2, Vec3, VecLike, WorldOptions } from "./types.js";

type Staged = Record<"handle" | "scene" | "ticks", number>;

/** How to open a terrain's bytes. */
export interface Opening<V> {
  /** Is told of the chunks that are damaged, which are then air, or as they are generated. With none, damage is an error. */
  onDamage?: (chunks: V[]) => void;
}

/** What to outline, and how finely. */
export interface Outlining {
  /** The default is every solid. */
  only?: MaterialFilter;
  /** How far a corner may be from the outline. 0 keeps every corner. */
  tolerance?: number;
}

/** How to mesh. */
export interface Meshing {
  /** The default is all. A mesh of solids stays right while sand and water move over it. */
  only?: MaterialFilter;
  /** Whether corners say how open they are. The default is true. */
  occlusion?: boolean;
  /** Whether cells show their material's noise, which takes many more triangles. */
  noise?: boolean;
}

/** A terrain of pixels or blocks, seen from the side. A chunk is 64 cells a side. */
export class Terrain2 extends Terrain<Vec2> {
  readonly dimensions = 2;

  /**
   * Loads the engine for 2D. Await it once, before anything else. Later calls do nothing.
   *
   * @param source Where the package's `landslip/engine2.wasm` is, if a bundler has not put it beside the code.
   */
  static init(source?: WasmSource): Promise<void> {
    return ENGINES[2].load(source);
  }

  /** Opens what `toBytes` gave. */
  static fromBytes(bytes: ArrayBuffer | ArrayBufferView, options: Opening<Vec2> = {}): Terrain2 {
    return new Terrain2(ENGINES[2], open(ENGINES[2], bytes, options));
  }

  /** Reads a scene's TOML. It cannot name other files. An error gives `name` and the line. */
  static parseScene(text: string, name = "scene"): Scene<Terrain2> {
    const { handle, scene, ticks } = ENGINES[2].make<Staged>("parseScene", [text, name]);
    return new Scene(new Terrain2(ENGINES[2], handle), scene, ticks);
  }

  /** A terrain of air, from cell zero up to a size. */
  static bounded(size: VecLike<Vec2>): Terrain2 {
    return new Terrain2(ENGINES[2], ENGINES[2].make("bounded", [size]));
  }

  /** A world with no edge. Nothing is loaded until it has a viewer. */
  static infinite(options: WorldOptions = {}): Terrain2 {
    return new Terrain2(ENGINES[2], ENGINES[2].make("infinite", [options]));
  }

  /** A cell for each pixel of an image. Its bottom left pixel is `[0, 0]`, and parts that float stay where they are. */
  static fromImage(image: ImageSource, options: MapOptions = {}): Terrain2 {
    const { width, height, data } = pixelsOf(image);
    return new Terrain2(ENGINES[2], ENGINES[2].make("fromImage", [[width, height], tableOf(options)], viewOf(data)));
  }

  /** A picture of some cells. With a `light` map that is up to date, it is lit as at an `hour` of the day. */
  paint(
    region: Box<VecLike<Vec2>>,
    options: { only?: MaterialFilter; light?: LightMap<Vec2>; hour?: number } = {},
  ): Picture {
    return this.ask("render.paint", region, options);
  }

  /** An opaque picture of the light itself. Multiplied over a scene, it darkens sprites and pieces too. */
  paintLight(light: LightMap<Vec2>, region: Box<VecLike<Vec2>>, hour = 12): Picture {
    return this.ask("render.paintLight", light, region, hour);
  }

  /** A picture of a piece, unturned, and the point of the picture's region that it turns about. It is null if the piece is gone. */
  paintPiece(id: number): { picture: Picture; pivot: Vec2 } | null {
    return this.ask("render.paintPiece", id);
  }

  /** The liquid and powder to draw behind the pieces, so that no gap shows around one that floats. */
  cellsBehindPieces(): Dots {
    return this.ask("render.cellsBehindPieces");
  }

  /** The outline of the cells in a region. */
  outline(region: Box<VecLike<Vec2>>, options: Outlining = {}): Outline {
    return this.ask("render.outline", region, options);
  }

  /** A piece's outline, unturned, from its center. It is null if the piece is gone. */
  outlinePiece(id: number, options: Outlining = {}): Outline | null {
    return this.ask("render.outlinePiece", id, options);
  }
}

/** A terrain of voxels. A chunk is 32 cells a side. */
export class Terrain3 extends Terrain<Vec3> {
  readonly dimensions = 3;

  /**
   * Loads the engine for 3D. Await it once, before anything else. Later calls do nothing.
   *
   * @param source Where the package's `landslip/engine3.wasm` is, if a bundler has not put it beside the code.
   */
  static init(source?: WasmSource): Promise<void> {
    return ENGINES[3].load(source);
  }

  /** Opens what `toBytes` gave. */
  static fromBytes(bytes: ArrayBuffer | ArrayBufferView, options: Opening<Vec3> = {}): Terrain3 {
    return new Terrain3(ENGINES[3], open(ENGINES[3], bytes, options));
  }

  /** Reads a scene's TOML. It cannot name other files. An error gives `name` and the line. */
  static parseScene(text: string, name = "scene"): Scene<Terrain3> {
    const { handle, scene, ticks } = ENGINES[3].make<Staged>("parseScene", [text, name]);
    return new Scene(new Terrain3(ENGINES[3], handle), scene, ticks);
  }

  /** A terrain of air, from cell zero up to a size. */
  static bounded(size: VecLike<Vec3>): Terrain3 {
    return new Terrain3(ENGINES[3], ENGINES[3].make("bounded", [size]));
  }

  /** A world with no edge. Nothing is loaded until it has a viewer. */
  static infinite(options: WorldOptions = {}): Terrain3 {
    return new Terrain3(ENGINES[3], ENGINES[3].make("infinite", [options]));
  }

  /** The first frame of a MagicaVoxel file, with y up and its tight box at the origin. */
  static fromVox(bytes: ArrayBuffer | ArrayBufferView, options: MapOptions = {}): Terrain3 {
    return new Terrain3(ENGINES[3], ENGINES[3].make("fromVox", [tableOf(options)], viewOf(bytes)));
  }

  /** The mesh of a chunk. With a `light` map that is up to date, each vertex has its light. */
  mesh(chunk: VecLike<Vec3>, options: Meshing & { light?: LightMap<Vec3> } = {}): Mesh {
    return this.ask("render.mesh", chunk, options);
  }

  /** A piece's mesh, unturned, from its center. It is null if the piece is gone. */
  meshPiece(id: number, options: Meshing = {}): Mesh | null {
    return this.ask("render.meshPiece", id, options);
  }
}

/** A terrain of either kind. Its `dimensions` tell which. */
export type AnyTerrain = Terrain2 | Terrain3;

/** Whether the bytes from `toBytes` are of a 2D or a 3D terrain. The engine has to be loaded for either. */
export function dimensionsOf(bytes: ArrayBuffer | ArrayBufferView): 2 | 3 {
  return ENGINES[ENGINES[3].memory ? 3 : 2].make("dimensionsOf", [], viewOf(bytes));
}

function open<V>(engine: Engine, bytes: ArrayBuffer | ArrayBufferView, { onDamage }: Opening<V>): number {
  const { handle, damaged } = engine.make<{ handle: number; damaged: V[] }>("fromBytes", [], viewOf(bytes));
  try {
    if (damaged.length === 0) return handle;
    if (!onDamage) throw new Error(`the save is damaged in these chunks: ${JSON.stringify(damaged)}`);
    onDamage(damaged);
    return handle;
  } catch (cause) {
    engine.wasm.free(handle);
    throw cause;
  }
}
