import { Reader } from "./drawing.js";
import type { AnyTerrain } from "./terrains.js";
import type { Box, Vec } from "./types.js";

/** A terrain and what happens to it, as the `landslip` command runs it. `parseScene` makes one. To dispose of it leaves its terrain. */
export class Scene<T extends AnyTerrain = AnyTerrain> extends Reader {
  constructor(
    /** The terrain, which the game may edit too. */
    readonly terrain: T,
    handle: number,
    /** How many ticks the scene asks for. */
    readonly ticks: number,
  ) {
    super(terrain, handle);
  }

  /** Runs the events of the terrain's next tick, that tick, and a step of each walker. */
  tick(): void {
    this.ask("state.tickScene");
  }

  /** The box of each walker and mob. */
  walkers(): Box<Vec>[] {
    return this.ask("state.walkers");
  }
}
