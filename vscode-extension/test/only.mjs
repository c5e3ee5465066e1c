// Runs one file of test/editor on this checkout's extension, without packaging it.

import { spawnSync } from "node:child_process";
import process from "node:process";
import { build } from "esbuild";

const [file, pattern] = process.argv.slice(2);
if (file === undefined) {
  process.stderr.write("Usage: npm run test:only -- FILE [PATTERN], as in `graphView nests`\n");
  process.exit(2);
}

const outfile = "out/test/only.js";
await build({
  entryPoints: [`./test/editor/${file}`],
  outfile,
  bundle: true,
  platform: "node",
  packages: "external",
});
const filter = pattern === undefined ? [] : [`--test-name-pattern=${pattern}`];
const { status } = spawnSync(process.execPath, ["--test-reporter=spec", ...filter, outfile], {
  env: { ...process.env, PASSLENS_UNPACKED: "1" },
  stdio: "inherit",
});
process.exit(status ?? 1);
