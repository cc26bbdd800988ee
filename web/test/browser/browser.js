// What the tests in a browser share.

import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const WEB = fileURLToPath(new URL("../..", import.meta.url));

export const scratchFolder = () => mkdtempSync(join(tmpdir(), "landslip-"));

/** Debian's Chromium, or the one that `CHROMIUM` names. It draws in software. */
export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const args = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--enable-unsafe-swiftshader",
  ];
  return chromium.launch({ executablePath, args });
}

/** A page, and a list of all that goes wrong in it. To ask for anything from another origin is wrong. */
export async function visit(browser, url, options) {
  const page = await (await browser.newContext(options)).newPage();
  const faults = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on(
    "request",
    (request) =>
      /^(data|blob):/.test(request.url()) ||
      request.url().startsWith(new URL(url).origin) ||
      faults.push(request.url()),
  );
  await page.goto(url);
  return { page, faults };
}

/** Keeps a picture of a page, if `LANDSLIP_SCREENSHOTS` names a folder. */
export async function screenshot(page, name) {
  const folder = process.env.LANDSLIP_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}
