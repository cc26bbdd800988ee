// The terrain in play, with its scene, its past and its walker.

import { type AnyTerrain, type Character, type Scene, type Terrain, type Vec } from "landslip";

import { History } from "./history.js";
import { type Point, UP, add, scaled } from "./vectors.js";

const TICKS_BETWEEN_MOMENTS = 10;
const HEIGHTS_PER_SECOND = 4;

export class World {
  /** The terrain, for code that is the same in both dimensions. */
  readonly terrain: Terrain<Vec>;
  readonly history: History;
  walker: Character<Vec> | undefined;
  /** Whether the visitor has done anything to it, which is then worth keeping. */
  isTouched = false;
  /** Counts its changes. */
  version = 0;
  #busyTicks = 0;

  constructor(
    readonly concrete: AnyTerrain,
    private readonly scene?: Scene,
  ) {
    this.terrain = concrete;
    this.history = new History(concrete);
    this.history.record(undefined);
  }

  /** `way` is where the walker wants to go, with a length of up to 1. */
  tick(way: Point, jump: boolean): void {
    this.history.goOn();
    (this.scene ?? this.terrain).tick();
    if (this.walker) {
      const speed = HEIGHTS_PER_SECOND * this.walker.settings.size[1];
      this.walker.step({ velocity: scaled(way, speed), jump }, this.terrain.settings.tickLength);
    }
    // While all is still, the slider keeps what led up to that.
    if (this.terrain.isQuiet && !this.walker) return;
    this.version++;
    if (++this.#busyTicks % TICKS_BETWEEN_MOMENTS === 0) this.history.record(this.walker?.position);
  }

  /** Call this before each use of a tool. The first of a stroke can be rewound to exactly. */
  touch(isNewStroke: boolean): void {
    this.history.goOn();
    if (isNewStroke) this.history.record(this.walker?.position);
    this.isTouched = true;
    this.version++;
  }

  rewind(place: number): void {
    const position = this.history.rewind(place, this.walker?.position);
    if (this.walker && position) this.walker.position = position;
    this.version++;
  }

  /** Puts the walker on the ground under or over a point, or takes it away. */
  setWalker(near: Point | undefined): void {
    this.walker?.dispose();
    this.walker = undefined;
    if (!near) return;
    const height = this.terrain.sampleGround({ x: near[0]!, z: near[2] })?.height ?? near[1]!;
    const isOfBlocks = !this.terrain.settings.smoothSteps;
    this.walker = this.terrain.createCharacter(
      add(near, UP, height - near[1]!),
      isOfBlocks ? { preset: "blocks" } : {},
    );
  }

  dispose(): void {
    for (const held of [this.history, this.walker, this.scene, this.terrain]) held?.dispose();
  }
}
