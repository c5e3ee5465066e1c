// Tests what happens when the server crashes or fails to start.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import {
  choose,
  command,
  diffSide,
  goToLine,
  lens,
  lineWith,
  notification,
  openRun,
  page,
  READY,
  row,
  runOf,
  scenario,
  screenshot,
  selectedRow,
  server,
  status,
  tab,
  until,
} from "./workbench";

// `passlens.serverPath` is a machine setting. VS Code watches this file only if it exists at start.
const file = path.join(server.home, "data/Machine/settings.json");
mkdirSync(path.dirname(file), { recursive: true });
writeFileSync(file, "{}");

/** Lists this window's language servers, which are those that run from its home folder. */
function servers(): number[] {
  const isServer = (pid: string) => {
    try {
      const program = readlinkSync(`/proc/${pid}/exe`);
      return program.startsWith(`${server.home}/`) && path.basename(program) === "passlens";
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter(isServer).map(Number);
}

async function onlyServer(): Promise<number> {
  await until("one server runs", () => servers().length === 1);
  const [pid] = servers();
  assert.ok(pid);
  return pid;
}

async function crash(): Promise<void> {
  const pid = await onlyServer();
  process.kill(pid, "SIGKILL");
  await until("it has ended", () => !servers().includes(pid));
}

/** Opens a diff, and returns a function that types a digit and waits until the diff has it. */
async function diffThatFollows(): Promise<(digit: string) => Promise<void>> {
  const [editor] = await openRun("scale.ir");
  await row("licm").click();
  await tab("licm on").waitFor();
  await lineWith(editor, "%factor = add").click();
  await goToLine(18, 26);
  let typed = "1";
  const follows = async (digit: string) => {
    await page.keyboard.type(digit);
    await lineWith(diffSide("modified"), `%k, ${(typed += digit)}`).waitFor();
  };
  await follows("7");
  return follows;
}

function useServer(program: string, settings: string): void {
  const chosen = { ...(JSON.parse(settings) as object), "passlens.serverPath": program };
  writeFileSync(file, JSON.stringify(chosen));
}

scenario("a server that crashes is restarted four times, with its views", async () => {
  const follows = await diffThatFollows();
  for (const digit of "1234") {
    await crash();
    await follows(digit);
  }
  await selectedRow("licm").waitFor();
  await status(READY).waitFor();

  await crash();
  await notification("crashed 5 times").waitFor();
  await status("passlens stopped").waitFor();
  await tab("Out of date: licm on").waitFor();
  await command("passlens: Restart Server");
  await follows("5");
  await page.keyboard.press("Alt+[");
  await tab("loop-rotate on").waitFor();
  await command("Notifications: Clear All Notifications");
});

scenario("a server is also restarted if an edit is the first to meet its crash", async () => {
  await openRun("scale.ir");
  const first = await onlyServer();
  const settings = readFileSync(file, "utf8");
  // The script outlives the server and keeps its output open, so only a write can fail.
  const script = path.join(server.home, "outliving");
  const started = `'${readlinkSync(`/proc/${first}/exe`)}' "$@" <&3 &`;
  const lines = ["#!/bin/sh", "exec 3<&0", started, "exec <&- 3<&-", "wait $! || exec sleep 600\n"];
  writeFileSync(script, lines.join("\n"), { mode: 0o755 });
  try {
    useServer(script, settings);
    await until("the first server has ended", () => !servers().includes(first));
    const follows = await diffThatFollows();
    await crash();
    await follows("1");
    await status(READY).waitFor();
    await command("Notifications: Clear All Notifications");
  } finally {
    const running = servers();
    writeFileSync(file, settings);
    await until(
      "the script's server has ended",
      () => !servers().some((it) => running.includes(it)),
    );
  }
});

scenario("a server that cannot start is named, and is started once it can", async () => {
  const [editor, name] = await openRun("scale.ir");
  await lens(editor, "Apply sroa").waitFor();
  const real = readlinkSync(`/proc/${await onlyServer()}/exe`);
  const settings = readFileSync(file, "utf8");
  const fails = async (program: string, cause: RegExp) => {
    useServer(program, settings);
    await notification(`could not start ${program}`).filter({ hasText: cause }).waitFor();
    await status("passlens stopped").waitFor();
    await row(name).waitFor({ state: "detached" });
    await screenshot(`stopped-${path.basename(program)}`);
    assert.equal(await page.locator(".notification-list-item").count(), 1);
    await command("Notifications: Clear All Notifications");
  };
  try {
    await fails(path.join(server.home, "missing"), /no such file/);
    const broken = path.join(server.home, "broken");
    const complaint = "libzstd.so.1: cannot open shared object file";
    writeFileSync(broken, `#!/bin/sh\necho '${complaint}' >&2\nexit 127\n`, { mode: 0o755 });
    await fails(broken, /libzstd/);

    writeFileSync(broken, `#!/bin/sh\nexec '${real}' "$@"\n`);
    await status("passlens stopped").click();
    await choose("Restart Server");
    await runOf(name);
    await status(READY).waitFor();
  } finally {
    writeFileSync(file, settings);
  }
});
