import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import { Terrain2, Terrain3, ball, box, capsule, polygon, stamp } from "landslip";

import { voxOfColumn } from "./files.js";

test("a call before init says what to do", async () => {
  assert.throws(() => Terrain2.bounded([8, 8]), /await Terrain2.init\(\)/);
  await assert.rejects(Terrain2.init(new Uint8Array(4)));
  await Promise.all([Terrain2.init(), Terrain3.init()]);
});

test("a wrong argument is named, and changes nothing", () => {
  const terrain = Terrain2.bounded([64, 64]);
  terrain.fill(box([0, 0], [64, 9]), "stone");
  const [hash, gone] = [terrain.hash(), terrain.snapshot()];
  gone.dispose();
  const damaged = terrain.toBytes();
  damaged[damaged.length - 3] ^= 1;
  for (const [call, message] of [
    [() => terrain.deposit(ball([1, 1], 3), "stoen"), /stoen.*stone/],
    [() => terrain.carve(ball([1, 1, 1], 3)), /needs 2 numbers/],
    [() => terrain.carve(ball([1, 1], -3)), /radius/],
    [() => terrain.carve(ball([1, 1], NaN)), /carve: radius is NaN/],
    [() => terrain.carve({ type: "blob" }), /blob.*ball/],
    [() => terrain.carve(ball([1, 1], 3), { powr: 3 }), /powr.*power/],
    [() => terrain.explode({ center: [1, 1] }), /missing field `radius`/],
    [() => terrain.explode({ center: [1, 1], radius: "3" }), /explode: radius: /],
    [() => terrain.configure({ gravity: 5, gravty: 3 }), /no setting `gravty`/],
    [() => terrain.configure({ maxPieces: -1 }), /maxPieces/],
    [() => terrain.recolor(ball([1, 1], 3), "red"), /"red" is no color/],
    [() => terrain.cell([0.5, 1]), /whole numbers/],
    [() => terrain.writeCells({ min: [0, 0], max: [2, 2] }, new Uint16Array(3)), /3/],
    [() => terrain.removePiece(77), /piece|debris/],
    [() => terrain.restore(gone), /disposed/],
    [() => terrain.restore(Terrain3.bounded([1, 1, 1]).snapshot()), /dimensions/],
    [() => Terrain2.fromImage({ width: 2, height: 2, data: new Uint8Array(3) }), /16 bytes/],
    [() => Terrain3.fromVox(voxOfColumn(2, 2).subarray(0, 50)), /cut short/],
    [() => Terrain2.fromBytes(new Uint8Array(9)), /not a/],
    [() => Terrain3.fromBytes(terrain.toBytes()), /2D/],
    [() => Terrain3.parseScene("[terrain]\nsize = [1, 1]"), /is 2D, and not 3D/],
    [() => terrain.readCells({ min: [0, 0], max: [16384, 16384] }), /limit/],
    [() => Terrain2.fromBytes(damaged), /damaged in these chunks/],
    [() => Terrain2.parseScene("[terrain]\nsise = [1, 1]", "mine.toml"), /mine.toml:2.*size/],
    [() => Terrain2.parseScene('[terrain]\nfile = "map.png"'), /files cannot be read/],
    [() => Terrain2.parseScene('[terrain]\nfile = "world.slip"'), /files cannot be read/],
  ]) {
    assert.throws(call, (error) => error instanceof Error && (assert.match(error.message, message), true));
  }
  assert.equal(terrain.hash(), hash);
});

test("no argument at all, in any place of any method, stops the module", () => {
  let seed = 1;
  const pick = (all) => all[(seed = (seed * 48271) % 2147483647) % all.length];
  const numbers = [0, 1, 3, 20, 20, -1, 0.5, 1e-300, 70_000, 2 ** 30, -(2 ** 31), 2 ** 32, 1e19, 1e300];
  const number = () => pick(numbers);
  for (const Kind of [Terrain2, Terrain3]) {
    const dimensions = Kind === Terrain2 ? 2 : 3;
    const point = () => Array.from({ length: dimensions }, number);
    const start = Kind.bounded(Array(dimensions).fill(40));
    start.fill(box(Array(dimensions).fill(0), [40, 9, 40].slice(0, dimensions)), "stone");
    start.spawnProp(ball(Array(dimensions).fill(20), 4), "wood");
    const terrain = start.clone();
    const snapshot = start.snapshot();
    const mask = terrain.createStamp({ width: 1, height: 1, data: new Uint8Array([1, 1, 1, 255]) });
    const readers = [
      terrain.createCharacter(Array(dimensions).fill(9)),
      terrain.watchChunks(),
      terrain.createLightMap(),
      terrain.createStressMap(),
    ];
    const key = () =>
      pick([
        "gravity",
        "scale",
        "power",
        "maxDistance",
        "x",
        "spacing",
        "columns",
        "tolerance",
        "reach",
        "density",
        "size",
        "hour",
      ]);
    const makers = [
      number,
      number,
      point,
      point,
      point,
      () => undefined,
      () => null,
      () => "water",
      () => "wood",
      () => ({}),
      () => 1n,
      () => Symbol(),
      () => ball(point(), number()),
      () => box(point(), point()),
      () => capsule(point(), point(), number()),
      () =>
        polygon(
          [point(), point(), point()].map((it) => it.slice(0, 2)),
          { span: [number(), number()] },
        ),
      () => stamp(mask, point(), { scale: number(), angle: number() }),
      () => ({ min: point(), max: point() }),
      () => ({ center: point(), radius: number() }),
      () => ({ point: point(), velocity: point(), mass: number() }),
      () => ({ [key()]: number() }),
      () => [point(), point()],
      () => new Uint16Array(8),
      () => pick(readers),
      () => ({ width: number(), height: number(), data: new Uint8Array(4) }),
      () => ({
        get radius() {
          terrain.tick();
          throw new Error("a getter failed");
        },
      }),
    ];
    let accepted = 0;
    for (const target of [terrain, ...readers]) {
      const prototypes = [
        Object.getPrototypeOf(target),
        ...(target === terrain ? [Object.getPrototypeOf(Kind.prototype)] : []),
      ];
      for (const [name, { value: method }] of prototypes.flatMap((it) =>
        Object.entries(Object.getOwnPropertyDescriptors(it)),
      )) {
        if (!method || ["constructor", "ask"].includes(name)) continue;
        for (let round = 0; round < 600; round++) {
          const args = Array.from({ length: method.length + (round % 2) }, () => pick(makers)());
          try {
            method.apply(target, args)?.dispose?.();
            accepted++;
          } catch (error) {
            if (error instanceof WebAssembly.RuntimeError)
              assert.fail(`${name} stopped the module: ${inspect(args, { depth: 4 })}`);
            continue;
          }
          terrain.tick();
          terrain.restore(snapshot);
        }
      }
    }
    assert.ok(accepted > 3000);
    terrain.restore(snapshot);
    assert.equal(terrain.hash(), start.hash());
  }
});
