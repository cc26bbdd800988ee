import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Terrain2, Terrain3, ball, box, capsule, polygon, stamp } from "landslip";

import { voxOfColumn } from "./files.js";

await Promise.all([Terrain2.init(), Terrain3.init()]);

const near = (found, wanted, tolerance = 1e-6) =>
  assert.ok(Math.abs(found - wanted) <= tolerance, `${found} is not ${wanted}`);

function run(terrain, ticks) {
  return Array.from({ length: ticks }, () => (terrain.tick(), terrain.events())).flat();
}

for (const Kind of [Terrain2, Terrain3]) {
  const is3 = Kind === Terrain3;
  const [depth, name] = is3 ? [8, "3D"] : [1, "2D"];
  const at = (x, y, z = 4) => (is3 ? [x, y, z] : [x, y]);
  const slab = (x0, y0, x1, y1) => box(at(x0, y0, 0), at(x1, y1, 8));
  const cells = (x0, y0, x1, y1) => ({ min: at(x0, y0, 0), max: at(x1, y1, 8) });
  const ground = () => {
    const terrain = Kind.bounded(at(96, 96, 8));
    terrain.fill(slab(0, 0, 96, 10), "stone");
    return terrain;
  };

  test(`${name}: what is cut off falls, and every cell is accounted for`, () => {
    const terrain = ground();
    assert.deepEqual(terrain.deposit(slab(40, 10, 50, 50), "wood"), { removed: {}, added: { wood: 400 * depth } });
    assert.deepEqual(terrain.carve(slab(0, 10, 96, 40)).removed, { wood: 300 * depth });
    const events = run(terrain, 400);
    const [detached] = events;
    assert.deepEqual([detached.type, detached.cells, detached.bounds.min[1]], ["detached", { wood: 100 * depth }, 40]);
    assert.ok(
      ["impact", "slept"].every((type) => events.some((it) => it.type === type && it.piece === detached.pieces[0])),
    );
    near(terrain.piece(detached.pieces[0]).position[1], 15, 0.3);
    assert.deepEqual([terrain.isQuiet, terrain.tickCount, terrain.ledger().isBalanced], [true, 400, true]);
    assert.equal(terrain.materialAt(at(45, 15)), "wood");
  });

  test(`${name}: brushes choose cells, and marks stay on them`, () => {
    const terrain = ground();
    assert.deepEqual(terrain.carve(slab(0, 0, 9, 9), { power: 10 }).removed, {});
    assert.deepEqual(terrain.deposit(slab(0, 8, 1, 12), "dirt", { only: ["air"], color: "#f80" }).added, {
      dirt: 2 * depth,
    });
    assert.deepEqual(terrain.carve(slab(0, 0, 1, 11), { only: { except: ["dirt"] } }).removed, { stone: 10 * depth });
    terrain.setTag(slab(5, 5, 6, 6), 7);
    terrain.dig(slab(5, 5, 6, 6), 25);
    terrain.heal(slab(5, 5, 6, 6), 0.25);
    terrain.recolor(slab(5, 5, 6, 6), "#010203");
    const { damage, ...rest } = terrain.cell(at(5, 5));
    near(damage, 0.25, 1e-3);
    assert.deepEqual(
      [rest, terrain.cell(at(0, 10)).color],
      [{ material: "stone", color: "#010203", tag: 7 }, "#ff8800"],
    );
    terrain.carve(capsule(at(5, 5), at(6, 6), 2));
    assert.ok(run(terrain, 1).some((it) => it.type === "tagRemoved" && it.tag === 7));
    assert.deepEqual(
      terrain.tally(
        polygon(
          [
            [20, 0],
            [30, 0],
            [30, 4],
            [20, 4],
          ],
          { span: [0, 8] },
        ),
      ),
      { stone: 40 * depth },
    );
  });

  test(`${name}: cells go in and out as typed arrays and as stamps`, () => {
    const terrain = ground();
    const id = Object.fromEntries(terrain.materials().map(({ name, id }) => [name, id]));
    const ids = terrain.readCells(cells(0, 9, 2, 11));
    assert.deepEqual([...ids], [...Array(2 * depth).fill(id.stone), ...Array(2 * depth).fill(id.air)]);
    assert.deepEqual(terrain.writeCells(cells(0, 20, 2, 22), ids).added, { stone: 2 * depth });
    terrain.stamp(stamp(terrain.stampOfCells(at(2, 2, 8), ids), at(11, 21), { flip: ["y"] }));
    assert.deepEqual([terrain.materialAt(at(10.5, 20.5)), terrain.materialAt(at(10.5, 21.5))], ["air", "stone"]);
    const [piece] = terrain.spawnStamp(
      stamp(terrain.copyStamp(cells(0, 0, 12, 4)), at(50, 50), { angle: Math.PI / 2 }),
    );
    assert.deepEqual(terrain.piece(piece).bounds, cells(48, 44, 52, 56));
  });

  test(`${name}: queries find the floor, water and moving pieces`, () => {
    const terrain = ground();
    const hit = terrain.castRay(at(5.5, 50, 4.5), at(0, -1, 0), { maxDistance: Infinity });
    assert.deepEqual([hit.cell, hit.distance, hit.material, hit.piece], [at(5, 9), 40, "stone", null]);
    assert.equal(terrain.castRay(at(5, 50), at(0, -1, 0), { maxDistance: 39 }), null);
    near(terrain.sweepBall(at(20, 50), 2, at(0, -60, 0)).distance, 38);
    near(terrain.sweepBox(at(20, 50), at(2, 6, 2), at(0, -60, 0)).distance, 37);
    near(terrain.normalAt(at(20, 10), 3)[1], 1);
    const [id] = terrain.spawnProp(slab(60, 60, 66, 66), "steel");
    const probe = ball(at(63, 63), 1);
    assert.deepEqual([terrain.overlaps(probe), terrain.overlaps(probe, { movingPieces: true })], [false, true]);
    assert.deepEqual(terrain.piecesOverlapping(probe), [id]);
    terrain.deposit(slab(0, 10, 96, 20), "water");
    terrain.configure({ wind: [3, 0] });
    assert.deepEqual([terrain.liquidSurface(at(5, 12)), terrain.submergedShare(slab(0, 15, 4, 25))], [20, 0.5]);
    near(terrain.flowVelocity(at(5, 80))[0], 3);
  });

  test(`${name}: pieces are pushed, placed, driven, struck and removed`, () => {
    const terrain = ground();
    terrain.configure({ gravity: 0 });
    const [id] = terrain.spawnProp(slab(20, 40, 28, 48), "wood", { velocity: at(5, 0, 0) });
    terrain.pushPiece(id, at(terrain.piece(id).mass * 10, 0, 0), terrain.piece(id).position);
    near(terrain.piece(id).velocity[0], 15);
    terrain.setPieceVelocity(id, at(0, 0, 0));
    terrain.setPiecePose(id, { position: at(50, 50) });
    terrain.drivePiece(id, [
      { by: at(10, 0, 0), seconds: 0.5 },
      { seconds: 0.1 },
      { hinge: at(60, 60), angle: Math.PI, seconds: 1 },
    ]);
    run(terrain, 100);
    near(terrain.piece(id).position[1], 70, 1e-3);
    terrain.releasePiece(id);
    assert.equal(terrain.pieces()[0].isDriven, false);
    assert.deepEqual([terrain.removePiece(id).removed, terrain.piece(id)], [{ wood: 64 * depth }, null]);
    assert.ok(terrain.strike({ point: at(50, 10), velocity: at(0, -300, 0), mass: 500 }).broken.stone > 0);
    assert.deepEqual(terrain.loosen(slab(0, 4, 6, 10))[0].cells, { stone: 36 * depth });
    assert.ok(terrain.blastPush({ center: at(0, 50), radius: 9 }, at(4, 50))[0] > 0);
  });

  test(`${name}: settings, materials and reactions take effect`, () => {
    const terrain = ground();
    terrain.configure({ motion: "vanish", openSides: ["left"], debrisBlockers: ["stone"] });
    assert.deepEqual([terrain.settings.motion, terrain.settings.openSides], ["vanish", ["left"]]);
    terrain.configure(terrain.settings);
    terrain.setPreset("blocks");
    assert.equal(terrain.settings.gravity, 26);
    terrain.defineMaterial("slime", { phase: "liquid", color: "#00ff00", density: 3 });
    terrain.defineMaterial("__proto__", { decay: { into: "wood", seconds: 0.01 } });
    terrain.defineReaction({ between: ["slime", "stone"], into: ["air", "glass"] });
    assert.equal(terrain.materials().find(({ name }) => name === "slime").density, 3);
    terrain.deposit(slab(40, 10, 41, 11), "slime");
    assert.deepEqual(Object.keys(terrain.deposit(slab(80, 10, 81, 11), "__proto__").added), ["__proto__"]);
    run(terrain, 30);
    assert.deepEqual([terrain.materialAt(at(40.5, 9.5)), terrain.materialAt(at(80.5, 10.5))], ["glass", "wood"]);
    terrain.setPlacement(at(10, 0, 0), 0.5);
    terrain.addMargin(2);
    assert.deepEqual([terrain.placement, terrain.region.min[0]], [{ origin: at(10, 0, 0), cellSize: 0.5 }, -2]);
  });

  test(`${name}: a weight strains a shelf that an anchor holds, and then breaks it`, () => {
    const terrain = ground();
    terrain.fill(slab(0, 60, 14, 64), "stone");
    terrain.setAnchors({ regions: [cells(0, 60, 2, 64)] });
    terrain.configure({ load: true });
    terrain.markStart();
    const map = terrain.createStressMap();
    map.update(terrain.region);
    assert.ok(map.at(at(2, 63)) > map.at(at(12, 63)) && map.cellsAbove(1e-3).count > 0);
    terrain.setWeight(1, at(12, 64), 1e6);
    assert.ok(run(terrain, 60).some(({ type }) => type === "gaveWay"));
  });

  test(`${name}: a character walks, jumps, and stands on other ground`, () => {
    const terrain = ground();
    const player = terrain.createCharacter(at(10, 10), { size: at(4, 8, 4), jumpHeight: 12 });
    for (let tick = 0; tick < 60; tick++) player.step({ velocity: at(20, 0, 0) });
    near(player.position[0], 29, 1.5);
    assert.deepEqual(
      [player.footing, player.step({ jump: true }).jumped, player.settings.jumpHeight],
      ["grounded", true, 12],
    );
    const field = terrain.createHeightfield([30, 30, 30, 30], { spacing: 96, columns: 2, material: "ice" });
    const road = terrain.createRibbon([at(0, 50), at(96, 50)], { width: 8 });
    near(terrain.sampleGround({ x: 20, z: 4, ground: [field, road] }).height, 50);
    assert.equal(terrain.sampleGround({ x: 20, z: 4, near: 28, ground: [field, road] }).material, "ice");
    assert.equal(terrain.sampleGround({ x: 20, z: 4, band: [0, 20], ground: [field] }).surface, 0);
    player.position = at(20, 40);
    player.velocity = at(0, 0, 0);
    for (let tick = 0; tick < 90; tick++) player.step({}, 1 / 60, [field]);
    near(player.bounds.min[1], 30, 0.01);
  });

  test(`${name}: the hash with a character does not depend on what else has been made`, () => {
    const hashes = [0, 1].map(() => {
      const terrain = ground();
      const player = terrain.createCharacter(at(10, 10), { size: at(4, 8, 4) });
      terrain.spawnProp(slab(8, 30, 12, 34), "wood");
      for (let tick = 0; tick < 5; tick++) {
        terrain.tick();
        player.step();
      }
      return terrain.hash();
    });
    assert.equal(hashes[0], hashes[1]);
  });

  test(`${name}: bytes, snapshots and clones all have the same future`, () => {
    const terrain = ground();
    terrain.deposit(slab(10, 30, 40, 50), "water");
    terrain.explode({ center: at(50, 10), radius: 7 });
    run(terrain, 5);
    assert.ok(terrain.particles().count > 0);
    const [snapshot, copies] = [terrain.snapshot(), [terrain.clone(), Kind.fromBytes(terrain.toBytes().buffer)]];
    const future = (it) => (run(it, 40), it.hash());
    const hash = future(terrain);
    terrain.restore(snapshot);
    assert.notEqual(terrain.hash(), hash);
    assert.deepEqual([terrain, ...copies].map(future), [hash, hash, hash]);
    assert.equal(terrain.advance(2.5 / 60), 2);
  });

  test(`${name}: watchers tell of what has changed`, () => {
    const terrain = ground();
    const [chunks, pieces] = [terrain.watchChunks({ only: { phases: ["solid"] } }), terrain.watchPieces()];
    assert.deepEqual(chunks.take(at(95, 0), 1)[0].chunk, is3 ? [2, 0, 0] : [1, 0]);
    chunks.take(at(0, 0));
    terrain.deposit(slab(0, 20, 4, 24), "sand");
    assert.deepEqual(chunks.take(at(0, 0)), []);
    const [id] = terrain.spawnProp(slab(20, 40, 28, 48), "wood");
    const { reshaped, moved, poses } = pieces.changes();
    assert.deepEqual([reshaped, [...moved], [...poses]], [[id], [id], is3 ? [24, 44, 4, 0, 0, 0, 1] : [24, 44, 0]]);
    terrain.removePiece(id);
    assert.deepEqual(pieces.changes().retired, [id]);
  });

  test(`${name}: a lamp lights a cave`, () => {
    const terrain = Kind.bounded(at(96, 200, 8));
    terrain.fill(slab(0, 0, 96, 200), "stone");
    terrain.carve(box(at(30, 10, 2), at(60, 30, 6)));
    const light = terrain.createLightMap();
    light.update();
    const dark = light.at(at(45, 20));
    light.setLamp(1, at(45, 20), "#ff0000");
    assert.ok(light.update().length > 0 && light.at(at(45, 20))[0] > 0.8 && dark[0] < 0.1);
    if (is3) assert.ok(Math.max(...terrain.mesh([1, 0, 0], { light }).opaque.light) > 100);
    else assert.ok(terrain.paintLight(light, cells(45, 20, 46, 21)).data[0] > 200);
    light.removeLamp(1);
    light.update();
    assert.deepEqual(light.at(at(45, 20)), dark);
  });

  test(`${name}: an infinite world loads around its viewer, and keeps edits that it unloads`, () => {
    const terrain = Kind.infinite({ seed: 1, relief: "sine" });
    terrain.setViewer(at(0, 0), 40);
    terrain.loadInView();
    terrain.fill(slab(0, 0, 2, 2), "glass");
    terrain.setViewer(at(900, 0), 40);
    assert.ok(run(terrain, 60).some(({ type }) => type === "chunkUnloaded"));
    assert.deepEqual([terrain.region, terrain.isLoaded(cells(0, 0, 2, 2))], [null, false]);
    assert.equal(
      terrain.materials()[terrain.materials().findIndex(({ name }) => name === "glass")].id,
      terrain.readCells(cells(0, 0, 2, 2))[0],
    );
  });
}

test("an image becomes cells with y up, and is painted and outlined as it was", () => {
  const data = new Uint8ClampedArray([0, 0, 0, 0, 0, 0, 255, 255, 9, 8, 7, 255, 1, 2, 3, 255]);
  const terrain = Terrain2.fromImage({ width: 2, height: 2, data }, { material: "dirt", colors: { "#00f": "steel" } });
  assert.deepEqual(
    [
      [0, 1],
      [1, 1],
      [0, 0],
    ].map((cell) => terrain.cell(cell).material),
    ["air", "steel", "dirt"],
  );
  assert.deepEqual(terrain.paint(terrain.region).data, data);
  assert.equal(terrain.outline(terrain.region, { tolerance: 0 }).polygons[0].outer.length, 12);
  assert.ok(terrain.overlaps(stamp(terrain.createStamp({ width: 2, height: 2, data }), { x: 1, y: 1 })));
});

test("a .vox becomes cells, and is meshed", () => {
  const terrain = Terrain3.fromVox(voxOfColumn(1, 3), { palette: { 1: "wood" } });
  assert.deepEqual([terrain.region.max, terrain.ledger().terrain], [[1, 3, 1], { wood: 3 }]);
  const { opaque, water } = terrain.mesh([0, 0, 0]);
  assert.deepEqual([opaque.indices.length, Math.max(...opaque.positions), water], [36, 3, null]);
});

test("a scene runs its events, and goes back with its terrain", () => {
  const scene = Terrain2.parseScene(
    readFileSync(new URL("../../crates/landslip-cli/scenes/dam.toml", import.meta.url), "utf8"),
  );
  const start = scene.terrain.snapshot();
  const play = () => {
    for (let tick = 0; tick < 40; tick++) scene.tick();
    return [scene.terrain.materialAt([162, 40]) === "concrete", scene.terrain.hash()];
  };
  assert.deepEqual([scene.ticks, scene.terrain.materialAt([162, 40])], [720, "concrete"]);
  const first = play();
  scene.terrain.restore(start);
  assert.deepEqual([first[0], play()], [false, first]);
});
