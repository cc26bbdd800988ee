// @ts-check
// Builds the package into `dist`: the engine as WebAssembly, and the TypeScript around it.

import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const web = fileURLToPath(new URL("..", import.meta.url));
const dist = join(web, "dist");

/** @type {(program: string, args: string[]) => string} */
const run = (program, args) =>
  execFileSync(program, args, { cwd: web, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: 1 << 28 });

// A Rust that is not rustup's may have the target already. If it has not, cargo says so.
spawnSync("rustup", ["target", "add", TARGET], { stdio: "ignore" });

const flags = ["-Ctarget-feature=+simd128", `--remap-path-prefix=${homedir()}=~`];
const config = `target.${TARGET}.rustflags=${JSON.stringify(flags)}`;
run("cargo", [
  "build",
  "--locked",
  "--package",
  "landslip-js",
  "--profile",
  "web",
  "--target",
  TARGET,
  "--config",
  config,
]);

const metadata = /** @type {{ target_directory: string }} */ (
  JSON.parse(run("cargo", ["metadata", "--format-version", "1", "--no-deps"]))
);
rmSync(dist, { recursive: true, force: true });
for (const name of ["engine2.wasm", "engine3.wasm"]) {
  const built = join(metadata.target_directory, TARGET, "web", name);
  run("cargo", ["run", "--locked", "--quiet", "--package", "landslip-bindgen", "--", built, join(dist, "wasm")]);
}

const tsc = fileURLToPath(new URL("../node_modules/typescript/bin/tsc", import.meta.url));
execFileSync(process.execPath, [tsc, "--project", "tsconfig.build.json"], { cwd: web, stdio: "inherit" });
for (const license of ["LICENSE-MIT", "LICENSE-APACHE"]) {
  copyFileSync(join(web, "..", license), join(dist, license));
}
