import { defineConfig } from "vite";

export default defineConfig({
  // The folder can then be published under any path.
  base: "./",
  server: { fs: { allow: ["..", "../../crates/landslip-cli/scenes"] } },
  build: { chunkSizeWarningLimit: 700 },
});
