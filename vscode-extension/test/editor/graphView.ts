// Tests the control-flow graph.

import assert from "node:assert/strict";
import {
  command,
  goToLine,
  lineWith,
  open,
  openCase,
  openCopy,
  openSample,
  page,
  row,
  runOf,
  scenario,
  screenshot,
  cursorOn,
  webview,
} from "./workbench";

const block = (name: string) =>
  webview()
    .getByRole("button", { name: `${name},` })
    .first();

scenario("the graph nests loops, and clicks go both ways", async () => {
  const editor = await open("nest.ir");
  await goToLine(5);
  await command("passlens: Show Control-Flow Graph");
  const [outer, inner] = await Promise.all(
    ["%outer", "%inner"].map((name) =>
      webview().locator(".group.loop", { hasText: name }).boundingBox(),
    ),
  );
  assert.ok(outer && inner && outer.y < inner.y && outer.height > inner.height);
  assert.equal(await webview().locator(".edge.back").count(), 2);

  await webview().locator(".line", { hasText: "fadd" }).click();
  await cursorOn(editor, 17);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Space");
  await cursorOn(editor, 23);
  await lineWith(editor, "%i = phi").click();
  await webview().locator(".line.current", { hasText: "%i = phi" }).waitFor();
  await screenshot("graph");

  await webview().getByText("Dominator tree").click();
  await webview().locator(".edge.dominates").first().waitFor({ state: "attached" });
  assert.equal(await webview().locator(".edge").count(), 4);
  await webview().getByText("Dominator tree").click();
});

scenario("the graph follows the step, and marks the definition and the use", async () => {
  await openCase("dom-fusion-exit-phi.ll");
  await command("passlens: Show Control-Flow Graph");
  await block("%second").waitFor();
  await row("has a finding").click();
  await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  await webview().locator(".line.marked", { hasText: "%carried = phi" }).waitFor();
  await webview().locator(".line.marked", { hasText: "%result = phi" }).waitFor();
  await webview().locator(".group.loop").nth(1).waitFor({ state: "detached" });
  await webview().getByRole("button", { name: "After loop-fusion", pressed: true }).waitFor();
  await screenshot("graph-fault");
  await webview().getByRole("button", { name: "Before", exact: true }).click();
  await webview().locator(".group.loop").nth(1).waitFor();
});

scenario("the graph has a box for each SCoP, as written and at a step", async () => {
  const scops = webview().locator(".group.scop");
  await openSample("polly-neighbours.ir");
  await runOf("polly-neighbours.ir");
  await command("passlens: Show Control-Flow Graph");
  await scops.nth(1).waitFor();
  for (const header of ["copy", "stride"]) {
    const [scop, loop] = await Promise.all(
      [`SCoP ${header}`, `loop %${header}`].map((hasText) =>
        webview().locator(".group", { hasText }).boundingBox(),
      ),
    );
    assert.ok(scop && loop && scop.y < loop.y && scop.height > loop.height, header);
  }
  await screenshot("scops");

  await row("polly-custom").click();
  await block("%polly.start").waitFor();
  await scops.first().waitFor();
  await screenshot("scops-after");
});

scenario("the graph takes keys at once, and follows Move Line, Undo and Find", async () => {
  const [editor] = await openCopy("scale.ir");
  const current = (hasText: string) => webview().locator(".line.current", { hasText }).waitFor();
  await goToLine(8);
  await command("passlens: Show Control-Flow Graph");
  await current("%slot = alloca");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await cursorOn(editor, 12);

  await goToLine(18);
  await current("%factor = add");
  await page.keyboard.press("Alt+ArrowDown");
  const body = webview().locator("[data-block='2']");
  await body.locator(".line[data-line='1'].current", { hasText: "%factor = add" }).waitFor();
  await goToLine(34);
  await current("ret i32 %x");
  await page.keyboard.press("Control+z");
  await body.locator(".line[data-line='0'].current", { hasText: "%factor = add" }).waitFor();

  await page.keyboard.press("Control+f");
  await page.keyboard.type("ret i32", { delay: 20 });
  await current("ret i32 %x");
  await page.keyboard.press("Control+a");
  await page.keyboard.type("%offset", { delay: 20 });
  await current("%offset = load");
  await page.keyboard.press("Enter");
  await current("%new = add");
  await page.keyboard.press("Escape");
});
