// Tests the way from a C file or from bitcode to the pipeline, and the ranking by time.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import * as path from "node:path";
import { onPath } from "./codeServer";
import {
  choose,
  command,
  cursorOn,
  goToLine,
  lineWith,
  notification,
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
  server,
  status,
  tab,
  until,
} from "./workbench";
import { provideWorker } from "./workerCache";

/** Waits for a remark at the end of a source line. VS Code draws it with CSS. */
async function remark(text: string): Promise<void> {
  await page.waitForFunction(
    (text) =>
      [...document.querySelectorAll(`[data-uri$="dot.c"] .view-line span`)].some((it) =>
        getComputedStyle(it, "::after").content.includes(text),
      ),
    text,
  );
}

async function withClang(body: () => Promise<void>): Promise<void> {
  const link = path.join(server.env.PATH, "clang");
  symlinkSync(onPath("clang-22"), link);
  provideWorker("llvm-config-22");
  await body().finally(() => rmSync(link));
}

async function changePipeline(pipeline: string): Promise<void> {
  await command("passlens: Change Pipeline");
  await page.getByPlaceholder("Choose one, or type your own").fill(pipeline);
  await page.keyboard.press("Enter");
}

/** Causes an error in the generated IR of that name, and expects it to go with the tab. */
async function closeWithError(name: string): Promise<void> {
  await page.locator(".tab", { hasText: name }).click();
  await changePipeline("no-such-pass");
  await command("Problems: Focus on Problems View");
  const problem = page.locator(".markers-panel .monaco-list-row", { hasText: "no-such-pass" });
  await problem.waitFor();
  await page.locator(".tab", { hasText: name }).click({ button: "middle" });
  await problem.waitFor({ state: "detached" });
}

scenario("a C file opens its pipeline, shows why a loop is scalar, and follows a save", () =>
  withClang(async () => {
    const source = await openSample("dot.c");
    await goToLine(13);
    await command("passlens: Open Pass Pipeline");
    const ir = page.locator(`.monaco-editor[data-uri*=".captured.ll"]`);
    await lineWith(ir, "llvm.fmuladd").waitFor();
    // The LLVM that clang was built from is not on `PATH`, so passlens asks before it runs that.
    await notification("llvm-22").getByRole("button", { name: "Use This LLVM" }).click();
    await remark("cannot prove it is safe to reorder floating-point operations");
    await row("dot.c.captured.ll:1").waitFor();
    await page.getByText("Filter: in @dot").waitFor();
    await status(READY).waitFor();
    await screenshot("source", () => command("View: Two Rows Editor Layout"));
    await command("passlens: Go to Source");
    await cursorOn(source, 13);

    await goToLine(12);
    await page.keyboard.insertText("#pragma clang loop vectorize_width(16)\n");
    await save();
    await remark("vectorization width: 16");

    await page.keyboard.insertText("nonsense;");
    await save();
    await notification(/Could not capture dot.c.*undeclared identifier 'nonsense'/).waitFor();
    await command("Notifications: Clear All Notifications");
    await command("passlens: Clear Filters");
    await closeWithError("dot.c.captured.ll");
  }),
);

scenario("bitcode opens as read-only IR with a pipeline, and can be saved as text", async () => {
  execFileSync(onPath("llvm-as-22"), ["scale.ir", "-o", "packed.bc"], { cwd: server.workspace });
  await page.locator(".command-center-center").click();
  await choose(path.join(server.workspace, "packed.bc"), "packed.bc");
  const ir = page.locator(`.monaco-editor[data-uri*="packed.bc"]`);
  await lineWith(ir, "default<O2>").waitFor();
  await runOf("packed.bc");
  await lineWith(ir, "define").click();
  await page.keyboard.type("x");
  await page.getByText("Editor is read-only").first().waitFor();

  await changePipeline("sroa");
  await lineWith(ir, "=sroa").or(lineWith(ir, "'sroa'")).waitFor();

  await command("passlens: Save as .ll");
  const name = page.locator(".quick-input-widget input[type=text]");
  await until("the dialog has a name", async () => (await name.inputValue()).endsWith("packed.ll"));
  await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await tab("packed.ll").waitFor();
  assert.match(read("packed.ll"), /RUN: opt .*sroa[^]*define .* @scale/);
  await closeWithError("packed.bc.ll");
});

scenario("the Time view ranks the passes, and a click on one filters the pipeline", async () => {
  await openRun("scale.ir", "sroa,gvn");
  const header = page.locator(".sidebar .pane-header", { hasText: "Time" });
  await header.click();
  const pane = page.locator(".sidebar .pane", { has: page.locator("h3", { hasText: "Time" }) });
  await pane.locator(".monaco-list-row", { hasText: "Passes" }).click();
  const gvn = pane.locator(".monaco-list-row", { hasText: /gvn.*% · 2 runs/ });
  await gvn.waitFor();
  await screenshot("time");
  await gvn.click();
  await page.getByText("Filter: “gvn”").waitFor();
  await command("passlens: Clear Filters");
  await header.click();
});
