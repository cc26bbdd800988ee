// @ts-check
// Prints the size of each module, and the time of a tick beside the command's. It runs after `npm run build`.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";

import { Terrain2, Terrain3 } from "landslip";

import { runCommand } from "./command.js";
import { WORKLOADS } from "./workloads.js";

const REPEATS = 5;

const median = (/** @type {number[]} */ all) => all.toSorted((a, b) => a - b)[all.length >> 1] ?? NaN;

await Promise.all([Terrain2.init(), Terrain3.init()]);
const folder = mkdtempSync(join(tmpdir(), "landslip-"));
for (const { name, ticks, start } of WORKLOADS) {
  const [first, file] = [start(), join(folder, `${name}.landslip`)];
  const [bytes, Kind] = [first.toBytes(), first.dimensions === 2 ? Terrain2 : Terrain3];
  writeFileSync(file, bytes);
  const runs = Array.from({ length: REPEATS }, () => {
    const native = runCommand(file, ticks);
    const terrain = Kind.fromBytes(bytes);
    const began = performance.now();
    for (let tick = 0; tick < ticks; tick++) terrain.tick();
    const wasm = (performance.now() - began) / ticks;
    assert.equal(terrain.hash(), native.hash);
    terrain.dispose();
    return { wasm, native: native.tick_ms.mean };
  });
  const [wasm, native] = [median(runs.map((run) => run.wasm)), median(runs.map((run) => run.native))];
  console.log(
    `${name}: ${wasm.toFixed(2)} ms, and ${native.toFixed(2)} ms native: ${(wasm / native).toFixed(2)} times as long`,
  );
}
rmSync(folder, { recursive: true });

for (const name of ["engine2", "engine3"]) {
  const module = readFileSync(new URL(`../dist/wasm/${name}_bg.wasm`, import.meta.url));
  const [raw, gzip, brotli] = [module, gzipSync(module, { level: 9 }), brotliCompressSync(module)].map((it) =>
    (it.length / 1e6).toFixed(2),
  );
  console.log(`${name}.wasm: ${raw} MB, ${gzip} MB with gzip, and ${brotli} MB with Brotli`);
}
