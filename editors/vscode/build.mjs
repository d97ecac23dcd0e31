// Fills dist/ with the bundled extension, and with what it ships from the rest of the repository.
import { cpSync, rmSync } from "node:fs";
import { buildSync } from "esbuild";

rmSync("dist", { recursive: true, force: true });
buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
buildSync({ entryPoints: ["src/preview.ts", "src/preview.css"], outdir: "dist", bundle: true, minify: true });
cpSync("../../spec/schemas", "dist/schemas", { recursive: true });
cpSync("schemas", "dist/schemas", { recursive: true });
cpSync("../../LICENSE", "dist/LICENSE");
