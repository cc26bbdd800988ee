// @ts-check
// The benchmarks' sand and pile workloads, as terrains at their start.

import { Terrain2, Terrain3, stamp } from "landslip";

/** SplitMix64 from seed 1, modulo a limit. */
function numbers() {
  let state = 1n;
  /** @type {(value: bigint, shift: bigint, factor: bigint) => bigint} */
  const mix = (value, shift, factor) => BigInt.asUintN(64, (value ^ (value >> shift)) * factor);
  return (/** @type {number} */ limit) => {
    state = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n);
    return Number(mix(mix(mix(state, 30n, 0xbf58476d1ce4e5b9n), 27n, 0x94d049bb133111ebn), 31n, 1n) % BigInt(limit));
  };
}

/** @type {(size: number[]) => import("landslip").Terrain<import("landslip").Vec>} */
const bounded = (size) => (size.length === 2 ? Terrain2.bounded(size) : Terrain3.bounded(size));

/**
 * Something for each cell of a size, in the order of `writeCells`.
 *
 * @template T
 * @param {number[]} size
 * @param {(cell: number[]) => T} of
 */
function each(size, of) {
  const [width = 1, height = 1, depth = 1] = size;
  const cell = (/** @type {number} */ at) => [
    at % width,
    Math.floor(at / width / depth),
    Math.floor(at / width) % depth,
  ];
  return Array.from({ length: width * height * depth }, (_, at) => of(cell(at).slice(0, size.length)));
}

/** @type {(terrain: ReturnType<typeof bounded>, material: string, size: number[], has: (cell: number[]) => boolean) => Uint16Array} */
function cells(terrain, material, size, has) {
  const [air = 0, own = 0] = ["air", material].map((name) => terrain.materials().find((it) => it.name === name)?.id);
  return Uint16Array.from(each(size, (cell) => (has(cell) ? own : air)));
}

/** @type {(size: number[], from: number) => ReturnType<typeof bounded>} */
function rain(size, from) {
  const [terrain, below] = [bounded(size), numbers()];
  terrain.writeCells(
    { min: size.map(() => 0), max: size },
    cells(terrain, "sand", size, ([, y = 0]) => y >= from && below(2) === 1),
  );
  return terrain;
}

/** @type {(lattice: number[], spacing: number, radius: number, offset: number) => ReturnType<typeof bounded>} */
function pile(lattice, spacing, radius, offset) {
  const overThePit = (/** @type {number[]} */ place) =>
    place.map((part, axis) => (part + 1) * spacing + (axis === 1 ? 48 : 0));
  const size = overThePit(lattice);
  const [terrain, below] = [bounded(size), numbers()];
  terrain.configure({ breaking: false, maxPieces: 2 ** 32 - 1 });
  /** @type {(place: number, side: number) => number} */
  const rise = (place, side) =>
    24 * ((2 * place) / side - 1) ** 2 + 4 * Math.sin(place / 7) + 1.5 * Math.sin(place / 1.7);
  const [width = 1, , depth = 1] = size;
  const ground = cells(
    terrain,
    "stone",
    size,
    ([x = 0, y = 0, z]) => y < 12 + (z === undefined ? rise(x, width) : (rise(x, width) + rise(z, depth)) / 2),
  );
  terrain.writeCells({ min: size.map(() => 0), max: size }, ground);

  const reach = Math.floor(spacing / 2) - 1;
  const box = size.map(() => 2 * reach + 1);
  each(lattice, (place) => {
    const ball = () => ({
      center: size.map(() => (below(2 * offset + 1) - offset) / 10),
      radius: (radius - below(Math.floor(radius / 5))) / 10,
    });
    const balls = [ball(), ball(), ball(), { center: size.map(() => 0), radius: offset / 10 }];
    const rock = cells(terrain, "stone", box, (cell) =>
      balls.some((it) => Math.hypot(...cell.map((part, axis) => part - reach - (it.center[axis] ?? 0))) <= it.radius),
    );
    terrain.spawnStamp(stamp(terrain.stampOfCells(box, rock), overThePit(place)));
  });
  return terrain;
}

export const WORKLOADS = [
  { name: "sand-2d", ticks: 100, start: () => rain([1024, 1024], 48) },
  { name: "sand-3d", ticks: 50, start: () => rain([128, 64, 128], 8) },
  { name: "pile-2d", ticks: 600, start: () => pile([40, 25], 19, 45, 34) },
  { name: "pile-3d", ticks: 600, start: () => pile([10, 10, 10], 12, 31, 18) },
];
