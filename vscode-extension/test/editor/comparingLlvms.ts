// Tests the comparison of a pipeline's runs under two LLVMs.

import { onPath } from "./codeServer";
import { command, lineWith, open, page, runOf, scenario, screenshot, write } from "./workbench";
import { provideWorker } from "./workerCache";

/** Only LLVM 22 infers `samesign`, and `nuw` on a `getelementptr`. */
const TEST = `; RUN: opt -passes='dce,correlated-propagation,instcombine' -S %s
define i1 @compare(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %sum = add i32 %x, %y
  %less = icmp ult i32 %sum, 300
  ret i1 %less
}

define ptr @next(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  ret ptr %q
}
`;

scenario("two LLVMs are shown side by side, with a step for each difference", async () => {
  provideWorker("llvm-config-19");
  write("versions.ll", TEST);
  await open("versions.ll");
  await runOf("versions.ll");
  await command("passlens: Compare with Another LLVM");
  await page.getByPlaceholder("Choose one, or type your own").fill(onPath("llvm-config-19"));
  await page.keyboard.press("Enter");
  const code = page.locator(".monaco-diff-editor .editor.original").last();
  await page.locator(".tab", { hasText: /^1\/2 / }).waitFor();
  await lineWith(code, "icmp samesign ult").waitFor();
  await screenshot("compare-llvms");

  await command("passlens: Step to Next Difference");
  await page.locator(".tab", { hasText: /^2\/2 / }).waitFor();
  await lineWith(code, "inbounds nuw i8").waitFor();
  await command("passlens: Step to Previous Difference");
  await lineWith(code, "icmp samesign ult").waitFor();
});
