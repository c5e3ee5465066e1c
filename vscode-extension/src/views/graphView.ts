// Hosts the control-flow graph. It follows the cursor or the selected step, whichever moved last.

import * as vscode from "vscode";
import { errorMessage } from "../base/display";
import { isSource, SCHEME } from "../base/documents";
import { allTabs, fromPosition, newColumn, reveal, toRange } from "../base/editors";
import { LatestRequest, throttled } from "../base/scheduling";
import { shorten } from "../format";
import type { Graph, GraphParams, Position } from "../protocol";
import { WebviewHost } from "./webviewHost";
import type { FromGraph, Stage, ToGraph } from "./webviewMessages";

const VIEW_TYPE = "passlens.graph";

/** This state is restored after a window reload. */
interface SavedState {
  stage: Stage;
  uri?: string;
  cursor?: Position;
}

export class GraphView
  extends WebviewHost<vscode.WebviewPanel, ToGraph, FromGraph>
  implements vscode.WebviewPanelSerializer
{
  private stage: Stage = "written";
  /** The stage "written" shows this document, or the pipeline's input if it is unset. */
  private uri?: string;
  /** The cursor is in the current stage's text. Without it, the function is found by name. */
  private cursor?: Position;
  /** Once the user has moved the cursor or selected a run, the saved state is not restored. */
  private hasMoved = false;
  private graph?: Graph;
  private readonly request = new LatestRequest();
  readonly subscriptions = vscode.Disposable.from(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, this),
    this.viewState.cursor.onDidMove((editor) => this.follow(editor)),
    this.viewState.onDidChangeRuns(() =>
      this.stage === "written" ? this.postStage() : this.refresh(),
    ),
    this.server.onDidChangeResults(
      throttled(
        async () => (this.stage === "written" && this.host?.visible ? this.fetch() : undefined),
        (error) => this.showMessage(errorMessage(error)),
      ),
    ),
    this.viewState.onDidMove((what) => {
      if (what !== "function") {
        const side = this.stage === "before" ? "before" : "after";
        this.setStage(this.viewState.step ? side : "written");
      }
    }),
  );

  async show(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (editor && (isSource(editor.document) || editor.document.uri.scheme === SCHEME)) {
      this.follow(editor);
    }
    if (this.host) {
      this.host.reveal();
      return;
    }
    // After a reload, VS Code hands over the graph's tab only when it becomes visible.
    const old = allTabs().find(
      ({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(VIEW_TYPE),
    );
    const column = old?.group.viewColumn ?? newColumn();
    this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Control Flow", column));
    await vscode.window.tabGroups.close(old ?? [], true);
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    const saved = this.context.workspaceState.get<SavedState>("graph");
    if (saved && !this.hasMoved) {
      ({ stage: this.stage, uri: this.uri, cursor: this.cursor } = saved);
    }
    this.host?.dispose();
    this.adopt(panel);
    return Promise.resolve();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.attach(panel, "graph");
    panel.onDidDispose(() => {
      this.graph = undefined;
      this.request.cancel();
    });
  }

  private save(): void {
    const saved: SavedState = { stage: this.stage, uri: this.uri, cursor: this.cursor };
    this.hasMoved = true;
    void this.context.workspaceState.update("graph", saved);
  }

  private follow(editor: vscode.TextEditor): void {
    const { uri, languageId } = editor.document;
    if (languageId === "llvm-pipeline" || /\.pipeline$/i.test(uri.path)) {
      if (this.uri) {
        this.uri = this.cursor = undefined;
        this.setStage(this.stage);
      }
      return;
    }
    const side = this.stepper.sideOf(uri);
    const isSameText = side
      ? side === this.stage
      : this.stage === "written" && uri.toString() === this.uri;
    this.stage = side ?? "written";
    this.uri = side ? this.uri : uri.toString();
    this.cursor = fromPosition(editor.selection.active);
    this.save();
    if (isSameText && this.graph && toRange(this.graph.range).contains(editor.selection.active)) {
      this.post({ kind: "cursor", position: this.cursor });
    } else {
      this.refresh();
    }
  }

  private setStage(stage: Stage): void {
    this.cursor = stage === "written" && this.stage === "written" ? this.cursor : undefined;
    this.stage = stage;
    this.save();
    this.refresh();
  }

  protected refresh(): void {
    if (this.host?.visible) {
      this.fetch().catch((error: unknown) => this.showMessage(errorMessage(error)));
    }
  }

  private postStage(): void {
    const step = this.viewState.step?.node.label ?? null;
    this.post({ kind: "stage", stage: step === null ? "written" : this.stage, step });
  }

  private async fetch(): Promise<void> {
    this.postStage();
    const source = this.source();
    // A replay of a run that is still going would be thrown away with the next result.
    if (source && "side" in source && this.viewState.pipeline?.state === "running" && this.graph) {
      return;
    }
    // While the run is missing, the graph shows the text as written, which the cursor is not in.
    const isAtCursor = source && ("side" in source || this.stage === "written");
    const cursor = isAtCursor ? this.cursor : undefined;
    const params = source && { source, position: cursor, function: this.viewState.function };
    const graph = await this.request.run(async (token) =>
      params ? this.server.request("passlens/graph", params, token) : null,
    );
    if (graph === undefined || !this.host) {
      return;
    }
    this.graph = graph ?? undefined;
    this.host.title = graph ? `Control Flow: ${shorten(graph.label, 30)}` : "Control Flow";
    const hint = "Put the cursor in a function to see its control flow.";
    this.post(graph ? { kind: "show", graph } : { kind: "empty", text: hint });
    if (isAtCursor && this.cursor) {
      this.post({ kind: "cursor", position: this.cursor });
      // The cursor may have returned to the old graph's function during the request.
      if (this.cursor !== cursor) {
        this.refresh();
      }
    }
  }

  private source(): GraphParams["source"] | undefined {
    const step = this.stepper.source;
    if (step && this.stage !== "written") {
      return { ...step, side: this.stage };
    }
    const uri = this.uri ?? this.viewState.pipeline?.inputUri;
    return uri === undefined ? undefined : { uri };
  }

  protected async receive(message: FromGraph): Promise<void> {
    if (message.kind === "stage") {
      this.setStage(message.stage);
      return;
    }
    this.cursor = message.range.start;
    const source = this.source();
    const uri =
      source && "uri" in source ? source.uri : source && (await this.stepper.show())?.[source.side];
    if (uri) {
      await reveal(vscode.Uri.parse(uri), message.range, message.takeFocus);
    }
  }
}
