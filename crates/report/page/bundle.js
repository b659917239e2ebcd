// Makes generated/ from the three.js of package-lock.json, so that building the Rust crates needs no npm.
// With --check, it fails instead if that would change anything.
import assert from "node:assert";
import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";

import { buildSync } from "esbuild";

const BUNDLE = "generated/three.js.gz";
const LICENCE = "generated/three.LICENSE";

const licence = readFileSync("node_modules/three/LICENSE", "utf8");
const [{ text }] = buildSync({
  entryPoints: ["library.js"],
  bundle: true,
  minify: true,
  format: "esm",
  banner: { js: `/*\n${licence}*/` },
  write: false,
}).outputFiles;

if (process.argv.includes("--check")) {
  const isCurrent = gunzipSync(readFileSync(BUNDLE)).toString() === text && readFileSync(LICENCE, "utf8") === licence;
  assert(isCurrent, "generated/ is out of date: run `npm run bundle`");
} else {
  writeFileSync(BUNDLE, gzipSync(text, { level: 9 }));
  writeFileSync(LICENCE, licence);
}
