// The visitor's own files, which are read in the page.

import { type AnyTerrain, type Pixels, Terrain2, Terrain3 } from "landslip";

import { fromBytes } from "./engines.js";

/** A larger picture is scaled down, so that a blast is still worth seeing. */
const LONGEST_SIDE = 1200;
const MOST_BYTES = 64 << 20;
/** The noise of a lossy picture, in a channel. */
const TOLERANCE = 24;

/** A picture with no air, which can only be read as all solid. */
export class NoAirError extends Error {}

export async function readTerrain(file: File, isAllSolid: boolean): Promise<AnyTerrain> {
  if (file.size === 0) throw new Error("it is empty");
  if (file.size > MOST_BYTES)
    throw new Error(`it has ${Math.ceil(file.size / 2 ** 20)} MB, and this page takes up to ${MOST_BYTES >> 20}`);
  const extension = file.name.toLowerCase().split(".").pop();
  if (extension === "landslip") return adopted(await fromBytes(await file.arrayBuffer()));
  if (extension === "vox") {
    await Terrain3.init();
    return withRoom(Terrain3.fromVox(await file.arrayBuffer()));
  }
  const pixels = await decode(file);
  const hasAir = pixels.data.some((byte, at) => at % 4 === 3 && byte < 128);
  if (hasAir || isAllSolid) return withRoom(Terrain2.fromImage(pixels, hasAir ? {} : { background: "none" }));
  const background = skyOf(pixels);
  if (!background) throw new NoAirError("it has no transparent pixels and no plain sky, so nothing in it is air");
  return withRoom(Terrain2.fromImage(pixels, { background, tolerance: TOLERANCE }));
}

async function decode(file: File): Promise<Pixels> {
  const image = await createImageBitmap(file).catch(() => {
    throw new Error(
      "it is not a picture that this browser can read, a MagicaVoxel .vox, or a .landslip from this page",
    );
  });
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
  const [width, height] = [Math.ceil(image.width * scale), Math.ceil(image.height * scale)];
  const context = new OffscreenCanvas(width, height).getContext("2d")!;
  // Blending would leave a fringe of the sky's color.
  context.imageSmoothingEnabled = false;
  context.drawImage(image, 0, 0, width, height);
  image.close();
  return context.getImageData(0, 0, width, height);
}

/** The color that most of the top row has, if there is one. */
function skyOf({ width, data }: Pixels): string | undefined {
  const row = Array.from({ length: width }, (_, x) => [...data.subarray(4 * x, 4 * x + 3)]);
  const alike = (color: number[]) =>
    row.filter((other) => other.every((part, at) => Math.abs(part - color[at]!) <= TOLERANCE));
  const sky = row.find((color) => 2 * alike(color).length > width);
  return sky && `#${sky.map((part) => part.toString(16).padStart(2, "0")).join("")}`;
}

/** Gives a map room to fall over in, and lets its weight count. */
function withRoom(terrain: AnyTerrain): AnyTerrain {
  if (Object.keys(terrain.ledger().terrain).length === 0) {
    terrain.dispose();
    throw new Error("it has nothing solid");
  }
  terrain.addMargin(Math.min(Math.ceil(Math.max(...terrain.region!.max) / (terrain.dimensions === 2 ? 12 : 4)), 100));
  terrain.configure({ load: true });
  terrain.markStart();
  return terrain;
}

/** A game's save may have other units than cells, and pieces that its physics engine moved. */
function adopted(terrain: AnyTerrain): AnyTerrain {
  const { origin, cellSize } = terrain.placement;
  const zero = origin.map(() => 0);
  if (cellSize !== 1 || origin.some((part) => part !== 0)) terrain.setPlacement(zero, 1);
  if (terrain.settings.motion === "rigid") {
    terrain.configure({ motion: "tumble" });
    for (const { id, isAsleep, isDriven } of terrain.pieces()) if (!isAsleep && !isDriven) terrain.releasePiece(id);
  }
  return terrain;
}

export function download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const link = Object.assign(document.createElement("a"), {
    download: name,
    href: URL.createObjectURL(new Blob([bytes])),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
