// One world on the stage, as time passes and the visitor acts.

import type { Box, StressMap, Vec } from "landslip";

import type { Brush, Stroke, Tool } from "./tools.js";
import { type Point, UP, add } from "./vectors.js";
import type { Spot, View } from "./view.js";
import type { World } from "./world.js";

const TICK_SECONDS = 1 / 60;
/** On a slow machine the world runs slowly, and the page still answers. */
const MOST_TICKS_PER_FRAME = 4;
const MOST_MILLISECONDS_OF_TICKS = 20;
/** How far the keys move the camera in a second, in cells. */
const CAMERA_SPEED = { 2: 260, 3: 60 };
const LEAST_STRESS_SHOWN = 1e-4;
/** In 3D each cell that shows its stress is a cube to draw. */
const MOST_CELLS_SHOWN = { 2: Infinity, 3: 100_000 };

/** What the keys and the pad ask for. */
export interface Steering {
  right: number;
  forward: number;
  jump: boolean;
}

export class Play {
  isPaused = false;
  /** A running mean. */
  tickMilliseconds = 0;
  #owed = 0;
  #stroke: { act: Stroke; spot: Spot; depth: number | undefined } | undefined;
  #stress: StressMap<Vec> | undefined;
  readonly #isInfinite: boolean;

  constructor(
    readonly world: World,
    readonly view: View,
  ) {
    this.#isInfinite = world.terrain.region === null;
  }

  frame(seconds: number, steering: Steering): void {
    this.#moveCamera(Math.min(seconds, 0.1), steering);
    if (this.isPaused) {
      this.#goOnWithStroke();
    } else {
      this.#owed = Math.min(this.#owed + seconds / TICK_SECONDS, MOST_TICKS_PER_FRAME);
      const deadline = performance.now() + MOST_MILLISECONDS_OF_TICKS;
      // A frame that is a little short still gets its tick, or the motion would stutter.
      for (; this.#owed > 0.75 && performance.now() < deadline; this.#owed--) this.tick(steering);
    }
    if (this.#stress?.update(this.#stressedRegion(), { gradually: true })) this.#showStress(this.#stress);
    this.view.draw();
  }

  tick({ right, forward, jump }: Steering): void {
    const { world, view } = this;
    this.#goOnWithStroke();
    if (this.#isInfinite) world.terrain.setViewer(view.focus, view.sight);
    const start = performance.now();
    world.tick(view.way(right, forward), jump || (world.terrain.dimensions === 2 && forward > 0));
    this.tickMilliseconds += (performance.now() - start - this.tickMilliseconds) / 12;
  }

  #moveCamera(seconds: number, { right, forward }: Steering): void {
    const {
      view,
      world: { walker, terrain },
    } = this;
    if (walker) {
      const head = add(walker.position, UP, walker.settings.size[1]);
      view.moveTo(add(view.focus, add(head, view.focus, -1), Math.min(5 * seconds, 1)));
    } else if (right !== 0 || forward !== 0) {
      view.moveTo(add(view.focus, view.way(right, forward), CAMERA_SPEED[terrain.dimensions] * seconds));
    }
  }

  press(spot: Spot, tool: Tool, brush: Brush): void {
    const aim = this.view.aim(spot);
    if (!aim || !tool.use) return;
    this.world.touch(true);
    const act = tool.use(this.world.terrain, aim, brush);
    this.#stroke = act && { act, spot, depth: tool.keepsDepth ? aim.depth : undefined };
    this.#goOnWithStroke();
  }

  move(spot: Spot): void {
    if (this.#stroke) this.#stroke.spot = spot;
  }

  release(): void {
    this.#goOnWithStroke();
    this.#stroke = undefined;
  }

  #goOnWithStroke(): void {
    const stroke = this.#stroke;
    const aim = stroke && this.view.aim(stroke.spot, stroke.depth);
    if (!stroke || !aim) return;
    this.world.touch(false);
    // A stroke that fails ends, or it would fail in every tick.
    this.#stroke = undefined;
    stroke.act(aim);
    this.#stroke = stroke;
  }

  get showsStress(): boolean {
    return this.#stress !== undefined;
  }

  set showsStress(isShown: boolean) {
    this.#stress?.dispose();
    this.#stress = isShown ? this.world.terrain.createStressMap() : undefined;
    this.view.showStress(undefined);
  }

  #showStress(map: StressMap<Vec>, least = LEAST_STRESS_SHOWN): void {
    const cells = map.cellsAbove(least);
    if (cells.count > MOST_CELLS_SHOWN[this.world.terrain.dimensions]) this.#showStress(map, 8 * least);
    else this.view.showStress(cells);
  }

  /** In an infinite world it moves in strides, as each new region is worked out afresh. */
  #stressedRegion(): Box<Point> {
    const stride = this.world.terrain.dimensions === 2 ? 128 : 16;
    const corner = (reach: number) => this.view.focus.map((part) => (Math.round(part / stride) + reach) * stride);
    return this.world.terrain.region ?? { min: corner(-3), max: corner(3) };
  }

  dispose(): void {
    for (const held of [this.#stress, this.view, this.world]) held?.dispose();
  }
}
