import type { Box, Material, Side, Tally } from "./types.js";

/** Some joined cells have come loose. `pieces` is empty if they were a crumb, and fly as dust. */
export interface Detached<V> {
  type: "detached";
  cells: Tally;
  bounds: Box<V>;
  pieces: number[];
}

/** A tumbling piece has hit something hard, or the game has struck something. */
export interface Struck<V> {
  type: "struck";
  point: V;
  direction: V;
  energy: number;
  /** The piece that struck, or null for the game's own blow. */
  striker: number | null;
  /** The piece that was struck, or null for the terrain. */
  target: number | null;
  /** What the two are made of there. */
  materials: [Material, Material];
  broken: Tally;
  /** The share of its speed that the striker keeps. */
  speedKept: number;
}

/** Something that has happened in a tick. A `piece` is an id. */
export type TerrainEvent<V> =
  | Detached<V>
  | Struck<V>
  | { type: "impact"; piece: number; point: V; speed: number; mass: number; cells: Tally; shattered: boolean }
  | { type: "slept" | "woke" | "rejoined" | "culled"; piece: number }
  | { type: "split"; piece: number; children: number[] }
  | { type: "left"; side: Side; piece: number | null; cells: Tally }
  | { type: "crushed"; reason: "noRoom" | "buried" | "builtOver" | "underDebris" | "inCrack"; cells: Tally }
  | { type: "tagRemoved"; cell: V; material: Material; tag: number }
  | { type: "strained"; point: V; stress: number }
  | { type: "gaveWay"; point: V; stress: number; crushed: boolean; cells: Tally }
  | { type: "reacted"; between: [Material, Material]; into: [Material, Material]; count: number; center: V }
  | { type: "exploded"; center: V; radius: number; cells: Tally }
  | { type: "chunkGenerated" | "chunkLoaded" | "chunkUnloaded"; chunk: V }
  | { type: "badChunk"; chunk: V; message: string };
