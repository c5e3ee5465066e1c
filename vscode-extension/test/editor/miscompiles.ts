// Tests the search for wrong code, and running a function.

import {
  answer,
  codeAction,
  command,
  diffSide,
  goToLine,
  hoverOver,
  lens,
  lineWith,
  markInDiff,
  notification,
  openCase,
  openSample,
  page,
  scenario,
  screenshot,
} from "./workbench";

scenario("a wrong fold shows its witness and its values, until it is corrected", async () => {
  const editor = await openSample("wrong-fold.ir");
  await editor.locator(".squiggly-error").first().waitFor();
  await lens(editor, "wrong for %x = -128: 127 became poison").click();
  await markInDiff(/= poison, and here the two sides part/);
  // The diff is narrow, so one editor has the lines of both sides.
  await lineWith(diffSide("modified"), "i8 %negated, i8 %x ; = 127").waitFor();
  await lineWith(diffSide("modified"), "i1 true) ; = poison").waitFor();
  await screenshot("miscompile");
  await command("View: Close Editor");

  await lineWith(editor, "@llvm.abs.i8").click();
  await page.keyboard.press("End");
  for (let left = "true)".length; left > 0; left--) {
    await page.keyboard.press("Backspace");
  }
  await page.keyboard.type("false)", { delay: 60 });
  await editor.locator(".codelens-decoration", { hasText: "no difference found" }).waitFor();
  await editor.locator(".squiggly-error").first().waitFor({ state: "detached" });
});

scenario("a function runs on the arguments that the user enters", async () => {
  const editor = await openSample("wrong-fold.ir");
  await lens(editor, "Run with arguments").click();
  await answer("-5");
  await notification("@src(-5) returns 5").waitFor();
  await lineWith(editor, "%negative = icmp")
    .filter({ hasText: /=\strue/ })
    .waitFor();
  await command("Notifications: Clear All Notifications");
});

scenario("a miscompile names its pass, and leads to the values on both sides", async () => {
  const [editor] = await openCase("wrong-vector-combine-disjoint-bitcast.ll");
  await editor.locator(".squiggly-error").first().waitFor();
  await hoverOver(lineWith(editor, "RUN: opt"), "vector-combine", "changed what @tag_high returns");
  await goToLine(1, 22);
  await codeAction("Show the IR before and after vector-combine");
  await markInDiff(/here the two sides part/);
  await lineWith(diffSide("modified"), "%flip, i32 0 ; = poison").waitFor();
  await lineWith(diffSide("modified"), "%word to <4 x i16> ; = <").waitFor();
});
