// Tests the walkthrough.

import assert from "node:assert/strict";
import { command, page, scenario, screenshot, tab } from "./workbench";

scenario("the tour opens a sample, and beside it each step can still be read in full", async () => {
  await command("passlens: Take the Tour");
  await page.getByText("Open the Sample").first().click();
  await tab("dominance").waitFor();
  await page.locator(".squiggly-error").first().waitFor();
  const ticked = page.locator(".getting-started-step .codicon.complete");
  await ticked.first().waitFor();
  assert.equal(await ticked.count(), 1);
  await screenshot("walkthrough");

  // VS Code shows no page beside the steps at this width, so the steps have to say everything.
  for (const [step, advice] of [
    ["See what a pass did", "Undo takes it back"],
    ["Step through the pipeline", "Alt+]"],
    ["Follow the analyses", "double-click for its diff"],
    ["Go on into the back end", "Make a MIR Test from Here"],
    ["Bring your own LLVM", "passlens.plugins"],
  ] as const) {
    await page.locator(".getting-started-step", { hasText: step }).click();
    await page.locator(".getting-started-step.expanded").getByText(advice).waitFor();
  }
});
