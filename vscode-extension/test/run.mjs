// Bundles and runs a file of test/editor, or all of them. Its arguments are `[FILE [PATTERN]]`.

import { spawnSync } from "node:child_process";
import process from "node:process";
import { build } from "esbuild";

const [file = "editor.test", pattern] = process.argv.slice(2);
const outfile = "out/test/editor.js";
const entryPoints = [`./test/editor/${file}`];
await build({ entryPoints, outfile, bundle: true, platform: "node", packages: "external" });
const filter = pattern === undefined ? [] : [`--test-name-pattern=${pattern}`];
const words = ["--test-reporter=spec", ...filter, outfile];
process.exit(spawnSync(process.execPath, words, { stdio: "inherit" }).status ?? 1);
