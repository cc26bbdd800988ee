import { viewOf } from "./engine.js";
import type { ImageSource, MapOptions, Pixels } from "./types.js";

export function pixelsOf(image: ImageSource): Pixels {
  if (typeof image !== "object" || image === null) throw new TypeError("expected an image, a canvas, or pixels");
  if ("data" in image) return { width: image.width, height: image.height, data: viewOf(image.data) };
  const [width, height] =
    "naturalWidth" in image ? [image.naturalWidth, image.naturalHeight] : [image.width, image.height];
  if (!(width > 0 && height > 0)) throw new Error("the image has no pixels; has it loaded?");
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error(`the browser has no canvas for an image of ${width}x${height}`);
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, width, height);
}

/** The options with their tables as lists, in which a key can be a number. */
export function tableOf({ colors = {}, palette = {}, ...rest }: MapOptions): unknown {
  const indices = Object.entries(palette).map(([index, material]) => [Number(index), material]);
  return { ...rest, colors: Object.entries(colors), palette: indices };
}
