// The mouse, fingers and the keys that are held, on the stage.

import type { Play, Steering } from "./play.js";
import type { Brush, Tool } from "./tools.js";
import { clamp } from "./vectors.js";
import type { Spot } from "./view.js";

/** A finger waits this long before it acts, in case a second comes to move the camera. */
const TOUCH_MILLISECONDS = 80;
/** How fast the arrow keys aim, in CSS pixels a second. */
const AIMING_SPEED = 260;
const HELD_KEYS = /^(Key[WASD]|Space|Arrow.*)$/;

export class Input {
  /** Where the mouse or the keys aim. A finger leaves none. */
  spot: Spot | undefined;
  readonly #keys = new Set<string>();
  readonly #pointers = new Map<number, Spot>();
  #isLooking = false;
  #waiting: { timer: number; press: () => void } | undefined;

  constructor(
    private readonly stage: HTMLElement,
    pad: HTMLElement,
    private readonly chosen: { play: Play | undefined; tool: Tool; brush: Brush },
  ) {
    stage.addEventListener("pointerdown", (event) => this.#down(event));
    stage.addEventListener("pointermove", (event) => this.#move(event));
    stage.addEventListener("pointerup", (event) => this.#up(event));
    stage.addEventListener("pointercancel", (event) => this.#up(event));
    stage.addEventListener("pointerleave", () => (this.spot = undefined));
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
    stage.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        chosen.play?.view.zoom(Math.exp(-clamp(event.deltaY, -100, 100) / 600));
      },
      { passive: false },
    );
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", ({ code, key }) => {
      this.#keys.delete(code);
      if (key === "Enter") this.#release();
    });
    addEventListener("blur", () => {
      this.#keys.clear();
      this.#release();
    });
    for (const button of pad.querySelectorAll("button")) {
      const key = button.dataset.key ?? "";
      button.addEventListener("pointerdown", () => this.#keys.add(key));
      for (const end of ["pointerup", "pointercancel", "pointerleave"])
        button.addEventListener(end, () => this.#keys.delete(key));
    }
  }

  get steering(): Steering {
    return { right: this.#axis("KeyA", "KeyD"), forward: this.#axis("KeyS", "KeyW"), jump: this.#keys.has("Space") };
  }

  #axis(less: string, more: string): number {
    return Number(this.#keys.has(more)) - Number(this.#keys.has(less));
  }

  /** Moves the aim by the arrow keys that are held. */
  frame(seconds: number): void {
    const far = AIMING_SPEED * Math.min(seconds, 0.1);
    const [right, down] = [far * this.#axis("ArrowLeft", "ArrowRight"), far * this.#axis("ArrowUp", "ArrowDown")];
    if (right === 0 && down === 0) return;
    const { x, y } = this.spot ?? this.#middle();
    this.spot = { x: clamp(x + right, 0, this.stage.clientWidth), y: clamp(y + down, 0, this.stage.clientHeight) };
    if (this.#isLooking) this.chosen.play?.view.look(right, down);
    else this.chosen.play?.move(this.spot);
  }

  #middle(): Spot {
    return { x: this.stage.clientWidth / 2, y: this.stage.clientHeight / 2 };
  }

  #keyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // A control that has the focus keeps the keys that work it.
    const isOnStage = event.target === this.stage || event.target === document.body;
    if (HELD_KEYS.test(event.code) && (isOnStage || event.code.startsWith("Key"))) {
      event.preventDefault();
      this.#keys.add(event.code);
    } else if (event.key === "Enter" && isOnStage && !event.repeat) {
      this.#press((this.spot ??= this.#middle()));
    }
  }

  #spotOf({ clientX, clientY }: PointerEvent): Spot {
    const { left, top } = this.stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  #press(spot: Spot): void {
    const { play, tool, brush } = this.chosen;
    this.#isLooking = !tool.use;
    play?.press(spot, tool, brush);
  }

  #release(): void {
    this.#isLooking = false;
    this.chosen.play?.release();
  }

  /** Ends a finger's wait, and returns what it was waiting to do. */
  #endWait(): (() => void) | undefined {
    const waiting = this.#waiting;
    clearTimeout(waiting?.timer);
    this.#waiting = undefined;
    return waiting?.press;
  }

  #down(event: PointerEvent): void {
    if (event.target instanceof Element && event.target.closest("#pad, #message")) return;
    const spot = this.#spotOf(event);
    this.stage.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, spot);
    if (this.#pointers.size > 1 || event.button !== 0) {
      this.#endWait();
      this.#release();
      this.#isLooking = true;
    } else if (event.pointerType === "touch") {
      this.#waiting = {
        timer: window.setTimeout(() => this.#endWait()?.(), TOUCH_MILLISECONDS),
        press: () => {
          this.#press(spot);
          this.chosen.play?.move(this.#pointers.get(event.pointerId) ?? spot);
        },
      };
    } else {
      this.#press(spot);
    }
  }

  #move(event: PointerEvent): void {
    const [spot, last, play] = [this.#spotOf(event), this.#pointers.get(event.pointerId), this.chosen.play];
    this.spot = event.pointerType === "touch" ? undefined : spot;
    if (!last) return;
    const other = [...this.#pointers.values()].find((it) => it !== last);
    this.#pointers.set(event.pointerId, spot);
    if (!this.#isLooking) return play?.move(spot);
    play?.view.look((spot.x - last.x) / this.#pointers.size, (spot.y - last.y) / this.#pointers.size);
    const apart = (from: Spot, to: Spot) => Math.max(Math.hypot(from.x - to.x, from.y - to.y), 1);
    if (other) play?.view.zoom(apart(spot, other) / apart(last, other));
  }

  #up(event: PointerEvent): void {
    const press = this.#endWait();
    if (event.type === "pointerup") press?.();
    if (this.#pointers.delete(event.pointerId) && this.#pointers.size === 0) this.#release();
  }
}
