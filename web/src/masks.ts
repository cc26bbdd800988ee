// The opaque pixels of Phaser's frames, as stamps.

import type Phaser from "phaser";

import { pixelsOf } from "./images.js";
import type { Stamp } from "./shapes.js";
import type { Terrain2 } from "./terrains.js";

/** The most sizes of one frame that are kept. A sprite that keeps growing would otherwise leave a mask for each. */
const MOST_SIZES = 16;

export class Masks {
  #known = new WeakMap<Phaser.Textures.Frame, Map<string, Stamp>>();

  constructor(private readonly terrain: Terrain2) {}

  /** A frame at a size in cells. A cell is in it if any of its pixels is opaque, so that nothing thin is lost. */
  of(frame: Phaser.Textures.Frame, width: number, height: number): Stamp {
    const [sizes, key] = [this.#known.get(frame) ?? new Map<string, Stamp>(), `${width}x${height}`];
    const known = sizes.get(key);
    if (known) return known;
    if (sizes.size >= MOST_SIZES) {
      for (const mask of sizes.values()) mask.dispose();
      sizes.clear();
    }
    const { width: across, height: down, data: pixels } = pixelsOf(canvasOf(frame));
    const data = new Uint8Array(4 * width * height);
    for (let y = 0; y < down; y++) {
      for (let x = 0; x < across; x++) {
        if (pixels[4 * (y * across + x) + 3]! < 128) continue;
        const [[left, right], [top, bottom]] = [cellsOf(x, across, width), cellsOf(y, down, height)];
        for (let row = top; row < bottom; row++) data.fill(255, 4 * (row * width + left), 4 * (row * width + right));
      }
    }
    const mask = this.terrain.createStamp({ width, height, data });
    this.#known.set(frame, sizes.set(key, mask));
    return mask;
  }

  forget(): void {
    this.#known = new WeakMap();
  }
}

/** The cells that a pixel reaches into, where a line of pixels is as long as one of cells. */
function cellsOf(pixel: number, pixels: number, cells: number): [number, number] {
  return [Math.floor((pixel * cells) / pixels), Math.ceil(((pixel + 1) * cells) / pixels)];
}

function canvasOf({
  source: { image },
  texture,
  cutX,
  cutY,
  cutWidth,
  cutHeight,
}: Phaser.Textures.Frame): OffscreenCanvas {
  if (!(image instanceof HTMLImageElement || image instanceof HTMLCanvasElement || image instanceof ImageBitmap)) {
    throw new Error(`the pixels of "${texture.key}" are not in an image or a canvas`);
  }
  const canvas = new OffscreenCanvas(cutWidth, cutHeight);
  canvas.getContext("2d")?.drawImage(image, -cutX, -cutY);
  return canvas;
}
