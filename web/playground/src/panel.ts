// The page's buttons and sliders: making them, and showing what is chosen.

import type { MaterialInfo } from "landslip";

import type { Play } from "./play.js";
import { BUILT, type Brush, POURED, TOOLS, type Tool } from "./tools.js";

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function addButton(parent: HTMLElement, text: string, onClick: () => void): HTMLButtonElement {
  const button = Object.assign(document.createElement("button"), { textContent: text });
  button.addEventListener("click", onClick);
  return parent.appendChild(button);
}

/** Writing the same value again would make the browser lay the page out in every frame. */
export function update<T, Key extends keyof T>(target: T, key: Key, value: T[Key]): void {
  if (target[key] !== value) target[key] = value;
}

export function tell(message: string, offersSolid = false): void {
  element("message").hidden = false;
  element("message").firstElementChild!.textContent = message;
  element("solid").hidden = !offersSolid;
}

export class Panel {
  tool: Tool = TOOLS[0]!;
  readonly brush: Brush = { radius: 1, poured: POURED[0]!, built: BUILT[0]! };
  play: Play | undefined;
  /** The brush's size in each dimension. */
  readonly #radii = { 2: 17, 3: 6 };
  readonly #buttons: [HTMLElement, () => boolean][] = [];

  constructor(materials: MaterialInfo[]) {
    TOOLS.forEach((tool, number) => {
      const button = addButton(element("tools"), tool.name, () => (this.tool = tool));
      button.insertAdjacentHTML(
        "afterbegin",
        `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${tool.icon}"/></svg>`,
      );
      button.title = `Key ${number + 1}`;
      this.#buttons.push([button, () => this.tool === tool]);
    });
    for (const [kind, names, toolName] of [
      ["poured", POURED, "Pour"],
      ["built", BUILT, "Build"],
    ] as const) {
      const tool = TOOLS.find(({ name }) => name === toolName)!;
      for (const name of names) {
        const button = addButton(element("palette"), name, () => ([this.brush[kind], this.tool] = [name, tool]));
        button.style.setProperty("--swatch", materials.find((it) => it.name === name)!.color);
        this.#buttons.push([button, () => this.tool === tool && this.brush[kind] === name]);
      }
    }
    element<HTMLInputElement>("size").addEventListener("input", () =>
      this.resize(element<HTMLInputElement>("size").valueAsNumber),
    );
    this.#buttons.push(
      [element("walk"), () => !!this.play?.world.walker],
      [element("stress"), () => !!this.play?.showsStress],
    );
  }

  take(play: Play): void {
    const { dimensions } = play.world.terrain;
    this.play = play;
    element<HTMLInputElement>("size").max = dimensions === 2 ? "40" : "16";
    this.resize(this.#radii[dimensions]);
    for (const button of element("pad").querySelectorAll<HTMLElement>("[data-key=KeyW], [data-key=KeyS]"))
      button.hidden = dimensions === 2;
  }

  resize(radius: number): void {
    const slider = element<HTMLInputElement>("size");
    slider.valueAsNumber = radius;
    this.brush.radius = this.#radii[this.play?.world.terrain.dimensions ?? 2] = slider.valueAsNumber;
  }

  show({ isPaused, tickMilliseconds, world }: Play): void {
    for (const [button, isPressed] of this.#buttons) update(button, "ariaPressed", String(isPressed()));
    update(element("pause"), "textContent", isPaused ? "Play" : "Pause");
    update(element("pad"), "hidden", !world.walker || !matchMedia("(any-pointer: coarse)").matches);
    update(element("tick"), "textContent", `tick ${world.terrain.tickCount} · ${tickMilliseconds.toFixed(1)} ms`);
    update(element<HTMLInputElement>("rewind"), "max", String(world.history.end));
    update(element<HTMLInputElement>("rewind"), "value", String(world.history.place));
  }
}
