// Tests reducing, bisecting and debugging.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import * as path from "node:path";
import {
  answer,
  codeAction,
  command,
  goToLine,
  notification,
  openCase,
  openRun,
  page,
  read,
  row,
  runOf,
  scenario,
  server,
  status,
  tab,
  until,
  write,
} from "./workbench";

interface Launched {
  name: string;
  MIMode: string;
  program: string;
  args: string[];
  cwd: string;
  setupCommands: { text: string }[];
}

const exists = (name: string) => existsSync(path.join(server.workspace, name));
const reduced = (name: string) => name.replace(/\.\w+$/, ".reduced.ll");

async function dismiss(message: string | RegExp): Promise<void> {
  await notification(message).waitFor();
  await command("Notifications: Clear All Notifications");
}

scenario("bisecting asks for a command, and shows the run after which it fails", async () => {
  await openRun("scale.ir");
  await command("passlens: Bisect with a Test Command");
  await answer("grep -q ^test:");
  await tab("loop-rotate").waitFor();
  await dismiss("first fails after `loop-rotate`");
});

scenario("a bisect tells how far it is, and cancelling it ends the command", async () => {
  await openRun("scale.ir");
  write("endless.sh", "echo $$ > pid\nexec sleep 1000\n");
  await command("passlens: Bisect with a Test Command");
  await answer("sh endless.sh");
  await until("the command runs", () => exists("pid") && read("pid").endsWith("\n"));
  const folder = `/proc/${read("pid").trim()}`;
  await status("Bisecting: testing the input").click();
  assert.ok(existsSync(folder));
  await notification("Bisecting").getByRole("button", { name: "Cancel" }).click();
  await dismiss("Cancelled.");
  await status("Bisecting").waitFor({ state: "detached" });
  await until("the command has ended", () => !isRunning(folder));
});

/** Where nothing reaps orphans, a process that has ended is still listed. */
function isRunning(folder: string): boolean {
  try {
    return !readFileSync(`${folder}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

scenario("a finding is reduced to a file of its own, which has the same finding", async () => {
  const [editor, name] = await openCase("dom-fusion-exit-phi.ll");
  await editor.locator(".squiggly-error").first().waitFor();
  await goToLine(1, 23);
  await codeAction("Reduce to a small test case");
  await tab(reduced(name)).waitFor();
  await dismiss("llvm-reduce");
  await runOf(reduced(name));
  await row("loop-fusion").filter({ hasText: "has a finding" }).waitFor();
});

scenario("reducing with a test keeps only the pass that it fails after", async () => {
  const [, name] = await openRun("scale.ir");
  await command("passlens: Reduce with a Test Command");
  await answer("grep -q alloca");
  await tab(reduced(name)).waitFor();
  await dismiss("llvm-reduce");
  assert.match(read(reduced(name)), /^; RUN: opt -passes='?(function\()?sroa\)?'? -S/);
  assert.doesNotMatch(read(reduced(name)), /@same/);
});

scenario("without a debug extension, a run is debugged in a terminal", async () => {
  await openRun("scale.ir");
  await row("licm").click();
  await tab("licm on").waitFor();
  await command("passlens: Debug This Run");
  await page.locator(".xterm-rows", { hasText: /licm[^]*\(gdb\)/ }).waitFor();
  await command("Terminal: Kill All Terminals");
  await page.locator(".part.panel").waitFor({ state: "hidden" });
});

// From here on the window has a debug extension.
scenario("a debug extension is given a launch that stops before the run", async () => {
  const folder = path.join(server.home, "debugger");
  cpSync("test/editor/debugger", folder, { recursive: true });
  await command("Developer: Install Extension from Location");
  const location = page.getByPlaceholder("Location of the web extension");
  await location.fill(`vscode-remote://${new URL(page.url()).host}${folder}`);
  await location.press("Enter");
  await status("Recorder ready").waitFor();

  // VS Code would take this name for a variable, and `dot-cfg` tries to write a file.
  write("variable.ir", read("scale.ir").replace("@scale", '@"${userHome}"'));
  await openRun("variable.ir", "dot-cfg,sroa");
  await row("sroa").click();
  await tab("sroa on").waitFor();
  await command("passlens: Debug This Run");
  await until("the launch is recorded", () => exists("launched.json"));

  const launched = JSON.parse(read("launched.json")) as Launched;
  const { name, MIMode, program, args, cwd, setupCommands } = launched;
  assert.equal(name.replace("\u2060", ""), 'sroa on @"${userHome}"');
  const commands = [...setupCommands.map((it) => it.text), "run", "backtrace 1"];
  const words = ["-batch", ...commands.flatMap((it) => ["-ex", it]), "--args", program, ...args];
  const { stdout, stderr } = spawnSync(MIMode, words, { cwd, env: server.env, encoding: "utf8" });
  assert.match(stderr, /stopped before sroa on .*userHome/);
  assert.match(stdout, /#0 .* passlens_before_pass/);
});
