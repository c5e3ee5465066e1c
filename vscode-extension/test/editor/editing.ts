// Tests errors while typing, hovers on passes, and the lenses that apply passes.

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import {
  choose,
  command,
  goToLine,
  hoverOver,
  lens,
  lineWith,
  notification,
  open,
  openCopy,
  openRun,
  openSample,
  page,
  read,
  READY,
  row,
  runOf,
  save,
  scenario,
  screenshot,
  status,
  tab,
  until,
  write,
} from "./workbench";

scenario("a dominance error gets its squiggle as it is typed", async () => {
  const [editor] = await openCopy("scale.ir");
  await status(READY).waitFor();
  assert.equal(await editor.locator(".squiggly-error").count(), 0);

  await goToLine(30, 3);
  await page.keyboard.insertText("%late = add i32 %factor, 2 ");
  const use = lineWith(editor, "%late");
  // Half-typed words had squiggles of their own, which may still be drawn.
  const edges = (locator: Locator) =>
    locator.evaluateAll((all) => all.map((it) => it.getBoundingClientRect().x));
  await until("the only squiggle is on the use", async () => {
    const [squiggle, ...others] = await edges(editor.locator(".squiggly-error"));
    const [word] = await edges(use.getByText("%factor"));
    return others.length === 0 && Math.abs(Number(squiggle) - Number(word)) < 2;
  });
  await hoverOver(use, "%factor", "dominate");
});

scenario("a hover on a pass lists what it invalidated", async () => {
  const [editor] = await openCopy("scale.ir", "require<scalar-evolution>,sroa");
  await status(READY).waitFor();
  const hover = await hoverOver(editor, "sroa", "Invalidated");
  const [text, folds] = await hover.evaluate(
    (it: HTMLElement) => [it.innerText, it.querySelectorAll("details > summary").length] as const,
  );
  assert.match(text, /Invalidated[^]*Was cached[^\n]*scalar-evolution/);
  assert.match(text, /Preserved[^\n]*domtree/);
  assert.ok(folds > 0, "the other analyses are folded");

  await screenshot("hover", async () => {
    await command("passlens: Show Pipeline");
    // A hover opens 250 pixels high, and grows when its edge is pulled.
    await hoverOver(editor, "sroa", "Invalidated");
    const box = await page
      .locator(".monaco-resizable-hover")
      .filter({ visible: true })
      .boundingBox();
    assert.ok(box);
    const [x, y] = [box.x + 100, box.y + box.height - 1];
    await page.mouse.move(x, box.y + 20);
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x, y + 200, { steps: 4 });
    await page.mouse.up();
    await page.mouse.move(x, box.y + 20);
  });
});

scenario("a .pipeline file runs on its input", async () => {
  const editor = await openSample("sum.pipeline", "sum.ir");
  await runOf("sum.pipeline on sum.ir");
  await row("licm").waitFor();
  await hoverOver(lineWith(editor, "  loop-rotate"), "loop-rotate", "@scaled_sum");
  await command("passlens: Show Control-Flow Graph");
  await tab("Control Flow: @scaled_sum").waitFor();
});

scenario("a lens applies its pass as one undoable edit", async () => {
  const [editor, name] = await openCopy("scale.ir");
  await lens(editor, "Apply sroa").click();
  await lineWith(editor, "phi i64").waitFor();
  await save();
  assert.doesNotMatch(read(name), /alloca/);
  assert.match(read(name), /^; RUN: opt[^]*\n; for \(i = 0/);

  await page.keyboard.press("Control+z");
  await lineWith(editor, "alloca").waitFor();
  await save();
  assert.equal(read(name), read("scale.ir"));
});

scenario("a double click on a lens applies its pass once", async () => {
  const applied = async (click: (target: Locator) => Promise<void>) => {
    const [editor, name] = await openCopy("scale.ir");
    await lineWith(editor, "-3 instructions").waitFor();
    await click(lens(editor, "Apply sroa"));
    await lineWith(editor, "phi i64").waitFor();
    // The pipeline has run on the new text, so the server is done with both clicks.
    await lineWith(editor, "-3 instructions").waitFor({ state: "detached" });
    await lineWith(editor, "no change").waitFor();
    await save();
    return read(name);
  };
  assert.equal(await applied((it) => it.dblclick()), await applied((it) => it.click()));
  assert.equal(await notification("changed meanwhile").count(), 0);
});

scenario("lenses show a pass's diff, and run a chosen pass on one function", async () => {
  const [editor] = await openCopy("scale.ir");
  await lens(editor, "Run a pass").click();
  await choose("mem2reg");
  await lineWith(editor, "phi i64").waitFor();

  await lens(await open("scale.ir"), "Diff of indvars").click();
  await tab("indvars on %body in @scale").waitFor();
  await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
});

scenario("lenses come although the editor loses the keyboard as it is shown", async () => {
  const [first] = await openRun("scale.ir");
  await lens(first, "Apply sroa").waitFor();
  const [second] = await openRun("scale.ir", "dce");
  await lens(second, "Apply dce").waitFor();
  // The page itself moves the focus, so that this always precedes VS Code's request for lenses.
  const blurred = page.evaluate(
    () =>
      new Promise<void>((resolve) => {
        const watcher = new MutationObserver(() => {
          watcher.disconnect();
          resolve();
          setTimeout(() => document.querySelector<HTMLElement>(".sidebar .monaco-list")?.focus());
        });
        watcher.observe(document.body, { subtree: true, attributeFilter: ["data-uri"] });
      }),
  );
  await command("View: Open Previous Editor");
  await blurred;
  await lens(first, "Apply sroa").waitFor();
});

scenario("snippets make IR and a pipeline that run", async () => {
  const insert = async (prefix: string, description: string) => {
    await command("Snippets: Insert Snippet");
    await page.getByPlaceholder("Select a snippet").waitFor();
    await choose(prefix, description);
  };
  write("new.ll", "\n\n");
  const editor = await open("new.ll");
  await insert("run", "A RUN line for opt");
  await lineWith(editor, "RUN: opt").waitFor();
  await goToLine(3);
  await insert("loop", "A function with a loop");
  await lineWith(editor, "%i.next = add").waitFor();
  await runOf("new.ll:1");
  await row("instcombine").waitFor();

  write("new.pipeline", "");
  await open("new.pipeline");
  await insert("pipeline", "An input and some function passes");
  await runOf("new.pipeline on new.ll");
  await row("sroa").waitFor();
});
