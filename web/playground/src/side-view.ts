// A 2D world on a canvas.

import type { Box, ChunkWatcher, Dots, Picture, PieceWatcher, Terrain2, Vec2 } from "landslip";

import { type Point, clamp } from "./vectors.js";
import { type Aim, FIGURE, type Spot, type View } from "./view.js";
import type { World } from "./world.js";

const CHUNKS_PER_FRAME = 200;
const BEYOND_THE_EDGE = "#171a21";
/** On a phone, the whole width of a wide terrain would be too small to aim at. */
const LEAST_USUAL_SCALE = 0.76;
const DAYLIGHT_DEPTH = 40;
/** The most cells across the view of an infinite world, all of which are simulated. */
const WIDEST = 1100;

/** Cells as a canvas with a pixel for each. */
class Tile {
  readonly canvas = new OffscreenCanvas(1, 1);
  region: Box<Vec2> = { min: [0, 0], max: [0, 0] };

  set({ region, width, height, data }: Picture): this {
    // The canvas is kept if it is large enough, as the dust has another size in each frame.
    if (width > this.canvas.width) this.canvas.width = width;
    if (height > this.canvas.height) this.canvas.height = height;
    this.canvas.getContext("2d")?.putImageData(new ImageData(data, width), 0, 0);
    this.region = region;
    return this;
  }
}

export class SideView implements View {
  focus: Vec2;
  /** CSS pixels to a cell. */
  #scale = 1;
  #zoom = 1;
  readonly #canvas = document.createElement("canvas");
  readonly #context = this.#canvas.getContext("2d")!;
  readonly #bounds: Box<Vec2> | null;
  readonly #chunkWatcher: ChunkWatcher<Vec2>;
  readonly #pieceWatcher: PieceWatcher;
  readonly #chunks = new Map<string, Tile>();
  readonly #pieces = new Map<number, { tile: Tile; pivot: Vec2; pose: ArrayLike<number> }>();
  readonly #dotTiles = { behind: new Tile(), dust: new Tile(), stress: new Tile() };
  #stress: Dots | undefined;

  constructor(
    private readonly stage: HTMLElement,
    private readonly world: World,
    private readonly terrain: Terrain2,
  ) {
    this.#bounds = terrain.region;
    this.focus = terrain.viewers()[0]?.center ?? this.#bounds?.min ?? [0, 0];
    this.#chunkWatcher = terrain.watchChunks();
    this.#pieceWatcher = terrain.watchPieces();
    stage.prepend(this.#canvas);
    this.#frame();
  }

  get sight(): number {
    return Math.hypot(this.stage.clientWidth, this.stage.clientHeight) / this.#scale / 2 + 64;
  }

  aim({ x, y }: Spot): Aim {
    const [right, down] = [x - this.stage.clientWidth / 2, y - this.stage.clientHeight / 2];
    const point = [this.focus[0] + right / this.#scale, this.focus[1] - down / this.#scale];
    return { point, forward: [0, 0], depth: 0, cellSize: this.#scale };
  }

  look(right: number, down: number): void {
    this.moveTo([this.focus[0] - right / this.#scale, this.focus[1] + down / this.#scale]);
  }

  zoom(factor: number): void {
    this.#zoom = clamp(this.#zoom * factor, 0.5, 12);
  }

  way(right: number, forward: number): Point {
    return [right, forward];
  }

  moveTo([x = 0, y = 0]: Point): void {
    this.focus = [x, y];
  }

  showStress(cells: Dots | undefined): void {
    this.#stress = cells;
  }

  dispose(): void {
    this.#canvas.remove();
    this.#chunkWatcher.dispose();
    this.#pieceWatcher.dispose();
  }

  /** Works out the scale, and keeps the view on the terrain. */
  #frame(): void {
    const [width, height] = [this.stage.clientWidth || 1, this.stage.clientHeight || 1];
    if (!this.#bounds) {
      this.#scale = Math.max(2 * this.#zoom, Math.max(width, height) / WIDEST);
      return;
    }
    const { min, max } = this.#bounds;
    const [across, up] = [width / (max[0] - min[0]), height / (max[1] - min[1])];
    const usual = Math.min(up, Math.max(across, LEAST_USUAL_SCALE));
    this.#scale = Math.max(usual * this.#zoom, Math.min(across, up));
    const [halfWidth, halfHeight] = [width / this.#scale / 2, height / this.#scale / 2];
    const x =
      this.#scale > across ? clamp(this.focus[0], min[0] + halfWidth, max[0] - halfWidth) : (min[0] + max[0]) / 2;
    this.focus = [x, Math.max(Math.min(this.focus[1], max[1] - halfHeight), min[1] + halfHeight)];
  }

  draw(): void {
    this.#frame();
    this.#catchUp();
    const [canvas, context, density] = [this.#canvas, this.#context, Math.min(devicePixelRatio, 2)];
    const [width, height] = [
      Math.round(this.stage.clientWidth * density),
      Math.round(this.stage.clientHeight * density),
    ];
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    const scale = this.#scale * density;
    const toX = (x: number) => width / 2 + (x - this.focus[0]) * scale;
    const toY = (y: number) => height / 2 - (y - this.focus[1]) * scale;
    // Whole pixels, or a seam would show between chunks.
    const rectangle = ({ min, max }: Box<Point>): [number, number, number, number] => {
      const [left, top] = [Math.round(toX(min[0]!)), Math.round(toY(max[1]!))];
      return [left, top, Math.round(toX(max[0]!)) - left, Math.round(toY(min[1]!)) - top];
    };
    const put = (tile: Tile | undefined) => {
      if (!tile) return;
      const { min, max } = tile.region;
      context.drawImage(tile.canvas, 0, 0, max[0] - min[0], max[1] - min[1], ...rectangle(tile.region));
    };

    context.clearRect(0, 0, width, height);
    context.imageSmoothingEnabled = scale < 1;
    if (!this.#bounds) {
      // Under the sea's level there are only caves and deep water, in which no sky should show.
      const depths = context.createLinearGradient(0, toY(0), 0, toY(-DAYLIGHT_DEPTH));
      depths.addColorStop(0, `${BEYOND_THE_EDGE}00`);
      depths.addColorStop(1, BEYOND_THE_EDGE);
      context.fillStyle = depths;
      context.fillRect(0, 0, width, height);
    }
    for (const tile of this.#chunks.values()) put(tile);
    put(this.#tileOf(this.#stress, this.#dotTiles.stress));
    put(this.#tileOf(this.terrain.cellsBehindPieces(), this.#dotTiles.behind));
    for (const { tile, pivot, pose } of this.#pieces.values()) {
      const [cos, sin] = [Math.cos(pose[2]!) * scale, Math.sin(pose[2]!) * scale];
      context.setTransform(cos, -sin, sin, cos, toX(pose[0]!), toY(pose[1]!));
      context.drawImage(tile.canvas, tile.region.min[0] - pivot[0], pivot[1] - tile.region.max[1]);
    }
    context.resetTransform();
    put(this.#tileOf(this.terrain.particles(), this.#dotTiles.dust));
    if (this.world.walker) drawWalker(context, rectangle(this.world.walker.bounds));
    if (this.#bounds) {
      const [left, , across] = rectangle(this.#bounds);
      context.fillStyle = BEYOND_THE_EDGE;
      context.fillRect(0, 0, Math.max(left, 0), height);
      context.fillRect(Math.min(left + across, width), 0, width, height);
    }
  }

  #catchUp(): void {
    for (const { chunk, region, isEmpty } of this.#chunkWatcher.take(this.focus, CHUNKS_PER_FRAME)) {
      const key = chunk.join();
      if (isEmpty) this.#chunks.delete(key);
      else this.#chunks.set(key, (this.#chunks.get(key) ?? new Tile()).set(this.terrain.paint(region)));
    }
    const { retired, reshaped, moved, poses } = this.#pieceWatcher.changes();
    for (const id of retired) this.#pieces.delete(id);
    for (const id of reshaped) {
      const painted = this.terrain.paintPiece(id);
      if (painted) this.#pieces.set(id, { tile: new Tile().set(painted.picture), pivot: painted.pivot, pose: [] });
    }
    moved.forEach((id, number) => {
      const piece = this.#pieces.get(id);
      if (piece) piece.pose = poses.slice(3 * number, 3 * number + 3);
    });
  }

  /** The dots that are in sight, as one picture. A call to the canvas for each would be far slower. */
  #tileOf(dots: Dots | undefined, tile: Tile): Tile | undefined {
    if (!dots?.count) return undefined;
    const { count, positions, colors } = dots;
    const region: Box<Vec2> = { min: [Infinity, Infinity], max: [-Infinity, -Infinity] };
    for (const axis of [0, 1] as const) {
      let [least, most] = [Infinity, -Infinity];
      for (let dot = 0; dot < count; dot++) {
        least = Math.min(least, positions[2 * dot + axis]!);
        most = Math.max(most, positions[2 * dot + axis]!);
      }
      const half = (axis === 0 ? this.stage.clientWidth : this.stage.clientHeight) / this.#scale / 2;
      region.min[axis] = Math.floor(Math.max(least, this.focus[axis] - half));
      region.max[axis] = Math.floor(Math.min(most, this.focus[axis] + half)) + 1;
    }
    const [width, height] = [region.max[0] - region.min[0], region.max[1] - region.min[1]];
    if (width <= 0 || height <= 0) return undefined;
    const [pixels, rgba] = [new Uint32Array(width * height), new Uint32Array(colors.buffer)];
    for (let dot = 0; dot < count; dot++) {
      const x = Math.floor(positions[2 * dot]!) - region.min[0];
      const y = region.max[1] - 1 - Math.floor(positions[2 * dot + 1]!);
      if (x >= 0 && x < width && y >= 0 && y < height) pixels[y * width + x] = rgba[dot]!;
    }
    return tile.set({ region, width, height, data: new Uint8ClampedArray(pixels.buffer) });
  }
}

function drawWalker(
  context: CanvasRenderingContext2D,
  [left, top, width, height]: [number, number, number, number],
): void {
  for (const { share, color } of FIGURE) {
    context.fillStyle = color;
    context.fillRect(left, Math.floor(top), width, Math.ceil(share * height));
    top += share * height;
  }
}
