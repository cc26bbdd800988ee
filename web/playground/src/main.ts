// Starts the page, and joins its parts.

import { Terrain2 } from "landslip";

import { NoAirError, download, readTerrain } from "./files.js";
import { type Exhibit, GALLERY, OPENING, OWN } from "./gallery.js";
import { Input } from "./input.js";
import { Panel, addButton, element, tell, update } from "./panel.js";
import { Play } from "./play.js";
import { SideView } from "./side-view.js";
import * as storage from "./storage.js";
import { TOOLS } from "./tools.js";
import type { View } from "./view.js";
import type { World } from "./world.js";

const MILLISECONDS_BETWEEN_SAVES = 2000;
const WALKERS_ZOOM = 2.2;

const stage = element("stage");
const messageOf = (cause: unknown) => (cause instanceof Error ? cause.message : String(cause));
addEventListener("error", ({ error, message }) => tell(messageOf(error ?? message)));
addEventListener("unhandledrejection", ({ reason }) => tell(messageOf(reason)));

await Terrain2.init();
const blank = Terrain2.bounded([1, 1]);
const panel = new Panel(blank.materials());
blank.dispose();
const input = new Input(stage, element("pad"), panel);
const tabs = new Map(GALLERY.map((it) => [it, addButton(element("scenes"), it.title, () => inTurn(() => show(it)))]));
let exhibit = OPENING;
let savedVersion = 0;
let hasToldOfStorage = false;
let turns = Promise.resolve();

/** Changes of scene wait for storage and for code, and must not overtake each other. */
function inTurn(work: () => Promise<void>): void {
  turns = turns.then(work).catch((cause: unknown) => tell(messageOf(cause)));
}

function storageFailed(cause: unknown): void {
  if (!hasToldOfStorage)
    tell(`This browser will not keep your work (${messageOf(cause)}). Download saves it as a file.`);
  hasToldOfStorage = true;
}

async function save(): Promise<void> {
  const world = panel.play?.world;
  if (!world?.isTouched || world.version === savedVersion) return;
  savedVersion = world.version;
  await storage.keepWork(exhibit, world).catch((cause: unknown) => {
    savedVersion = -1;
    storageFailed(cause);
  });
}

/** `beforeOpening` may change what is kept. The world that is left is not saved after it. */
async function show(next: Exhibit, beforeOpening?: () => Promise<void>): Promise<void> {
  const left = panel.play?.world;
  await save();
  if (left && beforeOpening) left.isTouched = false;
  await beforeOpening?.().catch(storageFailed);
  const world = await storage.openWorld(next, (cause) =>
    tell(`What you did here could not be opened: ${messageOf(cause)}`),
  );
  const makeView = await viewMaker(world).catch((cause: unknown) => {
    world.dispose();
    throw new Error(`This browser cannot draw in 3D: ${messageOf(cause)}`);
  });
  // The old view goes first, as two in 3D share a canvas.
  panel.play?.dispose();
  panel.play = undefined;
  [exhibit, savedVersion] = [next, world.version];
  const play = new Play(world, makeView());
  panel.take(play);
  // A model has been given a margin, which need not be in the picture.
  if (next === OWN && world.terrain.dimensions === 3) play.view.zoom(1.4);
  element("hint").textContent = next.hint;
  for (const [it, tab] of tabs) tab.ariaPressed = String(it === next);
  tabs.get(next)!.hidden = false;
  tabs.get(next)!.scrollIntoView({ inline: "nearest", block: "nearest" });
  await storage.keepExhibit(next).catch(() => undefined);
}

/** Only a 3D world loads three.js. */
async function viewMaker(world: World): Promise<() => View> {
  const terrain = world.concrete;
  if (terrain.dimensions === 2) return () => new SideView(stage, world, terrain);
  const { ModelView, sharedRenderer } = await import("./model-view.js");
  const renderer = sharedRenderer();
  return () => new ModelView(stage, renderer, world, terrain);
}

function open(file: File | undefined, isAllSolid = false): void {
  if (!file) return;
  element("message").hidden = true;
  element("solid").onclick = () => open(file, true);
  inTurn(async () => {
    const terrain = await readTerrain(file, isAllSolid).catch((cause: unknown) => {
      tell(`${file.name} could not be opened: ${messageOf(cause)}.`, cause instanceof NoAirError);
    });
    if (!terrain) return;
    const bytes = terrain.toBytes();
    terrain.dispose();
    await show(OWN, () => storage.keepOwnFile(bytes));
  });
}

function rewind(play: Play, place: number): void {
  play.isPaused = true;
  play.world.rewind(place);
  // Of an infinite world, only what was in view then is loaded.
  for (const { center } of play.world.terrain.viewers()) play.view.moveTo(center);
}

/** What the buttons do, by their ids, and the keys that do the same. */
const ACTIONS: { id?: string; key?: string; act: (play: Play) => void }[] = [
  { id: "pause", key: "p", act: (play) => (play.isPaused = !play.isPaused) },
  {
    id: "step",
    key: ".",
    act: (play) => {
      play.isPaused = true;
      play.tick(input.steering);
    },
  },
  { key: ",", act: (play) => rewind(play, play.world.history.place - 1) },
  { id: "restart", key: "shift+r", act: () => inTurn(() => show(exhibit, () => storage.forgetWork(exhibit))) },
  {
    id: "stress",
    key: "x",
    act: (play) => {
      play.showsStress = !play.showsStress;
      element("hint").textContent = play.showsStress
        ? "Blue bears little, and red is about to give way."
        : exhibit.hint;
    },
  },
  {
    id: "walk",
    key: "c",
    act: ({ world, view }) => {
      world.setWalker(world.walker ? undefined : view.focus);
      if (world.terrain.dimensions === 3) view.zoom(world.walker ? WALKERS_ZOOM : 1 / WALKERS_ZOOM);
      const keys = world.terrain.dimensions === 2 ? "A and D walk" : "W, A, S and D walk";
      element("hint").textContent =
        world.walker && !matchMedia("(pointer: coarse)").matches ? `${keys}, and Space jumps.` : exhibit.hint;
      stage.focus();
    },
  },
  { id: "download", act: ({ world }) => download(`${exhibit.id}.landslip`, world.terrain.toBytes()) },
  { id: "open", act: () => element("file").click() },
  { key: "[", act: () => panel.resize(panel.brush.radius - 1) },
  { key: "]", act: () => panel.resize(panel.brush.radius + 1) },
  { key: "-", act: ({ view }) => view.zoom(1 / 1.2) },
  { key: "=", act: ({ view }) => view.zoom(1.2) },
  { key: "+", act: ({ view }) => view.zoom(1.2) },
  ...TOOLS.map((tool, number) => ({ key: String(number + 1), act: () => (panel.tool = tool) })),
];

for (const { id, act } of ACTIONS) if (id) element(id).addEventListener("click", () => panel.play && act(panel.play));
addEventListener("keydown", ({ key, shiftKey, metaKey, ctrlKey, repeat }) => {
  const isLetter = /^[a-z]$/i.test(key);
  // A letter turns something on or off, which must not flicker while it is held.
  if (!panel.play || ctrlKey || metaKey || (isLetter && repeat)) return;
  const name = (isLetter && shiftKey ? "shift+" : "") + key.toLowerCase();
  ACTIONS.find((action) => action.key === name)?.act(panel.play);
});
element("rewind").addEventListener(
  "input",
  () => panel.play && rewind(panel.play, element<HTMLInputElement>("rewind").valueAsNumber),
);
element("dismiss").addEventListener("click", () => (element("message").hidden = true));
element("file").addEventListener("change", () => {
  const picker = element<HTMLInputElement>("file");
  open(picker.files?.[0]);
  picker.value = "";
});
for (const type of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(type, (event) => {
    event.preventDefault();
    stage.classList.toggle("dropping", type === "dragover");
    if (type === "drop") open(event.dataTransfer?.files[0]);
  });
}
setInterval(() => void save(), MILLISECONDS_BETWEEN_SAVES);
// A write that starts as the page closes may not finish, so each stroke is saved as it ends.
for (const type of ["pointerup", "keyup", "visibilitychange"]) document.addEventListener(type, () => void save());

let lastTime = performance.now();
requestAnimationFrame(function frame(time) {
  requestAnimationFrame(frame);
  const [seconds, { play }] = [Math.max(time - lastTime, 0) / 1000, panel];
  lastTime = time;
  if (!play) return;
  input.frame(seconds);
  play.frame(seconds, input.steering);
  panel.show(play);
  const [cursor, aim] = [element("cursor"), input.spot && panel.tool.use && play.view.aim(input.spot)];
  update(cursor, "hidden", !input.spot);
  if (!input.spot) return;
  const side = `${aim ? 2 * panel.tool.reach * panel.brush.radius * aim.cellSize : 8}px`;
  Object.assign(cursor.style, { left: `${input.spot.x}px`, top: `${input.spot.y}px`, width: side, height: side });
});

inTurn(async () => {
  const [last, hasOwn] = await Promise.all([storage.lastExhibit(), storage.hasOwnFile()]);
  tabs.get(OWN)!.hidden = !hasOwn;
  await show(GALLERY.find((it) => it.id === last && (it !== OWN || hasOwn)) ?? OPENING);
});
