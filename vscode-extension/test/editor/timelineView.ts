// Tests the analysis timeline.

import assert from "node:assert/strict";
import {
  choose,
  command,
  openCase,
  openRun,
  page,
  scenario,
  screenshot,
  status,
  tab,
  useTheme,
  webview,
} from "./workbench";

const pass = (name: string) => webview().locator(".pass .name", { hasText: name }).first();

scenario("the timeline shows when each analysis is cached, and leads to the pass", async () => {
  await openRun("scale.ir");
  await command("passlens: Show Analysis Timeline");
  await pass("loop-rotate").waitFor();
  const evolution = webview().locator(".analysis", { hasText: "scalar-evolution" });
  await evolution.filter({ hasText: /1×[\d.]+ [µm]s/ }).waitFor();
  for (const kind of ["computed", "recomputed", "preserved", "invalidated"]) {
    await webview().locator(`.body .glyph.${kind}`).first().waitFor({ state: "attached" });
  }

  await pass("licm").click();
  await status("(4 selected)").waitFor();
  await webview().locator(".pass.selected", { hasText: "licm" }).waitFor();
  await page.keyboard.press("ArrowLeft");
  await webview().locator(".caption", { hasText: "loop-rotate on loop %test" }).waitFor();
  await page.keyboard.press("Enter");
  await tab("loop-rotate on").waitFor();

  await webview().getByTitle("Choose the function").click();
  await choose("@same");
  await pass("loop-rotate").waitFor({ state: "detached" });
});

scenario("the timeline shows a stale analysis, in every theme", async () => {
  await openCase("stale-domtree-extract-blocks.ll");
  await command("passlens: Show Analysis Timeline");
  await webview().locator(".pass.fault", { hasText: "extract-bl" }).waitFor();
  const stale = webview().locator(".body .glyph.stale");
  await stale.hover();
  await webview()
    .locator(".caption", { hasText: /domtree: stale \(.+\)/ })
    .waitFor();
  await screenshot("stale");

  const colours = new Set<string>();
  const classes = { dark: "dark", contrast: "high-contrast", light: "light" } as const;
  for (const theme of ["dark", "contrast", "light"] as const) {
    await useTheme(theme);
    const body = webview().locator(`body.vscode-${classes[theme]}`);
    colours.add(await body.evaluate((it) => getComputedStyle(it).color));
  }
  assert.equal(colours.size, 3);
});

scenario("the timeline of a whole standard pipeline can hide its no-op runs", async () => {
  await openRun("nest.ir");
  await command("passlens: Show Analysis Timeline");
  await pass("annotation2").waitFor();
  await command("View: Toggle Maximized Panel");
  await webview().getByText("Hide no-op runs").click();
  await pass("annotation2").waitFor({ state: "detached" });
  await pass("instcombine").waitFor();
  await command("View: Toggle Primary Side Bar Visibility");
  await screenshot("timeline");
  await command("View: Toggle Primary Side Bar Visibility");
  await webview().getByText("Hide no-op runs").click();
  await command("View: Toggle Maximized Panel");
});

scenario("the timeline takes keys without a click, and the stepping keys after one", async () => {
  await openRun("scale.ir");
  await command("passlens: Show Analysis Timeline");
  await pass("loop-rotate").waitFor();
  await page.keyboard.press("End");
  await webview().locator(".caption", { hasText: "indvars on" }).waitFor();

  await pass("loop-rotate").click();
  await webview().locator(".pass.selected", { hasText: "loop-rotate" }).waitFor();
  for (const [key, next] of [
    ["]", "licm"],
    ["]", "simplifycfg"],
    ["[", "licm"],
  ] as const) {
    await page.keyboard.press(`Alt+${key}`);
    await tab(`${next} on`).waitFor();
    await webview().locator(".pass.selected", { hasText: next }).waitFor();
  }
  await page.keyboard.press("ArrowLeft");
  await webview().locator(".caption", { hasText: "loop-rotate on" }).waitFor();
});
