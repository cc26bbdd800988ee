import type { Dots } from "landslip";

import type { Point } from "./vectors.js";

/** A place on the stage, in CSS pixels from its top left corner. */
export interface Spot {
  x: number;
  y: number;
}

/** What a spot points at. */
export interface Aim {
  point: Point;
  /** Into the screen. It is zero in 2D. */
  forward: Point;
  /** How far into the screen the point is. */
  depth: number;
  /** How large a cell is there, in CSS pixels. */
  cellSize: number;
}

/** Shows one world on the stage. */
export interface View {
  /** The point that the camera is on. */
  readonly focus: Point;
  /** How far around that an infinite world has to be loaded. */
  readonly sight: number;
  draw(): void;
  showStress(cells: Dots | undefined): void;
  /** The surface under a spot, or the point at some depth under it. */
  aim(spot: Spot, depth?: number): Aim | undefined;
  /** A drag on the screen, which moves a 2D view and turns a 3D one. */
  look(right: number, down: number): void;
  zoom(factor: number): void;
  /** The way in the world that is rightward and forward on the screen. In 2D, forward is up. */
  way(right: number, forward: number): Point;
  moveTo(focus: Point): void;
  dispose(): void;
}

/** The bands of the walker's figure from the top: a helmet, a face, a jacket and trousers. */
export const FIGURE = [
  { share: 0.16, color: "#ffd23f" },
  { share: 0.16, color: "#e8b48c" },
  { share: 0.36, color: "#ff6a1f" },
  { share: 0.32, color: "#26324d" },
];
