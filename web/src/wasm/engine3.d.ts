export * from "./engine2.js";
export { default } from "./engine2.js";
