/**
 * A terrain as a Phaser game object.
 *
 * @module
 */

import Phaser from "phaser";

import type { ChunkWatcher, Dots, Picture, PieceWatcher } from "./drawing.js";
import { Masks } from "./masks.js";
import { stamp } from "./shapes.js";
import type { Terrain2 } from "./terrains.js";
import type { Axis, QueryOptions, Vec2 } from "./types.js";

type Image = Phaser.GameObjects.Image;
type Sprite = Image | Phaser.GameObjects.Sprite;

let texturesMade = 0;

/**
 * Draws a terrain with its pieces and its dust, and runs its ticks. It adds itself to the scene, and emits each of the terrain's
 * events by its `type`.
 *
 * Its position is the top left corner of a bounded terrain, or the origin of an infinite one. The terrain's y is up and the
 * scene's is down, so pass points through `toTerrain` and `toScene`.
 */
export class TerrainObject extends Phaser.GameObjects.Container {
  /** Whether it advances the terrain in each frame. A game that runs the ticks itself turns this off. */
  advances = true;
  /** The most chunks that it paints in a frame. */
  budget = 256;

  readonly #chunkWatcher: ChunkWatcher<Vec2>;
  readonly #pieceWatcher: PieceWatcher;
  readonly #chunks = new Map<string, Image>();
  readonly #pieces = new Map<number, Image>();
  readonly #masks: Masks;
  readonly #ground: Phaser.GameObjects.Container;
  readonly #behind: Phaser.GameObjects.Graphics;
  readonly #loose: Phaser.GameObjects.Container;
  readonly #dust: Phaser.GameObjects.Graphics;
  /** The point of the terrain that is at the object's position. */
  readonly #corner: Vec2;

  constructor(
    scene: Phaser.Scene,
    readonly terrain: Terrain2,
    x = 0,
    y = 0,
  ) {
    super(scene, x, y);
    const {
      region,
      placement: { origin, cellSize },
    } = terrain;
    this.#corner = region ? [origin[0] + region.min[0] * cellSize, origin[1] + region.max[1] * cellSize] : [0, 0];
    this.#masks = new Masks(terrain);
    this.#chunkWatcher = terrain.watchChunks();
    this.#pieceWatcher = terrain.watchPieces();
    this.#ground = scene.add.container();
    this.#behind = scene.add.graphics();
    this.#loose = scene.add.container();
    this.#dust = scene.add.graphics();
    this.add([this.#ground, this.#behind, this.#loose, this.#dust]);
    scene.add.existing(this);

    const { events } = scene;
    const frame = (_time: number, milliseconds: number) => this.#frame(milliseconds / 1000);
    events.on(Phaser.Scenes.Events.POST_UPDATE, frame);
    this.once(Phaser.GameObjects.Events.DESTROY, () => {
      events.off(Phaser.Scenes.Events.POST_UPDATE, frame);
      for (const held of [this.#chunkWatcher, this.#pieceWatcher]) held.dispose();
      this.#masks.forget();
    });
  }

  /** The terrain's point for one of the scene's. It follows the object's position, scale and rotation. */
  toTerrain(x: number, y: number): Vec2 {
    const local = this.getWorldTransformMatrix().applyInverse(x, y);
    return [this.#corner[0] + local.x, this.#corner[1] - local.y];
  }

  /** The scene's point for one of the terrain's. */
  toScene([x, y]: Vec2): { x: number; y: number } {
    const point = this.getWorldTransformMatrix().transformPoint(x - this.#corner[0], this.#corner[1] - y);
    return { x: point.x, y: point.y };
  }

  /** Whether an opaque pixel of a sprite, as it is placed, turned, scaled and flipped, is on a solid cell of the terrain or of a piece. */
  overlapsSprite(sprite: Sprite, options: QueryOptions = {}): boolean {
    const matrix = sprite.getWorldTransformMatrix();
    const { frame, displayOriginX, displayOriginY, flipX, flipY } = sprite;
    // A frame from an atlas may have been trimmed. It is flipped about its pivot, or else within the size that it had.
    const mirrorX = frame.customPivot ? 2 * displayOriginX : frame.realWidth;
    const mirrorY = frame.customPivot ? 2 * displayOriginY : frame.realHeight;
    const left = (flipX ? mirrorX - frame.x - frame.cutWidth : frame.x) - displayOriginX;
    const top = (flipY ? mirrorY - frame.y - frame.cutHeight : frame.y) - displayOriginY;
    const at = (right: number, down: number) => {
      const [across, along] = [flipX ? 1 - right : right, flipY ? 1 - down : down];
      const { x, y } = matrix.transformPoint(left + across * frame.cutWidth, top + along * frame.cutHeight);
      return new Phaser.Math.Vector2(...this.toTerrain(x, y));
    };
    const [rightward, upward] = [at(1, 1).subtract(at(0, 1)), at(0, 0).subtract(at(0, 1))];
    const { cellSize } = this.terrain.placement;
    if (rightward.cross(upward) === 0) return false;
    const cellsAlong = (side: Phaser.Math.Vector2) => Math.max(Math.round(side.length() / cellSize), 1);
    const [width, height] = [cellsAlong(rightward), cellsAlong(upward)];
    const flip: Axis[] = rightward.cross(upward) < 0 ? ["y"] : [];
    // A single cell that is turned may cover no cell's center.
    const angle = width * height > 1 ? rightward.angle() : 0;
    const shape = stamp(this.#masks.of(frame, width, height), at(0.5, 0.5), { flip, angle });
    return this.terrain.overlaps(shape, { movingPieces: true, ...options });
  }

  /** `overlapsSprite` reads each frame's pixels once. Call this after drawing on a texture that it has tested. */
  forgetSprites(): void {
    this.#masks.forget();
  }

  #frame(seconds: number): void {
    if (this.active && this.advances) {
      this.terrain.advance(seconds);
      for (const event of this.terrain.events()) this.emit(event.type, event);
      // A listener may have destroyed it.
      if (!this.scene) return;
    }
    const { origin, cellSize } = this.terrain.placement;
    this.#drawChunks(origin, cellSize);
    this.#drawPieces(cellSize);
    this.#drawDots(this.#behind, this.terrain.cellsBehindPieces(), cellSize);
    this.#drawDots(this.#dust, this.terrain.particles(), cellSize);
  }

  #drawChunks(origin: Vec2, cellSize: number): void {
    const { x, y } = this.scene.cameras.main.midPoint;
    for (const { chunk, region, isEmpty } of this.#chunkWatcher.take(this.toTerrain(x, y), this.budget)) {
      const key = chunk.join();
      if (isEmpty) {
        this.#chunks.get(key)?.destroy();
        this.#chunks.delete(key);
        continue;
      }
      const image = this.#show(this.terrain.paint(region), this.#ground, this.#chunks.get(key));
      const [left, top] = [origin[0] + region.min[0] * cellSize, origin[1] + region.max[1] * cellSize];
      this.#chunks.set(
        key,
        image
          .setOrigin(0)
          .setScale(cellSize)
          .setPosition(left - this.#corner[0], this.#corner[1] - top),
      );
    }
  }

  #drawPieces(cellSize: number): void {
    const { retired, reshaped, moved, poses } = this.#pieceWatcher.changes();
    for (const id of [...retired, ...reshaped]) {
      this.#pieces.get(id)?.destroy();
      this.#pieces.delete(id);
    }
    for (const id of reshaped) {
      const painted = this.terrain.paintPiece(id);
      if (!painted) continue;
      const { picture, pivot } = painted;
      const image = this.#show(picture, this.#loose).setScale(cellSize);
      this.#pieces.set(id, image.setDisplayOrigin(pivot[0] - picture.region.min[0], picture.region.max[1] - pivot[1]));
    }
    moved.forEach((id, number) => {
      const [x = 0, y = 0, angle = 0] = poses.subarray(3 * number);
      this.#pieces
        .get(id)
        ?.setPosition(x - this.#corner[0], this.#corner[1] - y)
        .setRotation(-angle);
    });
  }

  /** Puts a picture in an image of its size, or else in a new one that owns its texture. */
  #show(picture: Picture, layer: Phaser.GameObjects.Container, image?: Image): Image {
    if (!image) {
      const key = `landslip-${texturesMade++}`;
      const { textures } = this.scene;
      textures.createCanvas(key, picture.width, picture.height);
      image = this.scene.add.image(0, 0, key).once(Phaser.GameObjects.Events.DESTROY, () => textures.remove(key));
      layer.add(image);
    }
    const texture = image.texture as Phaser.Textures.CanvasTexture;
    texture.context.putImageData(new ImageData(picture.data, picture.width), 0, 0);
    texture.refresh().setFilter(Phaser.Textures.FilterMode.NEAREST);
    return image;
  }

  #drawDots(graphics: Phaser.GameObjects.Graphics, { count, positions, colors }: Dots, size: number): void {
    graphics.clear();
    const rgba = new DataView(colors.buffer);
    for (let dot = 0; dot < count; dot++) {
      const color = rgba.getUint32(4 * dot);
      const [x, y] = [positions[2 * dot]! - this.#corner[0], this.#corner[1] - positions[2 * dot + 1]!];
      graphics.fillStyle(color >>> 8, (color & 255) / 255).fillRect(x - size / 2, y - size / 2, size, size);
    }
  }
}
