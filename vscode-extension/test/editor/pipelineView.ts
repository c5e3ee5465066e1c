// Tests the Pipeline view, its filters, and stepping through diffs.

import assert from "node:assert/strict";
import {
  answer,
  choose,
  command,
  diffSide,
  goToLine,
  lens,
  lineWith,
  markInDiff,
  openCase,
  openRun,
  page,
  row,
  scenario,
  screenshot,
  selectedRow,
  status,
  tab,
  webview,
  write,
  read,
} from "./workbench";

const after = () => diffSide("modified");

scenario("the tree shows the run, and its filters narrow it", async () => {
  await openRun("scale.ir");
  await row("loop %test").waitFor();
  assert.match(await row("sroa").innerText(), /−3 · [\d.]+ [µm]s/);
  assert.match(await row("lcssa").innerText(), /implicit/);

  await command("passlens: Show Only Passes That Changed the IR");
  await row("@same").waitFor({ state: "detached" });
  await command("passlens: Filter by Pass Name");
  await answer("licm");
  await row("sroa").waitFor({ state: "detached" });
  await row("licm").waitFor();

  await command("passlens: Clear Filters");
  await command("passlens: Filter by Function");
  await choose("@same");
  await row("@same").waitFor();
  await row("@scale").waitFor({ state: "detached" });
  await command("passlens: Clear Filters");
});

scenario("keys step through the diffs, which follow edits", async () => {
  const [editor] = await openRun("scale.ir");
  await row("sroa").click();
  await tab("sroa on @scale").waitFor();
  await after().locator(".line-insert").first().waitFor();

  await page.keyboard.press("Alt+]");
  await tab("loop-rotate on").waitFor();
  await page.keyboard.press("Alt+]");
  await tab("licm on").waitFor();
  await selectedRow("licm").waitFor();
  await screenshot("steps");

  await lineWith(editor, "%factor = add").click();
  await goToLine(18, 26);
  await page.keyboard.type("7");
  await lineWith(after(), "%k, 17").waitFor();
  await selectedRow("licm").waitFor();

  await page.keyboard.press("Alt+[");
  await tab("loop-rotate on").waitFor();
});

scenario("a name in a diff leads to its definition", async () => {
  await openRun("scale.ir");
  await row("sroa").click();
  const word = (line: string, name: string) =>
    lineWith(after(), line).getByText(name, { exact: true }).last();
  await word("mul i32", "%factor").click();
  await page.keyboard.press("F12");
  await page.locator(".statusbar-item", { hasText: "Ln 11, Col 3" }).waitFor();
  await word("ptr @bias", "@bias").click();
  await page.keyboard.press("F12");
  await page.locator(".statusbar-item", { hasText: "Ln 3, Col 1" }).waitFor();
});

scenario("the run with a finding is marked, and so is what it broke", async () => {
  await openCase("dom-fusion-exit-phi.ll");
  await row("has a finding").click();
  await tab("loop-fusion on @fill_both").waitFor();
  await markInDiff(/%carried is (used|defined) here/);
  await screenshot("fault");
});

scenario("two pipelines are compared on one input", async () => {
  await openRun("scale.ir");
  await command("passlens: Compare with Another Pipeline");
  await choose("function(mem2reg)");
  await tab("function(mem2reg)").waitFor();
  await lineWith(after(), "%more = icmp slt").waitFor();
  await after().locator(".line-insert").first().waitFor();
});

scenario("a diff stays with its RUN line, and says when an edit removes its run", async () => {
  const [editor] = await openRun("scale.ir");
  await row("licm").click();
  await tab("licm on").waitFor();
  await lineWith(editor, "@bias = global").click();
  await goToLine(1);
  await page.keyboard.insertText("; RUN: opt -passes=dce -S %s\n");
  await goToLine(19, 26);
  await page.keyboard.type("7");
  await lineWith(after(), "%k, 17").waitFor();
  await selectedRow("licm").waitFor();

  await goToLine(2, 47);
  for (let left = ",licm".length; left > 0; left--) {
    await page.keyboard.press("Delete");
  }
  await tab("Out of date: licm on").waitFor();
  await lineWith(after(), "Out of date: The pipeline no longer has this run").waitFor();
  await screenshot("out-of-date");
  await page.keyboard.press("Control+z");
  await tab("Out of date").waitFor({ state: "detached" });
  await tab("licm on").waitFor();
  await selectedRow("licm").waitFor();
});

scenario("the diff of a lens says when its file has changed", async () => {
  const [editor, name] = await openRun("scale.ir");
  await lens(editor, "Diff of indvars").click();
  await tab("indvars on").waitFor();
  await lineWith(editor, "%factor = add").click();
  await goToLine(18, 26);
  await page.keyboard.type("7");
  await tab("Out of date: indvars on").waitFor();
  await lineWith(after(), `${name} has changed`).waitFor();
  await page.keyboard.press("Control+z");
  await tab("Out of date").waitFor({ state: "detached" });
  await tab("indvars on").waitFor();
});

scenario("a pass filter unfolds its matches, and stepping names the filter", async () => {
  write("long.ir", read("scale.ir").replace(/'.*'/, "'default<O2>'"));
  await openRun("long.ir");
  await command("passlens: Filter by Pass Name");
  await answer("sroa");
  await page.locator(".sidebar", { hasText: "Filter: “sroa”" }).waitFor();
  await row("sroa").filter({ hasText: "−" }).click();
  await tab("sroa on @scale").waitFor();
  assert.equal(await page.locator(".sidebar [aria-expanded=false].monaco-list-row").count(), 0);
  await page.keyboard.press("Alt+]");
  await status("No later pass that matches the filter (“sroa”) changes the IR.").waitFor();
  await command("passlens: Clear Filters");
});

scenario("under a function filter, a run on another function has its own diff", async () => {
  await openRun("scale.ir");
  await command("passlens: Filter by Function");
  await choose("@same");
  await command("passlens: Show Analysis Timeline");
  await webview().getByTitle("Choose the function").click();
  await choose("@scale");
  await webview().locator(".pass .name", { hasText: "licm" }).dblclick();
  await tab("licm on").waitFor();
  await lineWith(after(), "%factor = add").waitFor();
  await command("passlens: Clear Filters");
});
