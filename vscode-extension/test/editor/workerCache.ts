// Lets the test window use an installed LLVM, by sharing this machine's cache of compiled workers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import * as path from "node:path";
import { ROOT } from "./codeServer";
import { server } from "./workbench";

const program = path.join(
  process.env.PASSLENS_UNPACKED ? `${ROOT}/target/debug` : "server",
  "passlens",
);

/**
 * Provides a compiled worker for this LLVM, since the window has no compiler. The cache stays
 * linked, because the server would notice that its worker is gone and try to compile it.
 */
export function provideWorker(llvmConfig: string): void {
  const doctor = ["doctor", "--llvm-config", llvmConfig];
  const report = execFileSync(program, doctor, { encoding: "utf8" });
  const worker = /^worker +(.*)$/m.exec(report)?.[1] ?? assert.fail(report);
  const cache = path.join(server.home, ".cache/passlens");
  if (!lstatSync(cache, { throwIfNoEntry: false })?.isSymbolicLink()) {
    mkdirSync(path.dirname(cache), { recursive: true });
    rmSync(cache, { recursive: true, force: true });
    symlinkSync(path.resolve(worker, "../.."), cache);
  }
}
