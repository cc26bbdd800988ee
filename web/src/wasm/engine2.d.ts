// What wasm-bindgen makes of `crates/landslip-js`. It is written here so that checking types needs no build.

export function make(method: string, args: string, bytes: Uint8Array): unknown;
export function call(terrain: number, method: string, args: string, bytes: Uint8Array): unknown;
export function free(handle: number): void;
export default function load(options: { module_or_path: unknown }): Promise<{ memory: WebAssembly.Memory }>;
