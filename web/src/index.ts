/**
 * Destructible terrain for games, in 2D pixels and 3D voxels.
 *
 * ```js
 * import { Terrain2, ball, box } from "landslip";
 *
 * await Terrain2.init();
 * const terrain = Terrain2.bounded([512, 256]);
 * terrain.deposit(box([250, 0], [260, 160]), "wood");
 * terrain.carve(ball([255, 30], 16));
 * while (!terrain.isQuiet) terrain.tick();
 * ```
 *
 * @module
 */

export type { Character, Footing, Ground, GroundHit, Stepped } from "./character.js";
export type {
  ChunkWatcher,
  Dots,
  LightMap,
  Mesh,
  Outline,
  Picture,
  PieceChanges,
  PieceWatcher,
  StressMap,
  Triangles,
} from "./drawing.js";
export { type WasmSource, memoryUsed } from "./engine.js";
export type * from "./events.js";
export type { Scene } from "./scene.js";
export type * from "./settings.js";
export { ball, box, capsule, polygon, stamp } from "./shapes.js";
export type { Placing, Shape, ShapeOf, Stamp } from "./shapes.js";
export type { Snapshot, Terrain } from "./terrain.js";
export { Terrain2, Terrain3, dimensionsOf } from "./terrains.js";
export type { AnyTerrain, Meshing, Opening, Outlining } from "./terrains.js";
export type * from "./types.js";
