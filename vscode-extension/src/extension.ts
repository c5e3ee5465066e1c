// Puts the extension together. It draws what the server returns, and holds no analysis.

import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { compare } from "./compare";
import { Cursor } from "./cursor";
import { Diffs } from "./diffs";
import { offerDiamond } from "./diamond";
import { filterCommands } from "./filters";
import { Focus } from "./focus";
import { GraphView } from "./graphView";
import { ask, debug, investigationCommands } from "./investigate";
import { pick } from "./pick";
import type { Diff, Text } from "./protocol";
import { openSample, showWalkthrough } from "./samples";
import { isSource, Server } from "./server";
import { StatusItem } from "./status";
import { Stepper } from "./stepper";
import { TextStore } from "./store";
import { sentFrom } from "./subjects";
import { Texts } from "./texts";
import { TimelineView } from "./timelineView";
import { PipelineTree, type Element } from "./tree";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context.extensionPath));
  const store = new TextStore(context, server.log);
  const texts = new Texts(store);
  server.answer("pick", pick);
  server.answer("input", ask);
  server.answer("debug", debug);
  server.answer("copy", async ({ text }: { text: string }) => {
    await vscode.env.clipboard.writeText(text);
    vscode.window.setStatusBarMessage("Copied to the clipboard.", 3000);
  });
  server.answer("showText", (text: Text) => texts.showText(text));
  server.answer("showDiff", (diff: Diff) => {
    const uris = [
      focus.pipeline?.inputUri,
      vscode.window.activeTextEditor?.document.uri.toString(),
    ];
    return diffs.showSent(sentFrom(uris.filter((it) => it !== undefined)), diff);
  });

  const cursor = new Cursor(context.workspaceState);
  const focus = new Focus(server, cursor, context.workspaceState);
  const diffs = new Diffs(server, texts, context.workspaceState);
  const stepper = new Stepper(server, focus, texts, diffs);
  const tree = new PipelineTree(server, focus);
  const timeline = new TimelineView(context, server, focus, stepper);
  const graph = new GraphView(context, server, focus, stepper);
  const status = new StatusItem(server, focus);

  /** A context menu passes its row, and the palette means the selected one. */
  const onRow = (act: () => Promise<unknown>) => async (element?: Element) => {
    if (element?.pipeline) {
      await tree.select(element);
    }
    await act();
  };
  const { startBisect, startReduce, debugStep } = investigationCommands(focus);
  const commands = registerCommands({
    ...filterCommands(focus),
    showPipeline: () => vscode.commands.executeCommand("passlens.pipeline.focus"),
    showTimeline: () => timeline.show(),
    showGraph: () => graph.show(),
    openRun: onRow(() => stepper.show()),
    goToPass: onRow(() => focus.goToPass(true)),
    startBisect: onRow(startBisect),
    startReduce: onRow(startReduce),
    debugStep: onRow(debugStep),
    nextChange: () => stepper.step(false),
    previousChange: () => stepper.step(true),
    comparePipelines: () => compare(server, focus, diffs),
    selectLlvm: () => status.pick(),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
    openSample: (name?: string) => openSample(context, name),
    showWalkthrough: () => showWalkthrough(context),
  });

  context.subscriptions.push(
    ...[commands, status, graph, timeline, tree, stepper, diffs, focus, cursor, texts, store],
    server,
    startWhenNeeded(server),
    offerDiamond(),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** The extension is active in every window, but only IR or a pipeline starts the server. */
function startWhenNeeded(server: Server): vscode.Disposable {
  const startFor = (document: vscode.TextDocument) => isSource(document) && server.start();
  const restart = () => server.wanted && server.restart();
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
