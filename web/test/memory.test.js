import assert from "node:assert/strict";
import { test } from "node:test";

import { Terrain2, Terrain3, ball, box, memoryUsed } from "landslip";

await Promise.all([Terrain2.init(), Terrain3.init()]);

for (const [Kind, side] of [
  [Terrain2, 192],
  [Terrain3, 40],
]) {
  test(`ten thousand frames of play in a ${Kind.name} take no more memory than the first thousands`, (context) => {
    const at = (x, y, z) => [x * side, y * side, z * side].slice(0, Kind === Terrain2 ? 2 : 3);
    const terrain = Kind.bounded(at(1, 1, 1));
    const [chunks, pieces, player] = [
      terrain.watchChunks(),
      terrain.watchPieces(),
      terrain.createCharacter(at(0.2, 0.5, 0.5)),
    ];
    const [snapshots, used] = [[], []];
    let [events, drawn] = [0, 0];
    for (let frame = 0; frame < 13_000; frame++) {
      const x = 0.5 + 0.3 * Math.sin(frame);
      if (frame % 250 === 0) {
        terrain.carve(box(at(0, 0, 0), at(1, 1, 1)));
        terrain.fill(box(at(0, 0, 0), at(1, 0.2, 1)), "stone");
        terrain.fill(box(at(0.45, 0.2, 0.4), at(0.55, 0.9, 0.6)), "brick");
      }
      if (frame % 50 === 10) terrain.explode({ center: at(x, 0.25, 0.5), radius: side / 8 });
      if (frame % 20 === 0) terrain.deposit(ball(at(x, 0.8, 0.5), side / 16), frame % 40 ? "sand" : "water");
      if (frame % 10 === 0 && snapshots.push(terrain.snapshot()) > 25) snapshots.shift().dispose();
      terrain.tick();
      player.step({ velocity: at(x - 0.5, 0, 0) });
      events += terrain.events().length;
      drawn += terrain.particles().count;
      for (const { chunk, region } of chunks.take(at(0, 0, 0))) terrain.paint?.(region) ?? terrain.mesh(chunk);
      for (const id of pieces.changes().reshaped) terrain.paintPiece?.(id) ?? terrain.meshPiece(id);
      if (frame % 1000 === 999) used.push(memoryUsed());
    }
    context.diagnostic(`MB after each 1,000 frames: ${used.map((bytes) => (bytes / 1e6).toFixed(1))}`);
    assert.ok(events > 100 && drawn > 100_000);
    // A later moment may be a little busier than any earlier one. A leak of 100 bytes a frame is more than this.
    assert.ok(used.at(-1) - used[2] < 1e6);
    for (const held of [terrain, chunks, pieces, ...snapshots]) held.dispose();
  });
}
