// What the visitor does to a world.

import { type Material, type Terrain, type Vec, ball, box, capsule } from "landslip";

import { type Point, UP, add, length, scaled } from "./vectors.js";
import type { Aim } from "./view.js";

export const POURED: Material[] = ["water", "sand", "oil", "lava", "acid", "fire", "gunpowder"];
export const BUILT: Material[] = ["brick", "stone", "wood", "dirt", "glass", "ice", "steel"];

/** What the panel has chosen. */
export interface Brush {
  radius: number;
  poured: Material;
  built: Material;
}

/** The rest of a use of a tool. It is called in each tick until the button is let go. */
export type Stroke = (aim: Aim) => void;

export interface Tool {
  name: string;
  /** An SVG path in a square of 24. */
  icon: string;
  /** Whether a stroke in 3D keeps to the depth at which it began. Otherwise it would dig or build its way along the line of sight. */
  keepsDepth?: boolean;
  /** The share of the brush's radius that it works on. */
  reach: number;
  /** A tool with none moves the camera. */
  use?(terrain: Terrain<Vec>, aim: Aim, brush: Brush): Stroke | undefined;
}

/** A hammer comes down as fast as after a fall of this many cells, in 2D and in 3D. */
const SWING = { 2: 260, 3: 130 };
/** How far into the screen a cut goes. */
const CUT_DEPTH = 24;
/** A dragged piece is drawn toward the pointer at this many times its distance a second, up to a speed. */
const PULL = 9;
const FASTEST_PULL = 420;

export const TOOLS: Tool[] = [
  {
    name: "Blast",
    reach: 1,
    icon: "m12 2 2 6 6-3-3 6 5 3-6 1 1 7-5-5-5 5 1-7-6-1 5-3-3-6 6 3z",
    use(terrain, { point }, { radius }) {
      terrain.explode({ center: point, radius, dust: terrain.dimensions === 2 ? 0.25 : 0.1 });
      return undefined;
    },
  },
  {
    name: "Cut",
    reach: 0.2,
    icon: "M9 6a3 3 0 1 1 0-.1M9 18a3 3 0 1 1 0-.1M8.5 8 21 19M8.5 16 21 5",
    keepsDepth: true,
    use(terrain, start, { radius }) {
      const width = Math.max(radius * this.reach, 1);
      return along(start, width, (point, forward) => {
        terrain.carve(capsule(add(point, forward, -CUT_DEPTH / 2), add(point, forward, CUT_DEPTH), width));
      });
    },
  },
  {
    name: "Hammer",
    reach: 0.5,
    icon: "m13 3 8 8-4 4-8-8zM12.5 11.5 3 21",
    use(terrain, { point, forward }, { radius }) {
      // In a side view it swings at the nearest surface.
      const outward = terrain.dimensions === 2 ? (terrain.normalAt(point, radius + 4) ?? [-1, 0]) : scaled(forward, -1);
      const hit = terrain.castRay(add(point, outward, radius), scaled(outward, -1), {
        maxDistance: 3 * radius + 4,
        movingPieces: true,
      });
      const speed = Math.sqrt(2 * terrain.settings.gravity * SWING[terrain.dimensions]);
      const mass = 12 * radius ** terrain.dimensions;
      if (hit)
        terrain.strike({ point: hit.point, velocity: scaled(outward, -speed), mass, radius: radius * this.reach });
      return undefined;
    },
  },
  {
    name: "Pour",
    reach: 0.5,
    icon: "M12 3c4 5 6.5 8 6.5 11.5a6.5 6.5 0 0 1-13 0C5.5 11 8 8 12 3z",
    keepsDepth: true,
    use(terrain, _start, brush) {
      return ({ point }) => {
        const radius = Math.max(brush.radius * this.reach, 1);
        // In 3D the pointer is on a surface. Fire has to touch that, and all else falls onto it.
        const height = terrain.dimensions === 3 && brush.poured !== "fire" ? 8 + radius : 0;
        terrain.deposit(ball(add(point, UP, height), radius), brush.poured, { only: ["air"] });
      };
    },
  },
  {
    name: "Build",
    reach: 0.5,
    icon: "M3 5h18v14H3zM3 12h18M12 5v7M8 12v7M16 12v7",
    keepsDepth: true,
    use(terrain, start, brush) {
      const half = start.point.map(() => Math.max(brush.radius * this.reach, 1));
      return along(start, 1, (point) => terrain.deposit(box(add(point, half, -1), add(point, half)), brush.built));
    },
  },
  {
    name: "Drag",
    reach: 0.5,
    icon: "M8 13V6a1.5 1.5 0 0 1 3 0v5-7a1.5 1.5 0 0 1 3 0v7-5a1.5 1.5 0 0 1 3 0v6-3a1.5 1.5 0 0 1 3 0v6a7 7 0 0 1-12 4l-4-5a1.5 1.5 0 0 1 2.5-2z",
    keepsDepth: true,
    use(terrain, { point }, { radius }) {
      // A finger is less exact than a mouse, so the reach grows until it meets a piece.
      const [id] = [1, radius / 2, radius].flatMap((reach) => terrain.piecesOverlapping(ball(point, reach)));
      const held = id === undefined ? null : terrain.piece(id);
      if (!held) return undefined;
      const grip = add(held.position, point, -1);
      return (aim) => {
        const piece = terrain.piece(held.id);
        if (!piece) return;
        const pull = scaled(add(add(aim.point, grip), piece.position, -1), PULL);
        terrain.setPieceVelocity(
          piece.id,
          scaled(pull, FASTEST_PULL / Math.max(length(pull), FASTEST_PULL)),
          scaled(piece.spin, 0.9),
        );
      };
    },
  },
  { name: "Look", reach: 0, icon: "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM15 12a3 3 0 1 1 0-.1" },
];

/** A stroke that acts at its start, and then at points along its way that are no more than `spacing` apart. */
function along(start: Aim, spacing: number, act: (point: Point, forward: Point) => void): Stroke {
  let last = start.point;
  act(last, start.forward);
  return ({ point, forward }) => {
    const way = add(point, last, -1);
    const steps = Math.ceil(length(way) / spacing);
    for (let step = 1; step <= steps; step++) act(add(last, way, step / steps), forward);
    last = point;
  };
}
