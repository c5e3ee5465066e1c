// Tests that every view shows names from the IR as plain text.

import assert from "node:assert/strict";
import { command, hidePanel, hoverOver, openRun, page, row, scenario, webview } from "./workbench";

export const NAME = '@"<img src=x>[a](command:b)"';

scenario("a name that looks like markup is shown as it is", async () => {
  const [editor] = await openRun("names.ir");
  await row(NAME).waitFor();
  const hover = await hoverOver(editor, "instcombine", NAME);
  assert.equal(await hover.locator("img, a[data-href^=command]").count(), 0);

  await command("passlens: Show Analysis Timeline");
  await webview().locator(".picker", { hasText: NAME }).waitFor();
  assert.equal(await webview().locator("img, a").count(), 0);
  await hidePanel();

  await command("passlens: Show Control-Flow Graph");
  await webview().locator(".title", { hasText: '%"<b>entry</b>"' }).waitFor();
  await page.locator(".tab", { hasText: "<img src=x>" }).waitFor();
  assert.equal(await webview().locator("img, a, b").count(), 0);
});
