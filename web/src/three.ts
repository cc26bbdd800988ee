/**
 * A terrain as a three.js object.
 *
 * @module
 */

import * as THREE from "three";

import type { ChunkWatcher, Dots, Mesh, PieceWatcher, Triangles } from "./drawing.js";
import type { Terrain3 } from "./terrains.js";
import type { Hit, MaterialFilter, QueryOptions, Vec3 } from "./types.js";

const PARTS = ["opaque", "glow", "water", "glass"] as const;
/** What flows is meshed apart, so that the ground under it is not meshed again in every tick. */
const LAYERS: MaterialFilter[] = [{ phases: ["solid"] }, { phases: ["powder", "liquid", "gas"] }];
/** The linear value of each byte of sRGB. */
const LINEAR = Float32Array.from(
  { length: 256 },
  (_, byte) => new THREE.Color().setRGB(byte / 255, 0, 0, THREE.SRGBColorSpace).r,
);

/** Cubes for single cells, such as the dust or a stress map's cells. */
export class DotsObject extends THREE.Group {
  #cubes: THREE.InstancedMesh | undefined;
  readonly #geometry = new THREE.BoxGeometry();

  constructor(readonly material: THREE.Material = new THREE.MeshLambertMaterial()) {
    super();
  }

  /** Shows these cells in place of the last, as cubes of some size. */
  show({ count, positions, colors }: Dots, size = 1): void {
    const cubes = this.#cubes && this.#cubes.instanceMatrix.count >= count ? this.#cubes : this.#grow(2 * count + 1);
    const [matrices, tints] = [cubes.instanceMatrix, cubes.instanceColor!];
    for (let dot = 0; dot < count; dot++) {
      for (let axis = 0; axis < 3; axis++) {
        matrices.array[16 * dot + 5 * axis] = size;
        matrices.array[16 * dot + 12 + axis] = positions[3 * dot + axis]!;
        tints.array[3 * dot + axis] = LINEAR[colors[4 * dot + axis]!]!;
      }
    }
    [cubes.count, cubes.visible] = [count, count > 0];
    for (const attribute of count > 0 ? [matrices, tints] : []) {
      attribute.clearUpdateRanges();
      attribute.addUpdateRange(0, count * attribute.itemSize);
      attribute.needsUpdate = true;
    }
  }

  #grow(room: number): THREE.InstancedMesh {
    this.#cubes?.removeFromParent().dispose();
    this.#cubes = new THREE.InstancedMesh(this.#geometry, this.material, room);
    this.#cubes.setColorAt(0, new THREE.Color());
    this.#cubes.frustumCulled = false;
    this.add(this.#cubes);
    return this.#cubes;
  }

  /** Frees what it has on the GPU. */
  dispose(): void {
    this.#cubes?.dispose();
    this.#geometry.dispose();
    this.material.dispose();
  }
}

/**
 * Draws a terrain with its pieces and its dust, lit by the scene's lights. Its own space is the terrain's.
 * Call `update` in each frame, after the terrain's `advance`.
 */
export class TerrainObject extends THREE.Group {
  /** The most chunks that an update meshes, of the solids and again of what flows. */
  budget = 32;
  /** The material of each part of a mesh. They can be tuned, as for `wireframe` or `fog`. */
  readonly materials: Readonly<Record<(typeof PARTS)[number], THREE.MeshLambertMaterial | THREE.MeshBasicMaterial>>;

  readonly #layers: { only: MaterialFilter; watcher: ChunkWatcher<Vec3>; chunks: Map<string, THREE.Group> }[];
  readonly #pieceWatcher: PieceWatcher;
  readonly #pieces = new Map<number, THREE.Group>();
  readonly #dust = new DotsObject();
  readonly #cellSize = { value: 1 };

  constructor(readonly terrain: Terrain3) {
    super();
    this.#layers = LAYERS.map((only) => ({ only, watcher: terrain.watchChunks({ only }), chunks: new Map() }));
    this.#pieceWatcher = terrain.watchPieces();
    const clear = { transparent: true, depthWrite: false };
    this.materials = {
      opaque: forCells(new THREE.MeshLambertMaterial(), this.#cellSize, 0.16),
      glow: forCells(new THREE.MeshBasicMaterial({ transparent: true }), this.#cellSize, 0.16),
      water: forCells(new THREE.MeshLambertMaterial(clear), this.#cellSize, 0),
      glass: forCells(new THREE.MeshLambertMaterial(clear), this.#cellSize, 0),
    };
    this.add(this.#dust);
  }

  /** Catches up with the terrain. Chunks that are near `focus`, such as the camera, come first. */
  update(focus: THREE.Object3D = this): void {
    const near = this.worldToLocal(focus.getWorldPosition(new THREE.Vector3()));
    this.#cellSize.value = this.terrain.placement.cellSize;
    for (const { only, watcher, chunks } of this.#layers) {
      for (const { chunk, isEmpty } of watcher.take(near, this.budget)) {
        const mesh = isEmpty ? null : this.terrain.mesh(chunk, { only });
        this.#replace(chunks, chunk.join(), mesh)?.position.fromArray(mesh!.origin);
      }
    }
    const { retired, reshaped, moved, poses } = this.#pieceWatcher.changes();
    for (const id of retired) this.#replace(this.#pieces, id, null);
    for (const id of reshaped) this.#replace(this.#pieces, id, this.terrain.meshPiece(id));
    moved.forEach((id, number) => {
      this.#pieces.get(id)?.position.fromArray(poses, 7 * number);
      this.#pieces.get(id)?.quaternion.fromArray(poses, 7 * number + 3);
    });
    this.#dust.show(this.terrain.particles(), this.#cellSize.value);
  }

  /** The first cell of the terrain or of a piece on a ray of the scene, such as a `Raycaster`'s. The hit is in the terrain's space. */
  pick(ray: THREE.Ray, options: QueryOptions = {}): Hit<Vec3> | null {
    this.updateWorldMatrix(true, false);
    const { origin, direction } = ray.clone().applyMatrix4(this.matrixWorld.clone().invert());
    return this.terrain.castRay(origin, direction, { movingPieces: true, ...options });
  }

  /** Frees what it has on the GPU and in the engine. The terrain stays. */
  dispose(): void {
    for (const { watcher, chunks } of this.#layers) {
      for (const key of chunks.keys()) this.#replace(chunks, key, null);
      watcher.dispose();
    }
    for (const id of this.#pieces.keys()) this.#replace(this.#pieces, id, null);
    for (const held of [this.#pieceWatcher, this.#dust, ...Object.values(this.materials)]) held.dispose();
  }

  #replace<Key>(shown: Map<Key, THREE.Group>, key: Key, mesh: Mesh | null): THREE.Group | undefined {
    for (const part of shown.get(key)?.removeFromParent().children ?? []) (part as THREE.Mesh).geometry.dispose();
    shown.delete(key);
    const parts = PARTS.flatMap((name) => (mesh?.[name] ? [this.#part(mesh[name], name)] : []));
    if (parts.length === 0) return undefined;
    const group = new THREE.Group().add(...parts);
    shown.set(key, group);
    this.add(group);
    return group;
  }

  #part({ positions, normals, colors, openness, indices }: Triangles, name: (typeof PARTS)[number]): THREE.Mesh {
    const geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(positions, 3))
      .setAttribute("normal", new THREE.BufferAttribute(normals, 3))
      .setAttribute("color", new THREE.BufferAttribute(colors, 4, true))
      .setAttribute("openness", new THREE.BufferAttribute(openness, 1))
      .setIndex(new THREE.BufferAttribute(indices, 1));
    // A piece's mesh is from its center. The grain needs the corners of cells at whole numbers.
    const offset = new THREE.Vector3(...positions.subarray(0, 3).map((part) => part % this.#cellSize.value));
    if (offset.lengthSq() > 0) geometry.translate(-offset.x, -offset.y, -offset.z);
    const part = new THREE.Mesh(geometry, this.materials[name]);
    part.position.copy(offset);
    [part.castShadow, part.receiveShadow] = [name === "opaque", true];
    return part;
  }
}

/** Has a material read sRGB colors and openness, and vary each cell's brightness by a `grain`, which merged faces cannot carry. */
function forCells<T extends THREE.Material>(material: T, cellSize: { value: number }, grain: number): T {
  material.vertexColors = true;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, { cellSize, grain: { value: grain } });
    shader.vertexShader =
      `attribute float openness; uniform float cellSize; varying vec3 vCell;\n${shader.vertexShader}`.replace(
        "#include <color_vertex>",
        `#include <color_vertex>
      vColor.rgb = pow(vColor.rgb, vec3(2.2)) * (0.45 + 0.55 * openness);
      vCell = position / cellSize - 0.5 * normal;`,
      );
    shader.fragmentShader = `uniform float grain; varying vec3 vCell;\n${shader.fragmentShader}`.replace(
      "#include <color_fragment>",
      `#include <color_fragment>
      float chance = fract(sin(dot(floor(vCell), vec3(12.99, 78.23, 37.72))) * 437.585);
      diffuseColor.rgb *= 1.0 + grain * (2.0 * chance - 1.0);`,
    );
  };
  return material;
}
