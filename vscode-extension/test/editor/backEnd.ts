// Tests stepping through the passes of llc, making a MIR test, and applying a machine pass.

import assert from "node:assert/strict";
import * as path from "node:path";
import { ROOT } from "./codeServer";
import {
  answer,
  command,
  cursorOn,
  diffSide,
  goToLine,
  hoverOver,
  lens,
  lineWith,
  openCopy,
  openRun,
  openSample,
  page,
  read,
  row,
  runOf,
  save,
  scenario,
  screenshot,
  tab,
  webview,
} from "./workbench";

const [before, after] = [() => diffSide("original"), () => diffSide("modified")];
const language = (side: ReturnType<typeof diffSide>, id: string) =>
  side.and(page.locator(`[data-mode-id="${id}"]`)).waitFor();

async function selectRun(pass: string): Promise<void> {
  await command("passlens: Filter by Pass Name");
  await answer(pass);
  await row(pass).click();
  await tab(`${pass} on @sum`).waitFor();
}

scenario("the steps of llc lead from IR through MIR to assembly, and to a MIR test", async () => {
  await openSample("sum-llc.ll");
  await runOf("sum-llc.ll");
  await selectRun("x86-isel");
  await language(before(), "llvm");
  await language(after(), "llvm-mir");
  await lineWith(after(), "ADD32rm").waitFor();
  await screenshot("instruction-selection");

  await selectRun("phi-node-elimination");
  await command("passlens: Clear Filters");
  await page.keyboard.press("Alt+]");
  await tab("twoaddressinstruction on @sum").waitFor();
  await language(before(), "llvm-mir");

  await selectRun("x86-asm-printer");
  await language(after(), "plaintext");
  await lineWith(after(), "retq").waitFor();

  await selectRun("register-coalescer");
  await command("passlens: Make a MIR Test from Here");
  const test = page.locator('.monaco-editor[data-uri^="untitled:"]');
  await lineWith(test, "-run-pass=register-coalescer").waitFor();
  await lens(test, "Apply register-coalescer").waitFor();
  await command("View: Revert and Close Editor");
  await runOf("sum-llc.ll");
  await command("passlens: Clear Filters");
});

scenario("a click applies a machine pass, and keeps the comments and the numbers", async () => {
  const editor = await openSample("machine-cse.mir");
  const written = read("machine-cse.mir");
  await lens(editor, "Apply machine-cse").click();
  await lineWith(editor, "IMUL32rr %10, %10").waitFor();
  await save();
  const expected = written.replace(/ +%11:.*\n/, "").replace("%10, %11", "%10, %10");
  assert.equal(read("machine-cse.mir"), expected);
});

scenario("in MIR, a register leads to its definition and can be renamed", async () => {
  const [editor, name] = await openCopy(path.join(ROOT, "samples/machine-cse.mir"));
  await lens(editor, "Apply machine-cse").waitFor();
  await hoverOver(editor, "MOV32ri", "gr32");
  await goToLine(22, 26);
  await page.keyboard.press("F12");
  await cursorOn(editor, 19);

  await page.keyboard.press("F2");
  await page.locator(".rename-input:focus").fill("sum");
  await page.keyboard.press("Enter");
  await lineWith(editor, "IMUL32rr %sum, %11").waitFor();
  await save();
  assert.match(read(name), /%sum:gr32 = ADD32rr/);

  await command("passlens: Show Control-Flow Graph");
  await webview().locator(".line", { hasText: "IMUL32rr" }).click();
  await cursorOn(editor, 22);
});

scenario("a hover on a function shows its assembly", async () => {
  const [editor] = await openRun(path.join(ROOT, "samples/sum-llc.ll"));
  await hoverOver(lineWith(editor, "define i32"), "@sum", "retq");
});

scenario("the timeline shows where llc frees an analysis", async () => {
  await openRun(path.join(ROOT, "samples/sum-llc.ll"));
  await command("passlens: Show Analysis Timeline");
  await webview().locator(".body .glyph.freed").first().hover();
  await webview().locator(".caption", { hasText: "freed (no later pass uses" }).waitFor();
});
