// Tests the release archive for other editors, and the HTML trace that its program writes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { PACKAGE } from "./codeServer";
import { NAME } from "./markupInNames";
import { browser, server } from "./workbench";

const folder = path.join(server.home, "archive");

function passlens(...words: string[]): string {
  if (mkdirSync(folder, { recursive: true }) !== undefined) {
    execFileSync("tar", ["-xzf", `${PACKAGE}.tar.gz`, "-C", folder]);
  }
  const options = { env: server.env, cwd: server.workspace, encoding: "utf8" } as const;
  return execFileSync(path.join(folder, "passlens"), words, options);
}

async function openTrace(file: string) {
  const written = path.join(server.home, `${file}.html`);
  writeFileSync(written, passlens("trace", file, "--format", "html"));
  const page = await browser.newPage({ viewport: { width: 1100, height: 860 }, offline: true });
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  await page.goto(`file://${written}`);
  return { page, fetched };
}

test("the archive runs passes, Polly's too, with no LLVM installed", () => {
  assert.match(passlens("run", "scale.ir"), /= phi i64/);
  const polly = ["--passes", "polly-custom<codegen>", "--", "-polly-process-unprofitable"];
  assert.match(passlens("run", "nest.ir", ...polly), /polly\.start/);
  const libraries = execFileSync("ldd", [path.join(folder, "passlens-worker")]).toString();
  assert.doesNotMatch(libraries, /LLVM|Polly|z3|xml2/);
  assert.match(readFileSync(path.join(folder, "NOTICE"), "utf8"), /LLVM Exceptions/);
});

test("the HTML trace is one page with the timeline and the diffs", async () => {
  const { page, fetched } = await openTrace("scale.ir");
  await page.locator(".diff .removed", { hasText: "alloca" }).waitFor();
  await page.keyboard.press("]");
  await page.getByRole("heading", { name: "loop-rotate on loop %test" }).waitFor();
  await page.locator(".pass .name", { hasText: "licm" }).click();
  await page.locator(".diff .added", { hasText: "%factor" }).waitFor();
  assert.equal(fetched.length, 1);
  const shots = process.env.PASSLENS_SCREENSHOTS;
  for (const colorScheme of shots ? (["light", "dark"] as const) : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${shots ?? ""}/html-${colorScheme}.png` });
  }
  await page.close();
});

test("the HTML trace shows a name that looks like markup as it is", async () => {
  const { page, fetched } = await openTrace("names.ir");
  await page.getByRole("heading", { name: NAME }).waitFor();
  assert.equal(await page.locator("img, a").count(), 0);
  assert.equal(fetched.length, 1);
  await page.close();
});
