// The package as a user gets it: packed, and installed in an empty project.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { build, createServer, preview } from "vite";

import { runCommand } from "../../scripts/command.js";
import { WEB, launch, scratchFolder, screenshot, visit } from "./browser.js";

const project = scratchFolder();
const run = (program, args, cwd = project) => execFileSync(program, args, { cwd, encoding: "utf8" }).trim();
const { devDependencies } = JSON.parse(readFileSync(join(WEB, "package.json"), "utf8"));
const tarball = run("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", project], WEB);
writeFileSync(join(project, "package.json"), '{ "type": "module" }');
run("npm", [
  "install",
  "--no-audit",
  `./${tarball}`,
  ...["phaser", "three", "@types/three"].map((name) => `${name}@${devDependencies[name]}`),
]);
cpSync(join(WEB, "examples"), project, { recursive: true });
const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(project, { recursive: true });
});

/** Serves a folder of the project as `vite` does, or as `vite build` and a static server do. */
async function serve(folder, isBuilt) {
  const config = {
    root: join(project, folder),
    cacheDir: join(project, `.vite-${folder}`),
    configFile: false,
    logLevel: "error",
  };
  const address = { host: "127.0.0.1", port: 0 };
  if (!isBuilt) return (await createServer({ ...config, server: { ...address, fs: { allow: [project] } } })).listen();
  await build(config);
  return preview({ ...config, preview: address });
}

test("the example of the package's README runs under Node", () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(project, "node_modules/landslip/README.md"), "utf8"));
  writeFileSync(join(project, "example.js"), example);
  assert.match(run("node", ["example.js"]), /landed at \d+/);
});

test("its types suit the examples, and refuse a point of the wrong kind", () => {
  writeFileSync(
    join(project, "wrong.ts"),
    'import { Terrain3, ball } from "landslip";\n// @ts-expect-error\nTerrain3.bounded([1, 1, 1]).carve(ball({ x: 1, y: 1 }, 1));',
  );
  const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2023"];
  assert.equal(
    run("node", [
      join(WEB, "node_modules/typescript/bin/tsc"),
      ...options,
      "phaser/main.ts",
      "three/main.ts",
      "wrong.ts",
    ]),
    "",
  );
});

for (const [example, foot, top] of [
  ["phaser", [244, 390], { x: 250, y: 100, width: 20, height: 20 }],
  ["three", [400, 290], { x: 395, y: 130, width: 10, height: 20 }],
]) {
  for (const isBuilt of [false, true]) {
    test(`a click fells the tower of the ${example} example, ${isBuilt ? "built" : "served"} by Vite`, async (context) => {
      const server = await serve(example, isBuilt);
      context.after(() => server.close());
      const { page, faults } = await visit(browser, server.resolvedUrls.local[0], {
        viewport: { width: 800, height: 480 },
      });
      await page.waitForSelector("canvas");
      const isSky = async () =>
        (await page.screenshot({ clip: top })).equals(await page.screenshot({ clip: { ...top, x: 700, y: 20 } }));
      const until = async (wanted) => {
        for (let tries = 0; (await isSky()) !== wanted; tries++) assert.ok(tries < 300, faults.join());
      };
      await page.waitForTimeout(1500);
      await until(false);
      await page.mouse.click(...foot);
      await until(true);
      await screenshot(page, example);
      assert.deepEqual(faults, []);
      await page.close();
    });
  }
}

test("in Chromium", async (context) => {
  cpSync(join(project, "phaser/index.html"), join(project, "bare/index.html"));
  writeFileSync(
    join(project, "bare/main.ts"),
    `import * as landslip from "landslip"; import { TerrainObject } from "landslip/phaser"; import Phaser from "phaser";
    Object.assign(window, { landslip, TerrainObject, Phaser });`,
  );
  const server = await serve("bare", true);
  context.after(() => server.close());
  const { page } = await visit(browser, server.resolvedUrls.local[0]);

  for (const [name, kind, ticks] of [
    ["viaduct", "Terrain2", 600],
    ["burning-house", "Terrain2", 900],
    ["dam-3d", "Terrain3", 150],
    ["tower-3d", "Terrain3", 300],
  ]) {
    await context.test(`${name} ends on the command's hash`, async () => {
      const file = join(WEB, `../crates/landslip-cli/scenes/${name}.toml`);
      const play = async ([kind, text, ticks]) => {
        await window.landslip[kind].init();
        const scene = window.landslip[kind].parseScene(text);
        for (let tick = 0; tick < ticks; tick++) scene.tick();
        return scene.terrain.hash();
      };
      assert.equal(await page.evaluate(play, [kind, readFileSync(file, "utf8"), ticks]), runCommand(file, ticks).hash);
    });
  }

  await context.test("a scene that restarts leaves no texture behind", async () => {
    const counts = await page.evaluate(async () => {
      const {
        landslip: { Terrain2, box },
        TerrainObject,
        Phaser,
      } = window;
      await Terrain2.init();
      const terrain = Terrain2.bounded([200, 100]);
      terrain.deposit(box([0, 0], [200, 9]), "stone");
      terrain.spawnProp(box([20, 20], [30, 30]), "wood");
      const game = new Phaser.Game({
        type: Phaser.WEBGL,
        scene: {
          create() {
            new TerrainObject(this, terrain);
          },
        },
      });
      const count = async () => {
        for (let frame = 0; frame < 5; frame++) await new Promise((done) => game.events.once("postrender", done));
        return game.textures.getTextureKeys().length;
      };
      const counts = [await count()];
      game.scene.scenes[0].scene.restart();
      counts.push(await count());
      game.scene.scenes[0].scene.stop();
      counts.push(await count());
      game.destroy(true);
      return counts;
    });
    assert.deepEqual(
      counts.map((count) => count - counts[2]),
      [5, 5, 0],
    );
  });

  await context.test(
    "a sprite touches a terrain where one of its own pixels is, however the two are placed",
    async () => {
      const outcomes = await page.evaluate(async () => {
        const {
          landslip: { Terrain2, ball },
          TerrainObject,
          Phaser,
        } = window;
        await Terrain2.init();
        const scene = await new Promise(
          (done) =>
            new Phaser.Game({
              type: Phaser.CANVAS,
              scene: {
                create() {
                  done(this);
                },
              },
            }),
        );
        // Only the top right quarter is opaque.
        scene.textures.createCanvas("corner", 32, 32).context.fillRect(16, 0, 16, 16);
        const terrain = Terrain2.bounded([200, 100]);
        const ground = new TerrainObject(scene, terrain, 50, 30).setScale(2);
        const sprite = () => scene.add.image(250, 130, "corner");
        const sprites = [
          sprite(),
          sprite().setFlipX(true),
          sprite().setAngle(90),
          sprite().setScale(1, -1),
          sprite().setScale(4, 1),
          sprite().setOrigin(1, 0),
          sprite().setScale(0.01).setAngle(45).setPosition(258.5, 138.5),
        ];
        return sprites.map((it) =>
          [
            [8, -8],
            [-8, -8],
            [8, 8],
            [-8, 8],
            [50, -8],
          ].flatMap(([right, down]) => {
            const dot = ball(ground.toTerrain(250 + right, 130 + down), 1);
            terrain.deposit(dot, "stone");
            const touches = ground.overlapsSprite(it);
            terrain.carve(dot);
            return touches ? [right, down] : [];
          }),
        );
      });
      assert.deepEqual(outcomes, [
        [8, -8],
        [-8, -8],
        [8, 8],
        [8, 8],
        [8, -8, 50, -8],
        [-8, 8],
        [8, 8],
      ]);
    },
  );
});
