// Tests FileCheck's result in the editor, and updating CHECK lines without LLVM's script.

import assert from "node:assert/strict";
import { lens, notification, open, page, read, save, scenario, write } from "./workbench";

const RUN = "; RUN: opt -passes=instcombine -S < %s | FileCheck %s\n";
const DOUBLE = `define i32 @double(i32 %x) {
; CHECK: mul i32 %x, 2
  %r = mul i32 %x, 2
  ret i32 %r
}
`;

scenario("Update CHECK lines makes a failing test pass, without LLVM's script", async () => {
  write("stale.ll", RUN + DOUBLE);
  const editor = await open("stale.ll");
  await editor.getByText("FileCheck fails on line 3").waitFor();
  await editor.locator(".squiggly-error").first().waitFor();

  await lens(editor, "Update CHECK lines").click();
  await editor.getByText("FileCheck passes").waitFor();
  await editor.locator(".squiggly-error").first().waitFor({ state: "detached" });
  await save();
  const updated = read("stale.ll");
  assert.ok(updated.includes("; CHECK-NEXT:    [[R:%.*]] = shl i32 [[X]], 1\n"), updated);
  assert.ok(!updated.includes("; CHECK: mul"), updated);
});

scenario("Update CHECK lines keeps the checks of RUN lines that disagree", async () => {
  write("disagreeing.ll", RUN.replace("instcombine", "verify") + RUN + DOUBLE);
  const editor = await open("disagreeing.ll");
  await editor.getByText("FileCheck fails on line 4").waitFor();

  await lens(editor, "Update CHECK lines").click();
  const message = notification("The CHECK lines were not changed");
  await message.filter({ hasText: "share the prefix" }).waitFor();
  assert.equal(await page.locator(".tab.dirty").count(), 0);
  await message.hover();
  await message.getByRole("button", { name: "Clear Notification" }).click();
});
