// Uses every control of the built page, by mouse at a desktop's width and by touch at a phone's. What has happened is read from
// the page's own download.

import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { Terrain2, Terrain3, box, dimensionsOf } from "landslip";
import { build, preview } from "vite";

import { runCommand } from "../../scripts/command.js";
import { voxOfColumn } from "../files.js";
import { WEB, launch, scratchFolder, screenshot, visit } from "./browser.js";

await Promise.all([Terrain2.init(), Terrain3.init()]);
const folder = scratchFolder();
const config = { root: join(WEB, "playground"), logLevel: "error", build: { outDir: join(folder, "site") } };
await build(config);
const server = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
const browser = await launch();
after(async () => {
  await Promise.all([browser.close(), server.close()]);
  rmSync(folder, { recursive: true });
});

const DEVICES = {
  desktop: { viewport: { width: 1440, height: 860 } },
  phone: { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
};

async function arrive(context, device) {
  const { page, faults } = await visit(browser, server.resolvedUrls.local[0], DEVICES[device]);
  const touch = device === "phone" && (await page.context().newCDPSession(page));
  const fingers = (type, ...spots) =>
    touch.send("Input.dispatchTouchEvent", { type, touchPoints: spots.map(([x, y], id) => ({ x, y, id })) });
  const frames = async () => {
    for (let frame = 0; frame < 3; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
  };
  const tick = async () => (await frames(), Number((await page.textContent("#tick")).split(" ")[1]));
  const press = async (name) => {
    await page.getByRole("button", { name, exact: true })[touch ? "tap" : "click"]();
    await frames();
  };
  const wait = async (ticks) => {
    const end = (await tick()) + ticks;
    await page.waitForFunction((end) => Number(document.getElementById("tick").textContent.split(" ")[1]) >= end, end);
  };
  context.after(() => page.close());
  await page.waitForSelector("canvas");
  return {
    page,
    faults,
    press,
    tick,
    wait,
    frames,
    fingers,
    look: (name) => screenshot(page, `${device}-${name}`),
    picture: async () => (await frames(), page.locator("canvas").screenshot()),
    /** Holds the pointer down along some spots of the page, and at the last until `meanwhile` is done. */
    async stroke([first, ...rest], meanwhile = frames) {
      await (touch ? fingers("touchStart", first) : page.mouse.move(...first).then(() => page.mouse.down()));
      await page.waitForTimeout(120);
      for (const spot of rest) await (touch ? fingers("touchMove", spot) : page.mouse.move(...spot)).then(frames);
      await meanwhile();
      await (touch ? fingers("touchEnd") : page.mouse.up());
    },
    async scene(name) {
      await press(name);
      await page.waitForSelector(`nav [aria-pressed=true]:text-is("${name}")`);
    },
    async world() {
      const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
      const file = join(folder, download.suggestedFilename());
      await download.saveAs(file);
      const bytes = readFileSync(file);
      return Object.assign((dimensionsOf(bytes) === 2 ? Terrain2 : Terrain3).fromBytes(bytes), { file });
    },
  };
}

/** Where a point of the opening scene is on the page, before the view has been moved. */
async function towersMap(page) {
  const { x, y, width, height } = await page.locator("#stage").boundingBox();
  const scale = Math.min(height / 290, Math.max(width / 680, 0.76));
  const middle = Math.min(width / scale / 2, 340);
  return (right, up) => [x + width / 2 + (right - middle) * scale, y + height - up * scale];
}

const added = (terrain, material) => terrain.ledger().added[material] ?? 0;
const total = (tally) => Object.values(tally).reduce((sum, count) => sum + count, 0);

for (const device of Object.keys(DEVICES)) {
  test(`${device}: it opens playing, and each tool and control does its work in 2D`, async (context) => {
    const { page, faults, press, tick, wait, stroke, world, look, picture, fingers } = await arrive(context, device);
    const at = await towersMap(page);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await wait(60);
    await stroke([at(266, 64)]);
    await wait(100);
    await look("felling");
    await wait(140);
    assert.deepEqual((await world()).tally(box([240, 150], [330, 260])), {});

    await press("Pause");
    const paused = await tick();
    await press("Step");
    assert.equal(await tick(), paused + 1);
    const end = (await world()).hash();
    await page.locator("#rewind").fill("0");
    assert.deepEqual([await tick(), (await world()).materialAt([280, 190])], [0, "ashlar"]);
    await page.locator("#rewind").press("End");
    assert.equal((await world()).hash(), end);
    await press("Restart");
    await page.waitForSelector("#pause:text-is('Pause')");
    await press("Pause");
    assert.equal((await world()).materialAt([280, 190]), "ashlar");

    await press("Stress");
    const [x, y] = at(275, 80);
    // The tower is ochre, and bears little.
    await page.waitForFunction(
      ([x, y]) => {
        const canvas = document.querySelector("canvas");
        const [red, , blue] = canvas
          .getContext("2d")
          .getImageData(x, y - canvas.getBoundingClientRect().top, 1, 1).data;
        return blue > 2 * red;
      },
      [x, y],
    );
    await look("stress");
    await press("Stress");

    await page.locator("#size").fill("20");
    for (const [number, material] of ["brick", "stone", "wood", "dirt", "glass", "ice", "steel"].entries()) {
      await press(material);
      await stroke([at(120 + 20 * number, 270)]);
    }
    for (const [number, material] of ["water", "sand", "oil", "lava", "acid", "fire", "gunpowder"].entries()) {
      await press(material);
      await stroke([at(120 + 20 * number, 230)]);
    }
    const made = (await world()).ledger().added;
    assert.ok(Object.keys(made).length >= 14 && made.steel >= 380 && made.gunpowder > 250, JSON.stringify(made));
    await look("palette");
    await press("Restart");

    await press("Build");
    await stroke([at(180, 60), at(180, 100), at(220, 100)]);
    await press("Cut");
    await stroke([at(255, 120), at(280, 112), at(305, 104)]);
    await wait(2);
    const cut = await world();
    assert.ok(cut.materialAt([200, 100]) === "steel" && cut.ledger().pieces.ashlar > 1500);
    await press("Restart");
    await press("Hammer");
    await stroke([at(268, 120)]);
    await wait(20);
    await look("hammer");
    assert.notEqual((await world()).cell([270, 120]).material, "ashlar");
    await press("Restart");
    await press("Drag");
    await stroke([at(320, 70), at(320, 150), at(320, 230)], async () => {
      await wait(50);
      await look("drag");
      await page.keyboard.press("p");
    });
    assert.ok((await world()).pieces().some(({ position: [x, y] }) => Math.hypot(x - 320, y - 230) < 12));
    await press("Play");
    await press("water");
    await press("Pour");
    await stroke([at(220, 200)], () => wait(30));
    await press("Pause");
    const work = await world();
    assert.ok(added(work, "water") > 500);
    assert.equal(runCommand(work.file, 0).hash, work.hash());

    await page.reload();
    await page.waitForSelector("canvas");
    await press("Pause");
    const kept = await world();
    assert.equal(added(kept, "water"), added(work, "water"));

    const before = await picture();
    if (device === "phone") {
      await fingers("touchStart", [150, 400], [240, 400]);
      await fingers("touchMove", [100, 400], [290, 400]);
      await fingers("touchEnd");
    } else {
      await page.mouse.move(700, 400);
      await page.mouse.wheel(0, -100);
    }
    const zoomed = await picture();
    await press("Look");
    await stroke([
      [100, 400],
      [200, 400],
      [300, 420],
    ]);
    assert.ok(!zoomed.equals(before) && !zoomed.equals(await picture()));
    assert.deepEqual([(await world()).hash(), faults], [kept.hash(), []]);
  });

  test(`${device}: each scene plays, a walker travels, and the tools work in 3D`, async (context) => {
    const { page, faults, press, wait, stroke, world, look, scene } = await arrive(context, device);
    for (const [name, ticks] of [
      ["Viaduct", 170],
      ["Dam", 130],
      ["Fire", 420],
      ["3D flood", 90],
      ["Endless", 40],
      ["3D endless", 30],
    ]) {
      await scene(name);
      await wait(ticks);
      if (name.endsWith("ndless")) {
        await press("Walk");
        for (const [key, label] of [
          ["d", "Right"],
          ["Space", "Jump"],
        ]) {
          if (device === "phone") {
            const { x, y } = await page.getByRole("button", { name: label }).boundingBox();
            await stroke([[x + 20, y + 20]], () => wait(key === "d" ? 60 : 8));
          } else {
            await page.keyboard.down(key);
            await wait(key === "d" ? 60 : 8);
            await page.keyboard.up(key);
          }
        }
        assert.ok((await world()).viewers()[0].center[0] > 2);
      }
      await look(name.toLowerCase().replace(" ", "-"));
    }

    await scene("3D chimney");
    await wait(210);
    await look("3d-chimney");
    await press("Pause");
    const { x, y, width, height } = await page.locator("#stage").boundingBox();
    const at = (right, down) => [
      x + width / 2 + right * Math.min(width, height),
      y + height / 2 + down * Math.min(width, height),
    ];
    for (const [tool, spots, measure] of [
      ["Pour", [at(0, 0.22)], (it) => added(it, "water")],
      ["Build", [at(-0.12, 0.2), at(-0.12, 0.05)], (it) => added(it, "brick")],
      ["Cut", [at(-0.2, 0.12), at(-0.05, 0.12)], (it) => total(it.ledger().removed)],
      ["Hammer", [at(0.05, 0.24)], (it) => -total(it.ledger().terrain)],
      ["Blast", [at(0.12, 0.22)], (it) => -total(it.ledger().terrain)],
      ["Drag", [at(0, 0.09), at(0, -0.3)], (it) => Math.max(...it.pieces().map(({ velocity }) => velocity[1]))],
    ]) {
      const before = measure(await world());
      await press(tool);
      await stroke(spots);
      assert.ok(measure(await world()) > before, tool);
    }
    await press("Stress");
    await press("Play");
    await press("Look");
    await stroke([at(0, 0), at(0.1, 0), at(0.2, 0)], () => wait(30));
    await look("3d-tools");
    assert.deepEqual(faults, []);
  });

  test(`${device}: a picture, a .vox and a download open, and a bad file says why it does not`, async (context) => {
    const { page, faults, press, world, look } = await arrive(context, device);
    const picture = async (fill) => {
      const url = await page.evaluate((fill) => {
        const canvas = Object.assign(document.createElement("canvas"), { width: 90, height: 60 });
        for (const [color, ...place] of fill)
          Object.assign(canvas.getContext("2d"), { fillStyle: color }).fillRect(...place);
        return canvas.toDataURL();
      }, fill);
      return Buffer.from(url.split(",")[1], "base64");
    };
    const open = async (name, buffer) => {
      await press("Viaduct");
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Open…")]);
      await chooser.setFiles({ name, buffer, mimeType: "" });
    };
    const opened = async () => (await page.waitForSelector("nav [aria-pressed=true]:text-is('Your file')"), world());
    const cells = async () => total((await opened()).ledger().terrain);

    await open(
      "sky.png",
      await picture([
        ["skyblue", 0, 0, 90, 60],
        ["red", 40, 10, 10, 50],
      ]),
    );
    assert.equal(await cells(), 500);
    await open("column.VOX", voxOfColumn(4, 30));
    assert.equal(await cells(), 480);
    await open("again.landslip", readFileSync((await opened()).file));
    await opened();
    await page.reload();
    assert.equal(await cells(), 480);

    for (const [name, bytes, reason] of [
      ["<b>notes.txt", Buffer.from("hello"), /<b>notes.txt could not be opened: it is not a picture/],
      ["empty.png", Buffer.alloc(0), /empty/],
      ["short.vox", voxOfColumn(4, 30).subarray(0, 99), /cut short/],
      ["clear.png", await picture([]), /nothing solid/],
      [
        "photo.png",
        await picture([
          ["red", 0, 0, 30, 60],
          ["green", 30, 0, 30, 60],
          ["blue", 60, 0, 30, 60],
        ]),
        /nothing in it is air/,
      ],
    ]) {
      await open(name, bytes);
      assert.match(await page.getByRole("alert").textContent(), reason);
      if (name !== "photo.png") await press("Close");
    }
    await look("message");
    await press("Use it all as solid");
    assert.equal(await cells(), 5400);

    await press("Viaduct");
    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
        return transfer;
      },
      [...(await picture([["red", 40, 10, 5, 50]]))],
    );
    await page.dispatchEvent("#stage", "drop", { dataTransfer });
    assert.deepEqual([await cells(), faults], [250, []]);
  });
}

test("the keyboard alone aims, uses a tool, and works time", async (context) => {
  const { page, faults, tick, wait, world, frames } = await arrive(context, "desktop");
  const keys = async (...all) => {
    for (const key of all) await page.keyboard.press(key).then(frames);
  };
  await wait(30);
  await keys("p", "5", "]", "]", "[", "x", "=", "-");
  await page.keyboard.down("ArrowUp");
  await page.waitForFunction(() => parseFloat(document.getElementById("cursor").style.top) < 280);
  await page.keyboard.up("ArrowUp");
  const paused = await tick();
  await keys("Enter", ".");
  assert.deepEqual(
    [await tick(), await page.inputValue("#size"), await page.getAttribute("#stress", "aria-pressed")],
    [paused + 1, "18", "true"],
  );
  assert.ok(added(await world(), "brick") > 200);
  await keys(",", ",");
  assert.equal(added(await world(), "brick"), 0);
  await keys("c");
  assert.equal(await page.getAttribute("#walk", "aria-pressed"), "true");
  await keys("Shift+R");
  await page.waitForSelector("#pause:text-is('Pause')");
  assert.deepEqual(faults, []);
});
