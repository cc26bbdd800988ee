import { Character, Ground, type GroundHit } from "./character.js";
import { ChunkWatcher, type Dots, LightMap, PieceWatcher, StressMap } from "./drawing.js";
import { Resource, call } from "./engine.js";
import type { Detached, Struck, TerrainEvent } from "./events.js";
import { pixelsOf } from "./images.js";
import type { CharacterSettings, MaterialInfo, MaterialOptions, Reaction, Settings } from "./settings.js";
import { type Shape, Stamp } from "./shapes.js";
import type {
  Blow,
  Box,
  BrushOptions,
  Cell,
  Color,
  Edited,
  Explosion,
  Hit,
  ImageSource,
  Ledger,
  Leg,
  Material,
  MaterialFilter,
  Piece,
  Preset,
  QueryOptions,
  Tally,
  Vec,
  Vec3,
  VecLike,
} from "./types.js";

/** A terrain's whole state at one moment. It shares the cells, and so costs only what has changed since. */
export class Snapshot extends Resource {
  declare private readonly kind: "snapshot";
}

/**
 * A destructible world of cells, with the pieces and the dust that have come off it. This has what `Terrain2` and
 * `Terrain3` share.
 *
 * y is up, and a cell is one unit wide unless `setPlacement` says otherwise. An edit applies at once, and what it cuts loose
 * comes off in the next tick. A call with a wrong argument throws, and changes nothing.
 */
export abstract class Terrain<V extends Vec> extends Resource {
  abstract readonly dimensions: V["length"];
  /** A scene's walkers have the low numbers. */
  #nextCharacter = 2 ** 32;

  protected ask<T>(method: string, ...args: unknown[]): T {
    return call(this, method, args);
  }

  // Setting up.

  /** A copy of the settings. */
  get settings(): Readonly<Settings> {
    return this.ask("setup.settings");
  }

  /** Changes some settings. If one is wrong, none changes. */
  configure(changes: Partial<Settings>): void {
    this.ask("setup.configure", changes);
  }

  /** Sets gravity and speeds to suit what a cell stands for. */
  setPreset(preset: Preset): void {
    this.ask("setup.setPreset", preset);
  }

  /** The cells that it is bounded by, or null if it is infinite. */
  get region(): Box<V> | null {
    return this.ask("setup.region");
  }

  /** Where the corner of cell zero is in the world, and the edge of a cell. */
  get placement(): { origin: V; cellSize: number } {
    return this.ask("setup.placement");
  }

  /** Moves the terrain, and sets the size of its cells. The lengths and speeds in its settings are scaled along. */
  setPlacement(origin: VecLike<V>, cellSize: number): void {
    this.ask("setup.setPlacement", origin, cellSize);
  }

  /** Adds air on every side but the bottom. A map is its own tight box, which leaves nothing room to fall over. */
  addMargin(cells: number): void {
    this.ask("setup.addMargin", cells);
  }

  /** Takes the terrain as it stands for its start: nothing falls or gives way until an edit makes it worse. */
  markStart(): void {
    this.ask("setup.markStart");
  }

  /** Every material, the standard ones first. */
  materials(): MaterialInfo[] {
    return this.ask("setup.materials");
  }

  /** Adds a material, or changes the one that has this name. */
  defineMaterial(name: Material, options: MaterialOptions = {}): void {
    this.ask("setup.defineMaterial", name, options);
  }

  /** Adds a reaction, in place of any between the same two materials. */
  defineReaction(reaction: Reaction): void {
    this.ask("setup.defineReaction", reaction);
  }

  /** Says what holds the terrain up. By default the floor and the anchor materials do, and no region. */
  setAnchors(anchors: { floor?: boolean; materials?: boolean; regions?: Box<VecLike<V>>[] }): void {
    this.ask("setup.setAnchors", anchors);
  }

  /** Lets grass spread and trees grow, at this many cells to a block. Null stops that. */
  setGrowth(scale: number | null): void {
    this.ask("setup.setGrowth", scale);
  }

  /** Adds a viewer of an infinite world, or moves the one with this id. Ticks load what is within its radius. */
  setViewer(center: VecLike<V>, radius: number, id = 0): void {
    this.ask("setup.setViewer", id, center, radius);
  }

  /** Takes a viewer away. */
  removeViewer(id = 0): void {
    this.ask("setup.removeViewer", id);
  }

  /** Every viewer. */
  viewers(): { id: number; center: V; radius: number }[] {
    return this.ask("setup.viewers");
  }

  /** Loads all that the viewers see before it returns. */
  loadInView(): void {
    this.ask("setup.loadInView");
  }

  /** Puts a weight of the game's on the terrain, or moves the one with this id. It counts while `load` is on. */
  setWeight(id: number, point: VecLike<V>, mass: number): void {
    this.ask("setup.setWeight", id, point, mass);
  }

  /** Takes a weight away. */
  removeWeight(id: number): void {
    this.ask("setup.removeWeight", id);
  }

  // Editing.

  /** Removes the cells under a shape, from the terrain and from pieces. */
  carve(shape: Shape<V>, options: BrushOptions = {}): Edited {
    return this.ask("edit.carve", shape, options);
  }

  /** Fills a shape with a material, in place of air and all that is destructible. */
  deposit(shape: Shape<V>, material: Material, options: BrushOptions & { color?: Color } = {}): Edited {
    return this.ask("edit.deposit", shape, material, options);
  }

  /** Like `deposit`, for building a level: it replaces indestructible cells too. */
  fill(shape: Shape<V>, material: Material, { color }: { color?: Color } = {}): Edited {
    return this.ask("edit.fill", shape, material, { color });
  }

  /** Deposits a stamp with its own materials and colors. */
  stamp(shape: Shape<V>, options: BrushOptions = {}): Edited {
    return this.ask("edit.stamp", shape, options);
  }

  /** Colors the cells under a shape. With null they look like their materials again. */
  recolor(shape: Shape<V>, color: Color | null, options: BrushOptions = {}): void {
    this.ask("edit.recolor", shape, { ...options, color });
  }

  /** Damages the cells under a shape. A cell goes when its blows add up to its hardness. */
  dig(shape: Shape<V>, blow: number, options: BrushOptions = {}): Edited {
    return this.ask("edit.dig", shape, blow, options);
  }

  /** Takes damage away, by a share of a whole cell. */
  heal(shape: Shape<V>, share: number, options: BrushOptions = {}): void {
    this.ask("edit.heal", shape, share, options);
  }

  /** Gives cells a number of the game's, which goes where they go and comes back in a `tagRemoved` event. */
  setTag(shape: Shape<V>, tag: number, options: BrushOptions = {}): void {
    this.ask("edit.setTag", shape, tag, options);
  }

  /** Sets the solid cells under a shape loose, as if they had been cut all round. */
  loosen(shape: Shape<V>, options: BrushOptions = {}): Detached<V>[] {
    return this.ask("edit.loosen", shape, options);
  }

  /** Sets off an explosion. */
  explode(explosion: Explosion<V>): Edited {
    return this.ask("edit.explode", explosion);
  }

  /** The velocity that an explosion adds to something small at a point, for knockback. */
  blastPush(explosion: Explosion<V>, point: VecLike<V>): V {
    return this.ask("edit.blastPush", explosion, point);
  }

  /** Strikes the terrain or a piece. It gives null if there is nothing there. */
  strike(blow: Blow<V>): Struck<V> | null {
    return this.ask("edit.strike", blow);
  }

  /** The id of each cell's material in a region, loaded or not: x runs fastest, then z, then y from the bottom. */
  readCells(region: Box<VecLike<V>>): Uint16Array {
    return this.ask("query.readCells", region);
  }

  /** Replaces every cell of a region, from ids as `readCells` gives them. */
  writeCells(region: Box<VecLike<V>>, ids: Uint16Array): Edited {
    return call(this, "edit.writeCells", [region], checked(ids));
  }

  /** A stamp of the pixels whose alpha is 128 or more, as stone in their own colors. In 3D it is one cell deep. */
  createStamp(image: ImageSource): Stamp {
    const { width, height, data } = pixelsOf(image);
    return new Stamp(this, call(this, "edit.stampOfImage", [[width, height]], data));
  }

  /** A stamp of some size, from ids as `readCells` gives them. */
  stampOfCells(size: VecLike<V>, ids: Uint16Array): Stamp {
    const min = Array<number>(this.dimensions).fill(0);
    return new Stamp(this, call(this, "edit.stampOfCells", [{ min, max: size }], checked(ids)));
  }

  /** A stamp of the terrain's cells in a region. */
  copyStamp(region: Box<VecLike<V>>): Stamp {
    return new Stamp(this, this.ask("edit.copyStamp", region));
  }

  // Time.

  /** Runs one tick. */
  tick(): void {
    this.ask("state.tick");
  }

  /** Runs the ticks that are due after some more real time, and returns how many. Pieces are then drawn between the last two. */
  advance(seconds: number): number {
    return this.ask("state.advance", seconds);
  }

  /** What happened in the last `tick` or `advance`, in order. */
  events(): TerrainEvent<V>[] {
    return this.ask("state.events");
  }

  /** How many ticks have run. */
  get tickCount(): number {
    return this.ask("state.tickCount");
  }

  /** Whether nothing flies or flows, and no edit waits for a tick. A turn-based game waits for this. */
  get isQuiet(): boolean {
    return this.ask("state.isQuiet");
  }

  // Asking.

  /** The material at a point: the terrain's, or that of a piece at rest. */
  materialAt(point: VecLike<V>): Material {
    return this.ask("query.materialAt", point);
  }

  /** What a cell of the terrain holds. */
  cell(cell: VecLike<V>): Cell {
    return this.ask("query.cell", cell);
  }

  /** The first cell on a ray. The direction has any length but zero. */
  castRay(
    origin: VecLike<V>,
    direction: VecLike<V>,
    options: QueryOptions & { maxDistance?: number } = {},
  ): Hit<V> | null {
    return this.ask("query.castRay", origin, direction, options);
  }

  /** The first cell that a ball touches as it moves by `motion`. */
  sweepBall(center: VecLike<V>, radius: number, motion: VecLike<V>, options: QueryOptions = {}): Hit<V> | null {
    return this.ask("query.sweepBall", center, radius, motion, options);
  }

  /** The first cell that a box touches as it moves by `motion`. */
  sweepBox(center: VecLike<V>, size: VecLike<V>, motion: VecLike<V>, options: QueryOptions = {}): Hit<V> | null {
    return this.ask("query.sweepBox", center, size, motion, options);
  }

  /** Whether a shape covers any cell. */
  overlaps(shape: Shape<V>, options: QueryOptions = {}): boolean {
    return this.ask("query.overlaps", shape, options);
  }

  /** The ids of the pieces, moving or at rest, of which a shape covers a cell. */
  piecesOverlapping(shape: Shape<V>, { only }: { only?: MaterialFilter } = {}): number[] {
    return this.ask("query.piecesOverlapping", shape, { only });
  }

  /** The cells under a shape, of the terrain and of pieces at rest. */
  tally(shape: Shape<V>): Tally {
    return this.ask("query.tally", shape);
  }

  /** The unit normal of the surface near a point, smoothed over a radius. */
  normalAt(point: VecLike<V>, radius: number, { only }: { only?: MaterialFilter } = {}): V | null {
    return this.ask("query.normalAt", point, radius, { only });
  }

  /** The height of the surface of the liquid that a point is in, or above. */
  liquidSurface(point: VecLike<V>): number | null {
    return this.ask("query.liquidSurface", point);
  }

  /** The share of a shape that is in liquid. */
  submergedShare(shape: Shape<V>): number {
    return this.ask("query.submergedShare", shape);
  }

  /** The velocity of the current, of what falls, or of the wind at a point. */
  flowVelocity(point: VecLike<V>): V {
    return this.ask("query.flowVelocity", point);
  }

  /** Whether all of a region is loaded. */
  isLoaded(region: Box<VecLike<V>>): boolean {
    return this.ask("query.isLoaded", region);
  }

  /** Counts every cell in the world. */
  ledger(): Ledger {
    return this.ask("query.ledger");
  }

  // Pieces.

  /** A piece, or null if it is gone. */
  piece(id: number): Piece<V> | null {
    return this.ask("piece.piece", id);
  }

  /** Every piece, oldest first. To draw them, use `watchPieces`. */
  pieces(): Piece<V>[] {
    return this.ask("piece.pieces");
  }

  /** Adds a shape of one solid material as a piece, such as a crate, and returns the id of each joined part. */
  spawnProp(shape: Shape<V>, material: Material, options: { velocity?: VecLike<V>; color?: Color } = {}): number[] {
    return this.ask("piece.spawn", shape, material, options);
  }

  /** Adds a stamp as pieces, with its own materials and colors, and returns their ids. */
  spawnStamp(shape: Shape<V>, { velocity }: { velocity?: VecLike<V> } = {}): number[] {
    return this.ask("piece.spawn", shape, null, { velocity });
  }

  /** Gives a piece an impulse, which is a mass times a velocity, at a point of the world. */
  pushPiece(id: number, impulse: VecLike<V>, point: VecLike<V>): void {
    this.ask("piece.pushPiece", id, impulse, point);
  }

  /** Sets a piece's velocity and its spin, in radians a second. In 2D only the spin about z counts. */
  setPieceVelocity(id: number, velocity: VecLike<V>, spin: VecLike<Vec3> = [0, 0, 0]): void {
    this.ask("piece.setPieceVelocity", id, velocity, spin);
  }

  /** Puts a piece somewhere else at once. */
  setPiecePose(id: number, pose: { position: VecLike<V>; angle?: number; axis?: VecLike<Vec3> }): void {
    this.ask("piece.setPiecePose", id, pose);
  }

  /** Takes a piece along a path, as a door or a lift, and holds it at the end. */
  drivePiece(id: number, path: readonly Leg<V>[], { repeat = false } = {}): void {
    this.ask("piece.drivePiece", id, path, repeat);
  }

  /** Has a driven piece tumble freely. */
  releasePiece(id: number): void {
    this.ask("piece.releasePiece", id);
  }

  /** Takes a piece out of the world. */
  removePiece(id: number): Edited {
    return this.ask("piece.removePiece", id);
  }

  // Characters.

  /**
   * A character with the middle of its feet at a point. It suits the terrain's default preset, or the one that is given.
   * Its `id` counts up by default. Peers that make their characters in different orders have to give them ids.
   */
  createCharacter(
    position: VecLike<V>,
    { preset, id, ...settings }: Partial<CharacterSettings<VecLike<V>>> & { preset?: Preset; id?: number } = {},
  ): Character<V> {
    if (id !== undefined && !(Number.isSafeInteger(id) && id >= 0))
      throw new RangeError("a character's id must be a whole number from 0 up");
    const handle = this.ask<number>("character.createCharacter", position, preset, settings);
    return new Character(this, handle, id ?? this.#nextCharacter++);
  }

  /**
   * A floor on the vertical line through `x` and `z`: the top one, the one `near` a height, or the top one within a `band` of
   * heights. It is the terrain's, or that of some other `ground`.
   */
  sampleGround({
    x,
    z = 0,
    near,
    band,
    ground = [],
  }: {
    x: number;
    z?: number;
    near?: number;
    band?: [number, number];
    ground?: readonly Ground[];
  }): GroundHit<V> | null {
    return this.ask("character.sampleGround", [x, z], near, band, ground);
  }

  /** Ground through evenly spaced heights, from `x` and `z` on. In 3D x runs fastest, and a row has `columns` heights. */
  createHeightfield(
    heights: ArrayLike<number>,
    options: { material?: Material; x?: number; z?: number; spacing?: number; columns?: number } = {},
  ): Ground {
    return new Ground(this, call(this, "character.createHeightfield", [options], Float64Array.from(heights)));
  }

  /** A road along a spline through some points. In 3D it needs a `width`, and each point may have a bank in radians. */
  createRibbon(
    points: readonly VecLike<V>[],
    options: { material?: Material; width?: number; banks?: number[] } = {},
  ): Ground {
    return new Ground(this, this.ask("character.createRibbon", points, options));
  }

  // Drawing.

  /** A watcher of the chunks that have to be drawn again. With `only`, it is for a layer of some materials. */
  watchChunks({ only }: { only?: MaterialFilter } = {}): ChunkWatcher<V> {
    return new ChunkWatcher(this, this.ask("render.watchChunks", { only }));
  }

  /** A watcher of the pieces. */
  watchPieces(): PieceWatcher {
    return new PieceWatcher(this, this.ask("draw.watchPieces"));
  }

  /** All the dust that is in flight. */
  particles(): Dots {
    return this.ask("draw.particles");
  }

  /** A light map, which is dark until its first update. `reach` is how far light goes through air, and `depth` into walls. */
  createLightMap(options: { reach?: number; depth?: number } = {}): LightMap<V> {
    return new LightMap(this, this.ask("light.createLightMap", options));
  }

  /** A stress map, which is blank until its first update. */
  createStressMap(): StressMap<V> {
    return new StressMap(this, this.ask("draw.createStressMap"));
  }

  // State.

  /** A hash of the whole state, as 16 hexadecimal digits. It is the same on every machine, and in Rust. */
  hash(): string {
    return this.ask("state.hash");
  }

  /** The whole state. `fromBytes` opens it in any later release, and so does the `landslip` command as a `.landslip` file. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return this.ask("state.toBytes");
  }

  /** The state as it is, for undo or rollback. */
  snapshot(): Snapshot {
    return new Snapshot(this, this.ask("state.snapshot"));
  }

  /** Takes the state of a snapshot, and goes on exactly as that would have. */
  restore(snapshot: Snapshot): void {
    this.ask("state.restore", snapshot);
  }

  /** A copy that shares the cells until one of the two changes them. */
  clone(): this {
    const copy = new (this.constructor as new (maker: this, handle: number) => this)(this, this.ask("state.clone"));
    copy.#nextCharacter = this.#nextCharacter;
    return copy;
  }
}

function checked(ids: Uint16Array): Uint16Array {
  if (!(ids instanceof Uint16Array)) throw new TypeError("the ids of materials must be in a Uint16Array");
  return ids;
}
