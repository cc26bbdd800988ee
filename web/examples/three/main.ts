// Click to blast.
import { Terrain3, box } from "landslip";
import { TerrainObject } from "landslip/three";
import * as THREE from "three";

await Terrain3.init();
const terrain = Terrain3.bounded([128, 80, 128]);
terrain.deposit(box([0, 0, 0], [128, 6, 128]), "grass");
terrain.deposit(box([59, 6, 59], [69, 66, 69]), "brick");

const ground = new TerrainObject(terrain);
const sun = new THREE.DirectionalLight("white", 2);
sun.position.set(1, 2, 0.5);
const scene = new THREE.Scene().add(ground, sun, new THREE.HemisphereLight("white", "gray", 1.5));
scene.background = new THREE.Color("#8fb8de");
const camera = new THREE.PerspectiveCamera(50, innerWidth / innerHeight, 1, 1000);
camera.position.set(140, 70, 170);
camera.lookAt(64, 24, 64);
const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

addEventListener("pointerdown", ({ clientX, clientY }) => {
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(new THREE.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight), camera);
  const hit = ground.pick(raycaster.ray);
  if (hit) terrain.explode({ center: hit.point, radius: 13 });
});

const timer = new THREE.Timer();
renderer.setAnimationLoop(() => {
  terrain.advance(timer.update().getDelta());
  ground.update(camera);
  renderer.render(scene, camera);
});
