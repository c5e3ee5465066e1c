// The status bar item: which LLVM is in use and how the run stands, and the picker behind it.

import * as vscode from "vscode";
import type { Focus } from "./focus";
import { throttled } from "./latest";
import type { DocumentLlvm, Status, Toolchain } from "./protocol";
import { isSource, type Server } from "./server";
import { count, reason } from "./wording";

interface Choice extends vscode.QuickPickItem {
  act?: () => Thenable<unknown>;
}

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "passlens.status",
    vscode.StatusBarAlignment.Right,
    100,
  );
  /** The source file that was last active. */
  private uri?: string;
  /** The LLVM of the pipeline or file in focus, which need not be the default one. */
  private own?: DocumentLlvm & { uri: string };
  private readonly refresh = throttled(
    () => this.fetch(),
    (error) => this.server.log.debug(reason(error)),
  );
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
  ) {
    this.item.name = "passlens";
    this.item.command = "passlens.selectLlvm";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      server.onDidChangeStatus(() => this.draw()),
      focus.onDidChangeRuns(() => this.draw()),
      focus.onDidMove(() => this.draw()),
      server.onDidChangeStatus(this.refresh),
      server.onDidChangeResults(this.refresh),
      focus.onDidMove(this.refresh),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
    );
    this.follow(vscode.window.activeTextEditor);
    this.draw();
  }

  async pick(): Promise<void> {
    const choice = await vscode.window.showQuickPick(this.choices(), {
      title: "LLVM for passlens",
      matchOnDescription: true,
    });
    await choice?.act?.();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (editor && isSource(editor.document)) {
      this.uri = editor.document.uri.toString();
      this.refresh();
    }
  }

  private async fetch(): Promise<void> {
    const target = this.focus.pipeline?.target;
    const uri = target?.uri ?? this.uri;
    if (typeof this.server.status === "string" || uri === undefined) {
      this.own = undefined;
    } else {
      const own = await this.server.request("passlens/llvm", { uri, pipeline: target?.pipeline });
      // Once the file is closed, the default LLVM is shown, unless no file has ever needed that.
      const { llvm, problem } = this.server.status;
      this.own = own ? { ...own, uri } : (llvm ?? problem) ? undefined : this.own;
    }
    this.draw();
  }

  private status(): Status | "starting" | "stopped" {
    const status = this.server.status;
    return typeof status === "string" ? status : (this.own ?? status);
  }

  private draw(): void {
    const status = this.status();
    const [text, tooltip] = this.describe();
    const isBroken = status === "stopped" || (status !== "starting" && status.problem !== null);
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.accessibilityInformation = { label: `passlens: ${tooltip}` };
    this.item.backgroundColor = isBroken
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    if (this.server.wanted) {
      this.item.show();
    }
  }

  private describe(): [text: string, tooltip: string] {
    const status = this.status();
    if (status === "stopped") {
      return ["$(error) passlens stopped", "The server is not running. Click to restart it."];
    }
    if (status !== "starting" && status.problem !== null) {
      return ["$(warning) No LLVM", status.problem];
    }
    if (status === "starting" || !status.llvm) {
      return ["$(loading~spin) passlens", "Starting. A new LLVM needs its worker built, once."];
    }
    const { version, llvmConfig, assertions, polly } = status.llvm;
    const traits = [
      llvmConfig ?? "bundled",
      assertions && "with assertions",
      polly && "with Polly",
    ];
    const fallback = this.own?.fallback;
    const llvm = fallback ?? `LLVM ${version}, ${traits.filter(Boolean).join(", ")}`;
    const name = fallback ? `LLVM ${version} (fallback)` : `LLVM ${version}`;
    const pipeline = this.focus.pipeline;
    if (pipeline?.state === "running") {
      const percent = `${Math.floor(pipeline.progress * 100)}%`;
      return [`$(loading~spin) ${name}: ${percent}`, `${llvm}\nRunning the pipeline`];
    }
    if (pipeline && pipeline.faults > 0) {
      const faults = count(pipeline.faults, "fault");
      return [`$(error) ${name}: ${faults}`, `${llvm}\nThe passes made ${faults}`];
    }
    if (pipeline?.note) {
      const state = pipeline.state === "failed" ? "failed" : "not run";
      return [`$(circle-slash) ${name}: ${state}`, `${llvm}\n${pipeline.note}`];
    }
    return [`$(${fallback ? "warning" : "check"}) ${name}`, llvm];
  }

  private async choices(): Promise<Choice[]> {
    // The picker is also the way to restart a server that has stopped.
    const found = await this.server.request("passlens/toolchains", {}).catch(() => []);
    const status = this.server.status;
    const inUse = typeof status === "string" ? undefined : status.llvm?.llvmConfig;
    const toolchain = ({ version, llvmConfig }: Toolchain): Choice => ({
      label: `$(${llvmConfig === inUse ? "check" : "blank"}) ${version ? `LLVM ${version}` : "Bundled LLVM"}`,
      description: llvmConfig ?? "needs nothing installed",
      act: () => use(llvmConfig ?? "bundled"),
    });
    const uri = this.own?.uri;
    const offer = (path: string): Choice => ({
      label: "$(play) Use the LLVM That This File Asks For",
      description: path,
      act: () => vscode.commands.executeCommand("passlens.allowLlvm", { uri, path, allowed: true }),
    });
    return [
      ...(this.own?.offers ?? []).map(offer),
      { label: "for files that ask for no other", kind: vscode.QuickPickItemKind.Separator },
      ...found.map(toolchain),
      {
        label: "$(wand) Choose Automatically",
        description: "the newest on PATH, else the bundled one",
        act: () => use(undefined),
      },
      {
        label: "$(folder-opened) Find an llvm-config…",
        description: "of your own build",
        act: browse,
      },
      { label: "server", kind: vscode.QuickPickItemKind.Separator },
      { label: "$(debug-restart) Restart Server", act: () => this.server.restart() },
      {
        label: "$(output) Show Log",
        act: () => vscode.commands.executeCommand("passlens.showLog"),
      },
    ];
  }
}

async function browse(): Promise<void> {
  const files = await vscode.window.showOpenDialog({ title: "llvm-config", openLabel: "Use" });
  if (files?.[0]) {
    await use(files[0].fsPath);
  }
}

/** Writes the setting where it is already set, since a user's value would lose to a workspace's. */
async function use(llvmConfig: string | undefined): Promise<void> {
  const settings = vscode.workspace.getConfiguration("passlens");
  const inWorkspace = settings.inspect("llvmConfig")?.workspaceValue !== undefined;
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const where = inWorkspace && vscode.workspace.isTrusted ? Workspace : Global;
  await settings.update("llvmConfig", llvmConfig, where);
}
