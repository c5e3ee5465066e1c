// Tests that every view survives a window reload, and still follows edits afterwards.

import assert from "node:assert/strict";
import {
  command,
  diffSide,
  goToLine,
  lens,
  lineWith,
  openRun,
  page,
  scenario,
  screenshot,
  selectedRow,
  row,
  tab,
  webview,
  webviewOf,
} from "./workbench";

scenario("a reload keeps the diffs, the graph, the timeline and the selected run", async () => {
  const [editor] = await openRun("scale.ir");
  await lens(editor, "Diff of indvars").click();
  await tab("indvars on").dblclick();
  await row("licm").click();
  await tab("licm on").waitFor();
  await command("passlens: Show Control-Flow Graph");
  await webview().getByRole("button", { name: "Before", exact: true }).click();
  await command("passlens: Show Analysis Timeline");
  await command("passlens: Show Only Passes That Changed the IR");
  const allShown = async () => {
    await selectedRow("licm").waitFor();
    await page.locator(".sidebar", { hasText: "Filter: changed only" }).waitFor();
    await tab("licm on").waitFor();
    await lineWith(diffSide("modified"), "@scale").waitFor();
    const [graph, timeline] = [await webviewOf("graph"), await webviewOf("timeline")];
    await graph.getByRole("button", { name: "Before", pressed: true }).waitFor();
    await graph.getByRole("button", { name: "After licm" }).waitFor();
    await graph.locator(".line", { hasText: "phi i64" }).first().waitFor();
    await timeline.locator(".pass.selected", { hasText: "licm" }).waitFor();
  };
  await allShown();

  const loaded = page.waitForEvent("load");
  await command("Developer: Reload Window");
  await loaded;
  await allShown();
  assert.equal(await page.locator(".editor-group-container.empty").count(), 0);
  await screenshot("reloaded");

  await page.locator(".tab", { hasText: "indvars on" }).click();
  await lineWith(diffSide("modified"), "@scale").waitFor();
  await page.locator(".tab", { hasText: "licm on" }).click();
  await command("passlens: Clear Filters");
  await editor
    .locator(".view-line")
    .nth(2)
    .click({ position: { x: 5, y: 5 } });
  await goToLine(6, 16);
  await page.keyboard.type("x");
  await tab("Out of date: licm on").waitFor();
});
