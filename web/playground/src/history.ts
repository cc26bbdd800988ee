// The moments that the slider goes back to.

import type { Snapshot, Terrain, Vec } from "landslip";

const MOST_MOMENTS = 120;

export class History {
  readonly #moments: { snapshot: Snapshot; walker: Vec | undefined }[] = [];
  /** The moment that the terrain is at, if it has not gone on since. */
  #at: number | undefined;

  constructor(private readonly terrain: Terrain<Vec>) {}

  /** The last place of the slider, which is the latest state. */
  get end(): number {
    return this.#moments.length - (this.#at === undefined ? 0 : 1);
  }

  get place(): number {
    return this.#at ?? this.end;
  }

  /** Call this before the terrain changes. What had been rewound is dropped. */
  goOn(): void {
    if (this.#at === undefined) return;
    for (const { snapshot } of this.#moments.splice(this.#at + 1)) snapshot.dispose();
    this.#at = undefined;
  }

  record(walker: Vec | undefined): void {
    this.goOn();
    if (this.#moments.length >= MOST_MOMENTS) this.#moments.shift()?.snapshot.dispose();
    this.#moments.push({ snapshot: this.terrain.snapshot(), walker });
  }

  /** Goes to a place of the slider, and returns where the walker was then. */
  rewind(place: number, walker: Vec | undefined): Vec | undefined {
    if (this.#at === undefined) this.#moments.push({ snapshot: this.terrain.snapshot(), walker });
    this.#at = Math.min(Math.max(place, 0), this.#moments.length - 1);
    const moment = this.#moments[this.#at]!;
    this.terrain.restore(moment.snapshot);
    return moment.walker;
  }

  dispose(): void {
    for (const { snapshot } of this.#moments.splice(0)) snapshot.dispose();
  }
}
