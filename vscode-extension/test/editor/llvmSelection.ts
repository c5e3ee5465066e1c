// Tests how the user accepts the LLVM that a file asks for, and how the status item shows it.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { onPath } from "./codeServer";
import { provideWorker } from "./workerCache";
import {
  choose,
  codeAction,
  goToLine,
  lightBulb,
  notification,
  open,
  READY,
  scenario,
  server,
  status,
  write,
} from "./workbench";

const OLD = /LLVM 19[.\d]+\s*$/;
const FALLBACK = /LLVM 22[.\d]+ \(fallback\)/;
const SQUIGGLES = ".squiggly-warning, .squiggly-error";

/** Only LLVM 19 prints `nocapture`. */
function testOf(opt: string): string {
  return `; RUN: ${opt} -passes=function-attrs -S < %s | FileCheck %s
; CHECK: nocapture
define i32 @f(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
`;
}

/** Makes `folder` a build of LLVM 19, and returns the file that running it creates. */
function build(folder: string): string {
  const ran = path.join(folder, "ran");
  const script = `#!/bin/sh\n: > '${ran}'\nexec '${onPath("llvm-config-19")}' "$@"\n`;
  mkdirSync(path.join(folder, "bin"), { recursive: true });
  for (const name of ["opt", "llvm-config"]) {
    writeFileSync(path.join(folder, "bin", name), script, { mode: 0o755 });
  }
  return ran;
}

scenario(
  "one click takes the build of a checkout, and the status item follows the file",
  async () => {
    provideWorker("llvm-config-19");
    const ran = build(path.join(server.workspace, "checkout/build"));
    mkdirSync(path.join(server.workspace, "checkout/llvm/test"), { recursive: true });
    write("checkout/llvm/test/in-checkout.ll", testOf("opt"));
    const editor = await open("checkout/llvm/test/in-checkout.ll");
    await status(FALLBACK).waitFor();
    await editor.locator(".squiggly-warning").first().waitFor();
    assert.ok(!existsSync(ran));

    await notification("checkout/build").getByRole("button", { name: "Use This LLVM" }).click();
    await status(OLD).waitFor();
    await editor.locator(SQUIGGLES).first().waitFor({ state: "detached" });
    await open("scale.ir");
    await status(READY).waitFor();
  },
);

scenario(
  "the build that a line names is also offered by a quick fix and the status item",
  async () => {
    provideWorker("llvm-config-19");
    const folder = path.join(server.home, "named");
    build(folder);
    write("named.ll", testOf(`${folder}/bin/opt`));
    const editor = await open("named.ll");
    await notification(folder).getByRole("button", { name: "Don't Use" }).click();
    // The light bulb appears only if the editor has the focus when the code actions arrive.
    await notification(folder).waitFor({ state: "detached" });
    await editor.locator(".squiggly-info").first().waitFor();
    await editor.locator(".squiggly-error").first().waitFor();
    await goToLine(1, 10);
    await codeAction("Use the LLVM in");
    await status(OLD).waitFor();
    // New diagnostics make VS Code ask for code actions, and drop a request that is under way. A
    // new light bulb shows that it has asked.
    await editor.locator(".codelens-decoration", { hasText: "FileCheck passes" }).waitFor();
    await editor.locator(SQUIGGLES).first().waitFor({ state: "detached" });
    await goToLine(7);
    await lightBulb().waitFor({ state: "hidden" });
    await goToLine(1, 10);
    await codeAction("Stop using the LLVM in");
    await status(FALLBACK).click();
    await choose("Use the LLVM That");
    await status(OLD).waitFor();
  },
);
