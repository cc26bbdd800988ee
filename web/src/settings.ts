// What can be set: of a terrain, a material and a character. Lengths are in world units, and times in seconds.

import type { Color, Material, MaterialFilter, Phase, Side } from "./types.js";

/** How a terrain behaves. */
export interface Settings {
  /** The seconds in a tick. The default is 1/60. */
  tickLength: number;
  /** The most ticks that one `advance` runs. */
  maxCatchUp: number;
  /** It decides noise, fracture, dust, flow and growth. */
  seed: number;
  /** The sides that have no wall. What passes one is gone. */
  openSides: Side[];
  /** Whether powders, liquids and gases move and react. */
  flow: boolean;
  /** Whether they speed up, make waves and spurt. */
  momentum: boolean;
  /** Along x and z. */
  wind: [number, number];
  /** The height of a sea that comes in by the open sides. */
  seaLevel: number | null;
  /** Whether what is cut off comes loose. */
  detach: boolean;
  /** What a part that floated from the start does when it is cut. */
  floating: "stay" | "fall";
  /** Whether weight breaks what is too weak for it. The default is false. */
  load: boolean;
  /** A factor on the strength of the standard materials. */
  standardStrength: number;
  /** What is this many cells thick is ground, which bears any load. */
  groundThickness: number;
  /** Pieces tumble by default. They may instead fall square to the grid, or vanish. Rigid ones are for a physics engine in Rust, and do not move here. */
  motion: "tumble" | "fall" | "vanish" | "rigid";
  /** By default a piece rests as it lies. It may instead rejoin the terrain, shatter, or do either by its speed. */
  landing: "rest" | "settle" | "shatter" | "auto";
  /** Whether a blow breaks what it hits. */
  breaking: boolean;
  /** Whether water, sand, dust and characters meet moving pieces. */
  tangible: boolean;
  /** Whether a tumbling piece takes steps of one cell for a slope. */
  smoothSteps: boolean;
  /** What stops a piece. It can be set, but is not read back. */
  debrisBlockers?: MaterialFilter;
  gravity: number;
  terminalSpeed: number;
  /** The speed from which an `"auto"` landing shatters. */
  shatterSpeed: number;
  /** The speed at which fragments part. */
  fractureSpeed: number;
  /** The fastest that a falling fragment is drawn spinning, in radians a second. */
  maxSpin: number;
  /** How long a piece lies still before it sleeps. */
  restTime: number;
  maxPieces: number;
  maxParticles: number;
  /** The chunks of an infinite world that a tick loads. */
  loadsPerTick: number;
  /** How far an outline may stray from the cells. */
  outlineTolerance: number;
}

/** A material's properties that are plain values. */
export interface MaterialProperties {
  /** It cannot change while there are cells of the material. Nor can `form`. */
  phase: Phase;
  /** A fixture, such as a torch, stops nothing. A platform stops a character only from above. */
  form: "wall" | "fixture" | "platform" | "ladder";
  color: Color;
  /** How much the brightness of its cells varies, from 0 to 1. */
  noise: number;
  opacity: number;
  /** The light that it gives off. */
  glow: number;
  /** Water has 1. */
  density: number;
  /** The least power that removes it. Stone has 50. */
  hardness: number;
  /** The stress at which it tears. Stone has 1,200. */
  tension: number;
  /** The stress at which it is crushed. Stone has 20,000. */
  compression: number;
  friction: number;
  restitution: number;
  /** Water has 0. */
  viscosity: number;
  destructible: boolean;
  /** Whether its cells hold up all that is joined to them. */
  anchor: boolean;
}

/** A material that a terrain has. */
export interface MaterialInfo extends MaterialProperties {
  /** What stands for it in `readCells` and `writeCells`. */
  id: number;
  name: Material;
}

/** Changes to a material. A new one starts as a gray solid of density 1 and hardness 10, as strong as stone. */
export interface MaterialOptions extends Partial<MaterialProperties> {
  /** How a piece of it comes loose: whole, as chunks of an edge, or as a number of shards. */
  fracture?: "whole" | { chunks: number } | { shards: number };
  /** What its dust comes to rest as, or `"none"`. */
  rubble?: Material;
  /** What it turns into after a mean time. */
  decay?: { into: Material; seconds: number };
  /** The same, while it lies still. */
  hardening?: { into: Material; seconds: number };
}

/** Two materials that become two others where they touch. */
export interface Reaction {
  between: [Material, Material];
  into: [Material, Material];
  /** For each shared face in each tick. The default is 1, and 0 takes a reaction away. */
  chance?: number;
  /** Whether it happens only at the surface of the second material. */
  needsAir?: boolean;
  /** The radius in cells of an explosion that it sets off. */
  blast?: number;
}

/** How a character is built, and how it moves. */
export interface CharacterSettings<V> {
  /** The sides of its box. */
  size: V;
  /** The highest ledge that it walks onto. */
  stepHeight: number;
  /** Whether it also walks onto a ledge of one cell that is higher than that. */
  stepsOntoBlocks: boolean;
  /** The steepest ground that it climbs, as the rise for each unit sideways. */
  maxSlope: number;
  acceleration: number;
  airAcceleration: number;
  gravity: number;
  terminalSpeed: number;
  jumpHeight: number;
  /** The share of its upward speed that a jump keeps when the button is let go. */
  jumpCut: number;
  /** For how long after leaving the ground it can still jump. */
  coyoteTime: number;
  /** For how long before a landing a press of the button counts. */
  jumpBuffer: number;
  swimSpeed: number;
  flies: boolean;
  /** What it stands on and collides with: solids and powders by default. It can be set, but is not read back. */
  blockers?: MaterialFilter;
  /** Water has 1. It pushes a piece with the force of its own weight. */
  density: number;
}
