// Runs real VS Code with the built VSIX installed, and with no LLVM and no compiler on `PATH`.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";

export const ROOT = path.resolve("..");
export const PACKAGE = path.join(ROOT, "dist", `passlens-${process.platform}-${process.arch}`);

const EDITORS = process.env.PASSLENS_EDITORS ?? path.join(homedir(), ".cache/passlens-ci/editors");
const SETTINGS = {
  "breadcrumbs.filePath": "last",
  "chat.disableAIFeatures": true,
  "debug.internalConsoleOptions": "neverOpen",
  "debug.openDebug": "neverOpen",
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "terminal.integrated.gpuAcceleration": "off",
  // A webview takes the focus when it finishes loading, which would close the command palette.
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/**
 * This stands for another LLVM IR extension. It claims one file by name, so it is sure to get it.
 */
const RIVAL = {
  name: "rival",
  publisher: "test",
  version: "1.0.0",
  engines: { vscode: "*" },
  contributes: { languages: [{ id: "rival", aliases: ["Rival IR"], filenames: ["rival.ll"] }] },
};

export function onPath(program: string): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.join(folder, program)).find(existsSync);
  if (found === undefined) {
    throw new Error(`These tests need ${program} on PATH.`);
  }
  return found;
}

export class CodeServer {
  readonly home = mkdtempSync(path.join(tmpdir(), "passlens-editor-"));
  readonly workspace = path.join(this.home, "demo");
  readonly env = {
    HOME: this.home,
    SHELL: "/bin/sh",
    PATH: path.join(this.home, "bin"),
    EXTENSIONS_GALLERY: "{}",
  };
  /** Set this before the first test to open the window in Restricted Mode. */
  isRestricted = false;
  private end?: () => Promise<unknown>;

  constructor() {
    cpSync("test/editor/workspace", this.workspace, { recursive: true });
    mkdirSync(path.join(this.home, "data/User"), { recursive: true });
    mkdirSync(this.env.PATH);
    for (const program of ["sh", "grep", "sleep", "gdb"]) {
      symlinkSync(onPath(program), path.join(this.env.PATH, program));
    }
    // VS Code takes its environment from a login shell, which would bring the system's PATH back.
    writeFileSync(path.join(this.home, ".profile"), `PATH='${this.env.PATH}'\n`);
    writeFileSync(path.join(this.home, "data/User/settings.json"), JSON.stringify(SETTINGS));
    mkdirSync(path.join(this.home, "extensions/rival"), { recursive: true });
    writeFileSync(path.join(this.home, "extensions/rival/package.json"), JSON.stringify(RIVAL));
  }

  /** Returns the address that the server listens on. */
  async start(): Promise<URL> {
    const node = path.join(EDITORS, "bin/node");
    const common = [
      path.join(EDITORS, "share/code-server/out/node/entry.js"),
      `--user-data-dir=${this.home}/data`,
      `--extensions-dir=${this.home}/extensions`,
    ];
    if (process.env.PASSLENS_UNPACKED) {
      this.copyExtension();
    } else {
      execFileSync(node, [...common, "--install-extension", `${PACKAGE}.vsix`], { env: this.env });
    }
    const trust = this.isRestricted ? [] : ["--disable-workspace-trust"];
    const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    const flags = [...common, "--bind-addr=127.0.0.1:0", "--auth=none", ...quiet, ...trust];
    const child = spawn(node, flags, {
      env: this.env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const exited = once(child, "exit");
    this.end = () => {
      // The process group includes the extension host and the language server.
      process.kill(-Number(child.pid), "SIGKILL");
      return exited;
    };
    for (const signal of ["SIGINT", "SIGTERM"]) {
      process.once(signal, () => void this.stop().finally(() => process.exit(1)));
    }
    for await (const line of createInterface(child.stdout)) {
      const address = /listening on (http\S+)/.exec(line)?.[1];
      if (address) {
        child.stdout.resume();
        return new URL(address);
      }
    }
    this.end = undefined;
    throw new Error("code-server ended before it listened.");
  }

  async stop(): Promise<void> {
    await this.end?.();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Installs the checkout's extension, with the server's debug build and the last packed worker. */
  private copyExtension(): void {
    const folder = path.join(this.home, "extensions/passlens");
    for (const name of ["package.json", "languages", "media", "out", "server", "walkthrough"]) {
      cpSync(name, path.join(folder, name), { recursive: true });
    }
    cpSync(path.join(ROOT, "target/debug/passlens"), path.join(folder, "server/passlens"));
  }
}
