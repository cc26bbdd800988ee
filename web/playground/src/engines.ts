// The engine for 3D is downloaded only when a world needs it.

import { type AnyTerrain, Terrain2, Terrain3, dimensionsOf } from "landslip";

export async function terrainKind(dimensions: 2 | 3): Promise<typeof Terrain2 | typeof Terrain3> {
  const kind = dimensions === 2 ? Terrain2 : Terrain3;
  await kind.init();
  return kind;
}

export async function fromBytes(bytes: ArrayBuffer | Uint8Array): Promise<AnyTerrain> {
  return (await terrainKind(dimensionsOf(bytes))).fromBytes(bytes);
}
