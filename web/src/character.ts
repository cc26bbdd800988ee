import { Reader } from "./drawing.js";
import { Resource } from "./engine.js";
import type { CharacterSettings } from "./settings.js";
import type { Box, Material, Vec, VecLike } from "./types.js";

/** Ground that is not of cells. A terrain's `createHeightfield` and `createRibbon` make one. */
export class Ground extends Resource {
  declare private readonly kind: "ground";
}

/** A floor on a vertical line. */
export interface GroundHit<V> {
  height: number;
  normal: V;
  material: Material;
  /** 0 for the terrain, and from 1 for the other ground that was given. */
  surface: number;
}

/** What a character was doing at the end of its last step. It is `"waiting"` for terrain that is not loaded. */
export type Footing = "grounded" | "airborne" | "swimming" | "buried" | "waiting" | "climbing" | "flying";

/** What happened in a step. */
export interface Stepped<V> {
  jumped: boolean;
  /** The speed at which it landed, if it did. */
  landed: number | null;
  /** The height that it fell from, if it landed. */
  fell: number | null;
  /** Whether a wall or a steep slope stopped it. */
  blocked: boolean;
  /** Whether it had no room to grow to its size. */
  cramped: boolean;
  /** Whether it was pushed out of something. */
  pushed: boolean;
  /** The liquid that it is in. */
  liquid: Material | null;
  /** The moving pieces that have met it. */
  hits: { piece: number; velocity: V; mass: number }[];
}

interface State<V> {
  position: V;
  velocity: V;
  bounds: Box<V>;
  footing: Footing;
  floor: number | null;
}

/** A box that walks, jumps and swims. A terrain's `createCharacter` makes one. It is no part of the terrain's snapshots or bytes. */
export class Character<V extends Vec> extends Reader {
  constructor(
    terrain: Resource,
    handle: number,
    /** What the terrain knows it by. That is part of the terrain's hash while pieces move. */
    readonly id: number,
  ) {
    super(terrain, handle);
  }

  /**
   * Moves it on, and lets the pieces feel it. Call this after each tick.
   *
   * @param intent The velocity that it wants, and whether the jump button is down.
   * @param ground Other ground that it can walk on, beside the terrain.
   */
  step(
    intent: { velocity?: VecLike<V>; jump?: boolean } = {},
    seconds = 1 / 60,
    ground: readonly Ground[] = [],
  ): Stepped<V> {
    return this.ask("character.step", this.id, intent, seconds, ground);
  }

  get #state(): State<V> {
    return this.ask("character.state");
  }

  /** The middle of its feet. To set it puts the character there, through anything in the way. */
  get position(): V {
    return this.#state.position;
  }

  set position(position: VecLike<V>) {
    this.ask("character.setPosition", position);
  }

  /** To set it throws the character, as for knockback. */
  get velocity(): V {
    return this.#state.velocity;
  }

  set velocity(velocity: VecLike<V>) {
    this.ask("character.setVelocity", velocity);
  }

  /** Its box. */
  get bounds(): Box<V> {
    return this.#state.bounds;
  }

  /** What it was doing at the end of its last step. */
  get footing(): Footing {
    return this.#state.footing;
  }

  /** The id of the piece that it stands on. */
  get floor(): number | null {
    return this.#state.floor;
  }

  /** A copy of its settings. */
  get settings(): Readonly<CharacterSettings<V>> {
    return this.ask("character.settings");
  }

  /** Changes some settings. If one is wrong, none changes. */
  configure(changes: Partial<CharacterSettings<VecLike<V>>>): void {
    this.ask("character.configure", changes);
  }
}
