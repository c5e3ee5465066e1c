// Bundles the extension and its webviews into out/.

import { cp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const options = { bundle: true, minify: true, metafile: true, logLevel: "warning" };
const bundles = await Promise.all([
  build({
    ...options,
    platform: "node",
    target: "node20",
    entryPoints: ["src/extension.ts"],
    outdir: "out",
    external: ["vscode"],
  }),
  build({
    ...options,
    target: "chrome122",
    entryPoints: {
      timeline: "webview/timeline/panel.ts",
      graph: "webview/graph/panel.ts",
      graphviz: "webview/graph/graphviz.ts",
    },
    outdir: "out/webview",
  }),
]);
await replaceFolder("../grammars", "out/grammars");
await replaceFolder("../samples", "out/samples");
await writeFile("out/NOTICES.txt", await notices(bundles));

async function replaceFolder(source, copy) {
  await rm(copy, { recursive: true, force: true });
  await cp(source, copy, { recursive: true, filter: (path) => !/\.(so|o|ebnf)$/.test(path) });
}

/** Collects the licence of each package that went into the bundles. */
async function notices(bundles) {
  const inputs = bundles.flatMap((bundle) => Object.keys(bundle.metafile.inputs));
  const folders = inputs.map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]);
  const sections = [];
  for (const folder of new Set(folders.filter(Boolean).sort())) {
    const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
    const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? await readFile(`${folder}/${file}`, "utf8") : "";
    sections.push(`${name} ${version} (${license})\n\n${text}`);
  }
  sections.push("@viz-js/viz holds Graphviz (EPL-2.0) and Expat (MIT), compiled to WebAssembly.\n");
  return sections.join(`\n${"-".repeat(80)}\n`);
}
