// Tests that a comparison of two pipelines matches its title after any edit.

import assert from "node:assert/strict";
import {
  choose,
  command,
  cursorOn,
  diffSide,
  goToLine,
  lineWith,
  open,
  page,
  runOf,
  scenario,
  screenshot,
  tab,
  write,
} from "./workbench";

/** `dce` leaves the `add` and the `alloca`, `instsimplify` only the `alloca`, `mem2reg` only the `add`. */
const FUNCTION = `
define i32 @f(i32 %x) {
  %slot = alloca i32
  %sum = add i32 %x, 0
  store i32 %sum, ptr %slot
  %kept = load i32, ptr %slot
  %result = mul i32 %kept, 3
  ret i32 %result
}
`;

async function openWith(name: string, ...pipelines: string[]) {
  write(name, pipelines.map((it) => `; RUN: opt -S %s -passes=${it}\n`).join("") + FUNCTION);
  const editor = await open(name);
  await runOf(`${name}:1`);
  return editor;
}

async function startComparing(): Promise<void> {
  await command("passlens: Compare with Another Pipeline");
  await page.getByPlaceholder("Choose one, or type your own").waitFor();
}

/** Waits until the title and both sides agree. Each side is recognised by a line that only it has. */
async function shows(title: string, before: string, after: string): Promise<void> {
  await tab(title).waitFor();
  await lineWith(diffSide("original"), before).waitFor();
  await lineWith(diffSide("modified"), after).waitFor();
}

scenario("a comparison stays with its RUN lines, and says when one is broken or gone", async () => {
  const editor = await openWith("two.ll", "instsimplify", "mem2reg");
  await startComparing();
  await choose("two.ll:2");
  await shows("instsimplify ↔ mem2reg", "store i32 %x", "mul i32 %sum, 3");
  const setFactor = async (line: number, factor: string) => {
    await goToLine(line, 99);
    await page.keyboard.press("Backspace");
    await page.keyboard.type(factor);
    await shows("instsimplify ↔ mem2reg", `mul i32 %kept, ${factor}`, `mul i32 %sum, ${factor}`);
  };

  await lineWith(editor, "define").click();
  await goToLine(1);
  await page.keyboard.type("; RUN: opt -passes=dce -S %s\n", { delay: 20 });
  await setFactor(10, "5");
  // For a moment after Go to Line, VS Code gives Alt+Up to that box.
  await lineWith(editor, "mem2reg").click({ position: { x: 2, y: 5 } });
  await cursorOn(editor, 3);
  await page.keyboard.press("Alt+ArrowUp");
  await page.keyboard.press("Alt+ArrowUp");
  await cursorOn(editor, 1);
  await setFactor(10, "7");

  await goToLine(1, 99);
  await page.keyboard.type(",nonsense", { delay: 20 });
  await shows("Comparison (no result)", "two.ll:1 does not run", "nonsense");
  await screenshot("no-result");
  await page.keyboard.press("Control+Backspace");
  await page.keyboard.insertText("instcombine");
  await shows("instsimplify ↔ mem2reg,instcombine", "store i32 %x", "mul i32 %x, 7");

  await page.keyboard.press("Control+Shift+k");
  await shows("Comparison (no result)", "no longer has this pipeline", "two.ll");
  await page.keyboard.press("Control+z");
  await shows("instsimplify ↔ mem2reg,instcombine", "store i32 %x", "mul i32 %x, 7");

  // The cursor goes with the copy.
  await goToLine(1, 99);
  await page.keyboard.press("Control+Shift+Alt+ArrowDown");
  await cursorOn(editor, 2);
  await page.keyboard.insertText(",adce");
  await goToLine(11, 99);
  await page.keyboard.type("9");
  await shows("instsimplify ↔ mem2reg,instcombine", "store i32 %x", "mul i32 %x, 79");
  assert.equal(await page.locator(".tab", { hasText: "adce" }).count(), 0);
  assert.equal(await page.locator(".tab").count(), 2);
});

scenario("a typed pipeline and a closed file are compared, and both follow edits", async () => {
  write("closed.pipeline", "@input gvn.ll\nmem2reg\n");
  write("unrelated.pipeline", "@input scale.ir\nmem2reg\n");
  const editor = await openWith("gvn.ll", "dce", "instsimplify");
  await startComparing();
  const rows = page.locator(".quick-input-list .monaco-list-row");
  await rows.filter({ hasText: "closed.pipeline on gvn.ll" }).waitFor();
  assert.equal(await rows.filter({ hasText: "unrelated" }).count(), 0);
  await page.keyboard.type("gvn", { delay: 50 });
  await rows
    .and(page.locator(".focused"))
    .filter({ hasText: /gvn\s*as typed/ })
    .waitFor();
  await page.keyboard.press("Enter");
  await shows("dce ↔ gvn", "%sum = add", "mul i32 %x, 3");
  await tab("dce ↔ gvn").dblclick();

  await startComparing();
  await choose("closed.pipeline");
  await shows("dce ↔ mem2reg", "%sum = add", "mul i32 %sum, 3");
  await lineWith(editor, "%result = mul").click();
  await page.keyboard.press("End");
  await page.keyboard.type("1");
  await shows("dce ↔ mem2reg", "mul i32 %kept, 31", "mul i32 %sum, 31");
  await page.locator(".tab", { hasText: "dce ↔ gvn" }).click();
  await shows("dce ↔ gvn", "mul i32 %kept, 31", "mul i32 %x, 31");

  // A tab that was kept open is replaced too when its title changes.
  await lineWith(editor, "%result = mul").click();
  await goToLine(1, 99);
  await page.keyboard.insertText(",sroa");
  await shows("dce,sroa ↔ gvn", "mul i32 %sum, 31", "mul i32 %x, 31");
  await page.locator(".tab", { hasText: "dce ↔ gvn" }).waitFor({ state: "detached" });
});
