// Tests Restricted Mode, plugin approval, and the status item with its picker.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import {
  choose,
  command,
  lens,
  open,
  read,
  READY,
  page,
  scenario,
  server,
  status,
  until,
  write,
} from "./workbench";

const program = path.join(server.home, "program.sh");
const ran = path.join(server.home, "ran");
const settings = path.join(server.workspace, ".vscode/settings.json");

server.isRestricted = true;

// These are written before the window opens: VS Code misses a file that appears while it sets up its watchers.
writeFileSync(program, `#!/bin/sh\n: > '${ran}'\n`, { mode: 0o755 });
mkdirSync(path.dirname(settings));
writeFileSync(
  settings,
  JSON.stringify({ "passlens.llvmConfig": program, "editor.lineNumbers": "off" }),
);

scenario("in restricted mode, the workspace cannot choose a program", async () => {
  await status("Restricted Mode").waitFor();
  const editor = await open("scale.ir");
  // The harmless setting shows that the file has been read.
  await editor.locator(".line-numbers", { hasText: "1" }).first().waitFor({ state: "detached" });
  await status(READY).waitFor();
  assert.ok(!existsSync(ran));

  await status("Restricted Mode").click();
  await page.getByRole("button", { name: "Trust", exact: true }).first().click();
  await status("No LLVM").waitFor();
  assert.ok(existsSync(ran), "once trusted, the same setting counts");
  rmSync(settings);
  await status(READY).waitFor();
  const modal = page.locator(".monaco-modal-editor-block");
  await modal.getByRole("button", { name: "Close Modal Editor" }).click();
  await modal.waitFor({ state: "detached" });
});

scenario("the status item picks the LLVM, restarts the server and shows the log", async () => {
  const editor = await open("scale.ir");
  await status(READY).click();
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "Bundled LLVM" }).waitFor();
  assert.doesNotMatch(
    await page.locator(".quick-input-list").innerText(),
    /LLVM \d/,
    "none on PATH",
  );
  await choose("Restart Server");
  await lens(editor, "Apply sroa").waitFor();
  await status(READY).waitFor();
  await command("passlens: Show Log");
  await page.locator(".panel .monaco-editor[data-uri*=passlens]").waitFor();
});

scenario("a file that another extension has claimed is served all the same", async () => {
  write("rival.ll", read("scale.ir"));
  const editor = await open("rival.ll");
  await status("Rival IR").waitFor();
  await lens(editor, "Apply sroa").waitFor();
});

scenario("a plugin that a file names is not loaded unless the user allows it", async () => {
  write("plugin.so", "");
  const text = read("scale.ir").replace("opt ", "opt -load-pass-plugin=%S/plugin.so ");
  write("plugin.ir", text);
  await open("plugin.ir");
  await page.getByRole("button", { name: "Don't Allow" }).click();
  await status("not run").waitFor();
  const answers = path.join(server.home, ".config/passlens/plugins.json");
  const isKept = () => readFileSync(answers, "utf8").includes('plugin.so": false');
  await until("the answer is kept", () => existsSync(answers) && isKept());
});
