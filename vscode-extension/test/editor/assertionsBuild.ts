// Tests editing, diagnostics, hovers and lenses with an LLVM that has assertions enabled.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as path from "node:path";
import { ROOT } from "./codeServer";
import { provideWorker } from "./workerCache";
import {
  goToLine,
  hoverOver,
  lens,
  lineWith,
  notification,
  open,
  page,
  read,
  save,
  scenario,
  write,
} from "./workbench";

scenario(
  "an LLVM with assertions gives squiggles, hovers with statistics, and lenses",
  async () => {
    const script = path.join(ROOT, "scripts/test-llvm");
    const llvmConfig = execFileSync(script, ["assertions"], { encoding: "utf8" }).trim();
    provideWorker(llvmConfig);
    const opt = path.join(path.dirname(llvmConfig), "opt");
    const code = read("scale.ir").replace(/^.*\n/, "");
    write("asserting.ll", `; RUN: ${opt} \\\n; RUN: -passes=sroa,gvn -S %s${code}`);
    const editor = await open("asserting.ll");
    await notification("llvm-assertions").getByRole("button", { name: "Use This LLVM" }).click();
    await editor.locator(".squiggly-warning").first().waitFor({ state: "detached" });
    await lineWith(editor, "-3 instructions").waitFor();

    const hover = await hoverOver(editor, "sroa", "Statistics");
    assert.match(await hover.innerText(), /1 sroa: Number of allocas promoted/);
    await page.keyboard.press("Escape");

    await goToLine(30, 3);
    await page.keyboard.insertText("%late = add i32 %factor, 2 ");
    await editor.locator(".squiggly-error").first().waitFor();
    await hoverOver(lineWith(editor, "%late"), "%factor", "dominate");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Shift+Home");
    await page.keyboard.press("Delete");
    await editor.locator(".squiggly-error").first().waitFor({ state: "detached" });

    // A lens of an earlier version would be refused, and a new pass tells the current ones apart.
    await goToLine(2, 24);
    await page.keyboard.insertText(",dce");
    await lens(editor, "Apply dce").waitFor();
    await lineWith(editor, "-3 instructions").waitFor();
    await lens(editor, "Apply sroa").click();
    await lineWith(editor, "phi i64").waitFor();
    await save();
    assert.doesNotMatch(read("asserting.ll"), /alloca/);
  },
);
