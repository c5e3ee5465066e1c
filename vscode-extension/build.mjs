// Bundles the extension and its webviews into out/, or the editor tests if the argument is `tests`.

import { cp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const node = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };

if (process.argv[2] === "tests") {
  await rm("out/test", { recursive: true, force: true });
  await build({
    ...node,
    entryPoints: ["test/editor/*.test.ts"],
    outdir: "out/test",
    packages: "external",
  });
} else {
  const shipped = { minify: true, metafile: true };
  const bundles = await Promise.all([
    build({
      ...node,
      ...shipped,
      entryPoints: ["src/extension.ts"],
      outdir: "out",
      external: ["vscode"],
    }),
    build({
      ...shipped,
      bundle: true,
      target: "chrome122",
      entryPoints: {
        timeline: "webview/timeline/panel.ts",
        graph: "webview/graph/panel.ts",
        graphviz: "webview/graph/graphviz.ts",
      },
      outdir: "out/webview",
      logLevel: "warning",
    }),
  ]);
  await replaceFolder("../grammars", "out/grammars");
  await replaceFolder("../samples", "out/samples");
  await writeFile("out/NOTICES.txt", await notices(bundles));
}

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
