// Shows the LLVM in use and the pipeline's progress in the status bar, with a picker for the LLVM.

import * as vscode from "vscode";
import { isSource } from "../base/documents";
import { log } from "../base/log";
import { throttled } from "../base/scheduling";
import { count } from "../format";
import type { DocumentLlvm, InstalledLlvm, LlvmStatus } from "../protocol";
import type { Server } from "../server/server";
import type { ViewState } from "../state/viewState";

interface LlvmChoice extends vscode.QuickPickItem {
  run?: () => unknown;
}

export class StatusItem {
  private readonly item = vscode.window.createStatusBarItem(
    "passlens.status",
    vscode.StatusBarAlignment.Right,
    100,
  );
  /** This is the source file that was last active. */
  private uri?: string;
  /** This is the LLVM of the selected pipeline or file, which may differ from the default one. */
  private documentLlvm?: DocumentLlvm & { uri: string };
  private readonly refresh = throttled(() => this.fetch());
  readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly viewState: ViewState,
  ) {
    this.item.name = "passlens";
    this.item.command = "passlens.selectLlvm";
    this.subscriptions = vscode.Disposable.from(
      this.item,
      server.onDidChangeStatus(() => this.render()),
      viewState.onDidChangeRuns(() => this.render()),
      viewState.onDidMove(() => this.render()),
      server.onDidChangeStatus(this.refresh),
      server.onDidChangeResults(this.refresh),
      viewState.onDidMove(this.refresh),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
    );
    this.follow(vscode.window.activeTextEditor);
    this.render();
  }

  async pick(): Promise<void> {
    const choice = await vscode.window.showQuickPick(this.choices(), {
      title: "LLVM for passlens",
      matchOnDescription: true,
    });
    await choice?.run?.();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (editor && isSource(editor.document)) {
      this.uri = editor.document.uri.toString();
      this.refresh();
    }
  }

  private async fetch(): Promise<void> {
    const target = this.viewState.pipeline?.target;
    const uri = target?.uri ?? this.uri;
    if (typeof this.server.status === "string" || uri === undefined) {
      this.documentLlvm = undefined;
    } else {
      const found = await this.server.request("passlens/llvm", { uri, pipeline: target?.pipeline });
      // Once the file is closed, the default LLVM is shown, unless no file has ever needed that.
      if (found ?? this.server.status.llvm ?? this.server.status.problem) {
        this.documentLlvm = found ? { ...found, uri } : undefined;
      }
    }
    this.render();
  }

  private status(): LlvmStatus | "starting" | "stopped" {
    const status = this.server.status;
    return typeof status === "string" ? status : (this.documentLlvm ?? status);
  }

  private render(): void {
    const status = this.status();
    const [text, tooltip] = this.describe();
    const isBroken = status === "stopped" || (status !== "starting" && status.problem !== null);
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.accessibilityInformation = { label: `passlens: ${tooltip}` };
    this.item.backgroundColor = isBroken
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    if (this.server.wasStarted) {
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
      return ["$(loading~spin) passlens", "Starting. A new LLVM needs its worker compiled first."];
    }
    const { version, llvmConfig, assertions, polly } = status.llvm;
    const traits = [
      llvmConfig ?? "bundled",
      assertions && "with assertions",
      polly && "with Polly",
    ];
    const fallback = this.documentLlvm?.fallback;
    const llvm = fallback ?? `LLVM ${version}, ${traits.filter(Boolean).join(", ")}`;
    const name = fallback ? `LLVM ${version} (fallback)` : `LLVM ${version}`;
    const pipeline = this.viewState.pipeline;
    if (pipeline?.state === "running") {
      const percent = `${Math.floor(pipeline.progress * 100)}%`;
      return [`$(loading~spin) ${name}: ${percent}`, `${llvm}\nRunning the pipeline`];
    }
    if (pipeline && pipeline.faults > 0) {
      const faults = count(pipeline.faults, "finding");
      return [`$(error) ${name}: ${faults}`, `${llvm}\nThe Pipeline view marks ${faults}`];
    }
    if (pipeline?.note) {
      const state = pipeline.state === "failed" ? "failed" : "not run";
      return [`$(circle-slash) ${name}: ${state}`, `${llvm}\n${pipeline.note}`];
    }
    return [`$(${fallback ? "warning" : "check"}) ${name}`, llvm];
  }

  private async choices(): Promise<LlvmChoice[]> {
    // The picker is also the way to restart a server that has stopped.
    const found = await this.server.request("passlens/toolchains", {}).catch(() => []);
    const status = this.server.status;
    const inUse = typeof status === "string" ? undefined : status.llvm?.llvmConfig;
    const toolchain = ({ version, llvmConfig }: InstalledLlvm): LlvmChoice => ({
      label: `$(${llvmConfig === inUse ? "check" : "blank"}) ${version ? `LLVM ${version}` : "Bundled LLVM"}`,
      description: llvmConfig ?? "included with the extension",
      run: () => saveLlvmConfig(llvmConfig ?? "bundled"),
    });
    const uri = this.documentLlvm?.uri;
    const offer = (path: string): LlvmChoice => ({
      label: "$(play) Use the LLVM That This File Asks For",
      description: path,
      run: () => vscode.commands.executeCommand("passlens.allowLlvm", { uri, path, allowed: true }),
    });
    return [
      ...(this.documentLlvm?.offers ?? []).map(offer),
      { label: "default LLVM", kind: vscode.QuickPickItemKind.Separator },
      ...found.map(toolchain),
      {
        label: "$(wand) Choose Automatically",
        description: "the newest on PATH, or else the bundled one",
        run: () => saveLlvmConfig(undefined),
      },
      {
        label: "$(folder-opened) Find an llvm-config…",
        description: "to use your own build of LLVM",
        run: browse,
      },
      { label: "server", kind: vscode.QuickPickItemKind.Separator },
      { label: "$(debug-restart) Restart Server", run: () => this.server.restart() },
      { label: "$(output) Show Log", run: () => log.show() },
    ];
  }
}

async function browse(): Promise<void> {
  const files = await vscode.window.showOpenDialog({ title: "llvm-config", openLabel: "Use" });
  if (files?.[0]) {
    await saveLlvmConfig(files[0].fsPath);
  }
}

/** Writes the setting where it is already set, since a workspace value overrides a user value. */
async function saveLlvmConfig(llvmConfig: string | undefined): Promise<void> {
  const settings = vscode.workspace.getConfiguration("passlens");
  const inWorkspace = settings.inspect("llvmConfig")?.workspaceValue !== undefined;
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const where = inWorkspace && vscode.workspace.isTrusted ? Workspace : Global;
  await settings.update("llvmConfig", llvmConfig, where);
}
