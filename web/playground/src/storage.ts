// The work in hand, which the browser keeps for each scene.

import { createStore, del, get, set } from "idb-keyval";

import { fromBytes, terrainKind } from "./engines.js";
import { type Exhibit, OWN } from "./gallery.js";
import { World } from "./world.js";

const store = createStore("landslip-playground", "worlds");
const ORIGINAL = "own-original";

/** A browser may keep nothing, as in some private windows. The page then starts afresh, and a failed save is told of. */
async function read<T>(key: string): Promise<T | undefined> {
  try {
    return await get<T>(key, store);
  } catch {
    return undefined;
  }
}

export const lastExhibit = () => read<string>("exhibit");
export const hasOwnFile = async () => (await read(ORIGINAL)) !== undefined;
export const keepExhibit = async ({ id }: Exhibit) => set("exhibit", id, store);
export const keepWork = async ({ id }: Exhibit, world: World) => set(id, world.terrain.toBytes(), store);
export const forgetWork = async ({ id }: Exhibit) => del(id, store);

let original: Uint8Array | undefined;

/** Takes the state that the visitor's own file starts from, in place of the last one's. */
export async function keepOwnFile(bytes: Uint8Array): Promise<void> {
  original = bytes;
  await Promise.all([forgetWork(OWN), set(ORIGINAL, bytes, store)]);
}

/** An exhibit's world as the visitor left it, or else at its start. `onLoss` is told if what was kept cannot be opened. */
export async function openWorld(exhibit: Exhibit, onLoss: (cause: unknown) => void): Promise<World> {
  const [work, own] = await Promise.all([
    read<Uint8Array>(exhibit.id),
    exhibit.text ? undefined : (original ?? read<Uint8Array>(ORIGINAL)),
  ]);
  const scene = exhibit.text
    ? (await terrainKind(exhibit.is3D ? 3 : 2)).parseScene(exhibit.text, exhibit.id)
    : undefined;
  const terrain = scene?.terrain ?? (await fromBytes(own ?? new Uint8Array()));
  if (!work) return new World(terrain, scene);
  try {
    // The scene keeps its terrain, and goes on from the tick that was saved.
    const saved = await fromBytes(work);
    const snapshot = saved.snapshot();
    terrain.restore(snapshot);
    for (const held of [snapshot, saved]) held.dispose();
    return Object.assign(new World(terrain, scene), { isTouched: true });
  } catch (cause) {
    onLoss(cause);
    return new World(terrain, scene);
  }
}
