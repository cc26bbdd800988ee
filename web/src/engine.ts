// The way into the WebAssembly modules.

import * as wasm2 from "./wasm/engine2.js";
import * as wasm3 from "./wasm/engine3.js";

const NO_BYTES = new Uint8Array();

/** Where a module is, or the module itself. */
export type WasmSource = string | URL | Response | BufferSource | WebAssembly.Module;

/** The module for one number of dimensions. */
export class Engine {
  memory: WebAssembly.Memory | undefined;
  #loading: Promise<void> | undefined;

  constructor(
    readonly wasm: typeof wasm2,
    readonly dimensions: number,
    private readonly url: () => URL,
  ) {}

  load(source: WasmSource | undefined): Promise<void> {
    this.#loading ??= this.#start(source ?? this.url()).catch((cause: unknown) => {
      this.#loading = undefined;
      throw cause;
    });
    return this.#loading;
  }

  async #start(source: WasmSource): Promise<void> {
    // Node fetches no file. An import of its modules would trouble a bundler.
    const isFile = source instanceof URL && source.protocol === "file:" && typeof process !== "undefined";
    const module = isFile ? process.getBuiltinModule("node:fs").readFileSync(source) : source;
    ({ memory: this.memory } = await this.wasm.default({ module_or_path: module }));
  }

  make<T>(method: string, args: unknown[], bytes: Uint8Array = NO_BYTES): T {
    if (!this.memory) throw new Error(`Landslip is not loaded: \`await Terrain${this.dimensions}.init()\` first`);
    return this.wasm.make(method, encode(this, method, args), bytes) as T;
  }
}

export const ENGINES = {
  2: new Engine(wasm2, 2, () => new URL("./wasm/engine2_bg.wasm", import.meta.url)),
  3: new Engine(wasm3, 3, () => new URL("./wasm/engine3_bg.wasm", import.meta.url)),
};

/** The bytes of memory that the engine has taken. WebAssembly gives none back, but the engine uses it again. */
export function memoryUsed(): number {
  return Object.values(ENGINES).reduce((bytes, { memory }) => bytes + (memory?.buffer.byteLength ?? 0), 0);
}

export function call<T>(terrain: Resource, method: string, args: unknown[], bytes: ArrayBufferView = NO_BYTES): T {
  const { engine, handle } = placeOf(terrain);
  return engine.wasm.call(handle, method, encode(engine, method, args), viewOf(bytes)) as T;
}

/** The same bytes, if the value is a typed array or a buffer. */
export function viewOf(bytes: ArrayBufferView | ArrayBuffer): Uint8Array {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  throw new TypeError("expected bytes: a typed array or an ArrayBuffer");
}

/** The options that take a `MaterialFilter`. */
const FILTERS = new Set(["only", "blockers", "debrisBlockers"]);

function encode(engine: Engine, method: string, args: unknown[]): string {
  return JSON.stringify(args, (key, value: unknown) => {
    if (typeof value === "number" && !Number.isFinite(value)) {
      if (key === "maxDistance" && value === Infinity) return undefined;
      const what = Number.isInteger(Number(key)) ? "a number" : key;
      throw new RangeError(`${method.replace(/.*\./, "")}: ${what} is ${value}, but it must be finite`);
    }
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return FILTERS.has(key) ? { materials: value } : (value as unknown[]);
    if (value instanceof Resource) {
      if (placeOf(value).engine !== engine)
        throw new TypeError(`this object is not for ${engine.dimensions} dimensions`);
      return placeOf(value).handle;
    }
    if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
    if ("x" in value && "y" in value) return "z" in value ? [value.x, value.y, value.z] : [value.x, value.y];
    return value;
  });
}

interface Place {
  engine: Engine;
  handle: number;
}

const places = new WeakMap<Resource, Place>();
const free = ({ engine, handle }: Place) => engine.wasm.free(handle);
const collector = new FinalizationRegistry(free);

function placeOf(resource: Resource): Place {
  const place = places.get(resource);
  if (!place) throw new Error("this object has been disposed of");
  return place;
}

/** Something that lives in the engine's memory. */
export abstract class Resource {
  /** A game calls no constructor. A static method makes a terrain, and a terrain makes the rest. */
  constructor(maker: Engine | Resource, handle: number) {
    if (typeof handle !== "number") throw new TypeError("a static method, such as `Terrain2.bounded`, makes a terrain");
    const place = { engine: maker instanceof Engine ? maker : placeOf(maker).engine, handle };
    places.set(this, place);
    collector.register(this, place, this);
  }

  /**
   * Frees it at once. The garbage collector would do so too, but it does not know how large this is, and may take long.
   * To use it afterward is an error.
   */
  dispose(): void {
    const place = places.get(this);
    if (!place) return;
    places.delete(this);
    collector.unregister(this);
    free(place);
  }
}
