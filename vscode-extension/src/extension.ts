// Activates the extension: creates its views, and registers its commands and request handlers.

import * as vscode from "vscode";
import { isSource } from "./base/documents";
import { log } from "./base/log";
import { pick } from "./base/quickPick";
import { registerCommands } from "./base/registerCommands";
import { compare } from "./commands/compare";
import { RunComparison } from "./commands/compareRuns";
import { filterCommands } from "./commands/filters";
import { generatedCommands } from "./commands/generated";
import { askForInput, debug, investigationCommands, openNewDocument } from "./commands/investigate";
import { openSample, showWalkthrough } from "./commands/samples";
import { registerDiamondSnippet } from "./diamondSnippet";
import { serverDiffOf } from "./diffs/diffSubject";
import { DiffTabs } from "./diffs/diffTabs";
import { Stepper } from "./diffs/stepper";
import { VirtualDocuments } from "./diffs/virtualDocuments";
import { VirtualFileSystem } from "./diffs/virtualFileSystem";
import { registerBitcodeEditor } from "./generated/bitcodeEditor";
import { Captures } from "./generated/captures";
import { GeneratedFiles } from "./generated/generatedFiles";
import { SourceLines } from "./generated/sourceLines";
import { SourceRemarks } from "./generated/sourceRemarks";
import type { CopyParams, Diff, PickParams, ShownText } from "./protocol";
import { Server } from "./server/server";
import { CursorTracker } from "./state/cursorTracker";
import { ViewState } from "./state/viewState";
import { CostTree } from "./views/costTree";
import { GraphView } from "./views/graphView";
import { PipelineTree, type TreeRow } from "./views/pipelineTree";
import { StatusItem } from "./views/statusItem";
import { TimelineView } from "./views/timelineView";

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (activeServer = new Server(context.extensionPath));
  const fileSystem = new VirtualFileSystem(context);
  const virtualDocuments = new VirtualDocuments(fileSystem);
  server.onRequest("pick", (params: PickParams) => pick(params));
  server.onRequest("input", askForInput);
  server.onRequest("debug", debug);
  server.onRequest("copy", async ({ text }: CopyParams) => {
    await vscode.env.clipboard.writeText(text);
    vscode.window.setStatusBarMessage("Copied to the clipboard.", 3000);
  });
  server.onRequest("showText", (text: ShownText) => virtualDocuments.showText(text));
  server.onRequest("newDocument", openNewDocument);
  server.onRequest("showDiff", (diff: Diff) => {
    const uris = [
      viewState.pipeline?.inputUri,
      vscode.window.activeTextEditor?.document.uri.toString(),
    ];
    return diffTabs.showFromServer(serverDiffOf(uris.filter((it) => it !== undefined)), diff);
  });

  const cursor = new CursorTracker(context.workspaceState);
  const viewState = new ViewState(server, cursor, context.workspaceState);
  const diffTabs = new DiffTabs(server, virtualDocuments, context.workspaceState);
  const stepper = new Stepper(server, viewState, virtualDocuments, diffTabs);
  const tree = new PipelineTree(server, viewState);
  const timeline = new TimelineView(context, server, viewState, stepper);
  const graph = new GraphView(context, server, viewState, stepper);
  const status = new StatusItem(server, viewState);
  const costs = new CostTree(server, viewState);
  const comparison = new RunComparison(server, viewState, virtualDocuments);
  const generatedFiles = new GeneratedFiles(server);
  const captures = new Captures(server, generatedFiles, viewState);
  const sourceLines = new SourceLines(server, viewState);
  const sourceRemarks = new SourceRemarks(server, viewState);

  /** A context menu passes the row that was clicked. The command palette uses the selected row. */
  const onRow = (act: () => Promise<unknown>) => async (row?: TreeRow) => {
    if (row?.pipeline) {
      await tree.select(row);
    }
    await act();
  };
  const { startBisect, startReduce, debugStep, startMirTest } = investigationCommands(viewState);
  const commands = registerCommands({
    ...filterCommands(viewState),
    showPipeline: () => vscode.commands.executeCommand("passlens.pipeline.focus"),
    showTimeline: () => timeline.show(),
    showGraph: () => graph.show(),
    openRun: onRow(() => stepper.show()),
    goToPass: onRow(() => viewState.goToPass(true)),
    startBisect: onRow(startBisect),
    startReduce: onRow(startReduce),
    debugStep: onRow(debugStep),
    startMirTest: onRow(startMirTest),
    nextChange: () => stepper.step(false),
    previousChange: () => stepper.step(true),
    comparePipelines: () => compare(server, viewState, diffTabs),
    compareLlvm: () => comparison.withLlvm(),
    compareRuns: () => comparison.withPipeline(),
    nextDifference: () => comparison.step(false),
    previousDifference: () => comparison.step(true),
    ...generatedCommands(generatedFiles),
    openPassPipeline: () => captures.open(vscode.window.activeTextEditor),
    goToSource: () => sourceLines.goToCounterpart(vscode.window.activeTextEditor),
    goToIr: () => sourceLines.goToCounterpart(vscode.window.activeTextEditor),
    selectLlvm: () => status.pick(),
    restart: () => server.restart(),
    showLog: () => log.show(),
    openSample: (name?: string) => openSample(context, name),
    showWalkthrough: () => showWalkthrough(context),
  });

  const views = [status, graph, timeline, tree, costs, diffTabs];
  const generated = [sourceRemarks, sourceLines, captures, generatedFiles];
  const parts = [...views, ...generated, viewState, cursor, virtualDocuments, fileSystem, server];
  context.subscriptions.push(...parts.map((it) => it.subscriptions));
  context.subscriptions.push(commands, log, startWhenNeeded(server), registerDiamondSnippet());
  context.subscriptions.push(registerBitcodeEditor(generatedFiles));
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}

/** The extension is active in every window, but only IR or a pipeline starts the server. */
function startWhenNeeded(server: Server): vscode.Disposable {
  const startFor = (document: vscode.TextDocument) => isSource(document) && server.start();
  const restart = () => server.wasStarted && server.restart();
  vscode.workspace.textDocuments.forEach((document) => void startFor(document));
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) =>
      change.affectsConfiguration("passlens.serverPath")
        ? restart()
        : change.affectsConfiguration("passlens") && server.reconfigure(),
    ),
  );
}
