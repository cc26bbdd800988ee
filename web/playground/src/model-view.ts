// A 3D world through three.js, from a camera that circles a point.

import type { Dots, Terrain3 } from "landslip";
import { DotsObject, TerrainObject } from "landslip/three";
import * as THREE from "three";

import { type Point, clamp } from "./vectors.js";
import { type Aim, FIGURE, type Spot, type View } from "./view.js";
import type { World } from "./world.js";

const FIELD_OF_VIEW = 40;
const SIGHT = 112;
const HAZE = "#b9d3e9";
const SUN = new THREE.Vector3(-0.45, 0.8, 0.55).normalize();

let shared: THREE.WebGLRenderer | undefined;

/** A browser allows only a few WebGL contexts, so every view uses one. */
export function sharedRenderer(): THREE.WebGLRenderer {
  return (shared ??= new THREE.WebGLRenderer({ antialias: true, alpha: true }));
}

export class ModelView implements View {
  readonly sight = SIGHT;
  readonly #target = new THREE.Vector3();
  readonly #orbit = new THREE.Spherical(1, 1.15, 0.5);
  /** The radius of what is to be seen. */
  readonly #size: number;
  readonly #scene = new THREE.Scene();
  readonly #camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW);
  readonly #sun = new THREE.DirectionalLight("#fff3df", 2.3);
  readonly #ground: TerrainObject;
  readonly #stress = new DotsObject();
  readonly #figure: THREE.Mesh<THREE.BoxGeometry, THREE.MeshLambertMaterial>[] = [];
  readonly #floor: number | undefined;

  constructor(
    private readonly stage: HTMLElement,
    private readonly renderer: THREE.WebGLRenderer,
    private readonly world: World,
    terrain: Terrain3,
  ) {
    const { region } = terrain;
    if (region) {
      const box = new THREE.Box3(new THREE.Vector3(...region.min), new THREE.Vector3(...region.max));
      box.getCenter(this.#target).y = 0.7 * box.min.y + 0.3 * box.max.y;
      [this.#size, this.#floor] = [box.min.distanceTo(box.max) / 2, box.min.y];
    } else {
      this.#target.fromArray(terrain.viewers()[0]?.center ?? [0, 0, 0]);
      [this.#size, this.#orbit.phi] = [SIGHT, 1.0];
      this.#scene.background = new THREE.Color(HAZE);
      this.#scene.fog = new THREE.Fog(HAZE);
    }
    const narrowness = Math.max(1, (1.15 * stage.clientHeight) / stage.clientWidth);
    this.#orbit.radius = region ? 2.3 * this.#size * narrowness : 85;

    this.#ground = new TerrainObject(terrain);
    this.renderer.shadowMap.enabled = true;
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(2048);
    this.#sun.shadow.normalBias = this.#size / 300;
    const size = this.#size;
    Object.assign(this.#sun.shadow.camera, { left: -size, right: size, bottom: -size, top: size, far: 4 * size });
    let top = 1;
    for (const { share, color } of FIGURE) {
      const geometry = new THREE.BoxGeometry(1, share, 1).translate(0, top - share / 2, 0);
      this.#figure.push(
        Object.assign(new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color })), { castShadow: true }),
      );
      top -= share;
    }
    const sky = new THREE.HemisphereLight("#dcebff", "#9a8c78", 1.6);
    this.#scene.add(this.#ground, this.#stress, this.#sun, this.#sun.target, sky, ...this.#figure);
    stage.prepend(this.renderer.domElement);
    this.#placeCamera();
  }

  get focus(): Point {
    return this.#target.toArray();
  }

  draw(): void {
    const size = new THREE.Vector2(this.stage.clientWidth, this.stage.clientHeight)
      .multiplyScalar(Math.min(devicePixelRatio, 2))
      .floor();
    if (!this.renderer.getSize(new THREE.Vector2()).equals(size)) this.renderer.setSize(size.x, size.y, false);
    this.#placeCamera();
    // In whole cells, so that shadows do not crawl as the view moves.
    this.#sun.target.position.copy(this.#target).round();
    this.#sun.position.copy(this.#sun.target.position).addScaledVector(SUN, 2 * this.#size);
    const { fog } = this.#scene;
    if (fog instanceof THREE.Fog)
      [fog.near, fog.far] = [this.#orbit.radius + 0.3 * SIGHT, this.#orbit.radius + 0.8 * SIGHT];
    const walker = this.world.walker;
    for (const band of this.#figure) {
      band.visible = walker !== undefined;
      if (!walker) continue;
      band.position.fromArray(walker.position);
      band.scale.fromArray(walker.settings.size);
    }
    this.#ground.update(this.#sun.target);
    this.renderer.render(this.#scene, this.#camera);
  }

  #placeCamera(): void {
    const camera = this.#camera;
    camera.position.setFromSpherical(this.#orbit).add(this.#target);
    camera.lookAt(this.#target);
    camera.aspect = this.stage.clientWidth / (this.stage.clientHeight || 1);
    [camera.near, camera.far] = [this.#orbit.radius / 50, this.#orbit.radius + 4 * this.#size];
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  aim({ x, y }: Spot, depth?: number): Aim | undefined {
    const [raycaster, { clientWidth, clientHeight }] = [new THREE.Raycaster(), this.stage];
    raycaster.setFromCamera(new THREE.Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight), this.#camera);
    const { ray } = raycaster;
    const slant = ray.direction.dot(this.#camera.getWorldDirection(new THREE.Vector3()));
    const hit =
      depth === undefined ? this.#ground.pick(ray, { only: { phases: ["solid", "powder", "liquid"] } }) : null;
    const toFloor =
      this.#floor === undefined ? null : ray.distanceToPlane(new THREE.Plane(THREE.Object3D.DEFAULT_UP, -this.#floor));
    const distance = depth === undefined ? (hit?.distance ?? toFloor) : depth / slant;
    if (distance === null || distance > this.#camera.far) return undefined;
    const cellSize = clientHeight / (2 * distance * slant * Math.tan(THREE.MathUtils.degToRad(FIELD_OF_VIEW / 2)));
    const point = ray.at(distance, new THREE.Vector3()).toArray();
    return { point, forward: ray.direction.toArray(), depth: distance * slant, cellSize };
  }

  look(right: number, down: number): void {
    this.#orbit.theta -= right / 200;
    this.#orbit.phi = clamp(this.#orbit.phi - down / 200, 0.15, 1.55);
  }

  zoom(factor: number): void {
    this.#orbit.radius = clamp(this.#orbit.radius / factor, 10, 6 * this.#size);
  }

  way(right: number, forward: number): Point {
    return new THREE.Vector3(right, 0, -forward)
      .clampLength(0, 1)
      .applyAxisAngle(THREE.Object3D.DEFAULT_UP, this.#orbit.theta)
      .toArray();
  }

  moveTo(focus: Point): void {
    this.#target.fromArray(focus);
  }

  showStress(cells: Dots | undefined): void {
    this.#stress.visible = cells !== undefined;
    if (cells) this.#stress.show(cells, 1.04);
  }

  dispose(): void {
    this.renderer.domElement.remove();
    const figure = this.#figure.flatMap((band) => [band.geometry, band.material]);
    for (const held of [this.#ground, this.#stress, this.#sun, ...figure]) held.dispose();
  }
}
