// @ts-check
// The `landslip` command, to compare the package with.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/**
 * Has a release build run a file on one thread, and returns its report.
 *
 * @param {string} file
 * @param {number} ticks
 * @returns {{ hash: string, tick_ms: { mean: number } }}
 */
export function runCommand(file, ticks) {
  const cargo = ["run", "--locked", "--quiet", "--release", "--package", "landslip-cli", "--"];
  const options = ["run", file, "--ticks", String(ticks), "--threads", "1", "--json"];
  const cwd = fileURLToPath(new URL("../..", import.meta.url));
  return JSON.parse(execFileSync("cargo", [...cargo, ...options], { cwd, encoding: "utf8", maxBuffer: 1 << 28 }));
}
