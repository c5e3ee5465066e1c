// Holds the state that all views share: the selected pipeline, function, filter and pass run.

import * as vscode from "vscode";
import { findDocument, isSource } from "../base/documents";
import { fromPosition, reveal, tabOf, toRange } from "../base/editors";
import { logFailure } from "../base/log";
import { pickItem } from "../base/quickPick";
import { LatestRequest, throttled } from "../base/scheduling";
import { shorten } from "../format";
import type { Filter, LocatedStep, Target } from "../protocol";
import type { Server } from "../server/server";
import { bookmarkOf, findBookmarked, shiftBookmark, updateBookmark } from "./bookmark";
import type { Bookmark } from "./bookmark";
import type { CursorTracker } from "./cursorTracker";
import { listPipelines, pipelineLabel, sameTarget, type ListedPipeline } from "./pipelines";

/** This state is restored after a window reload. */
interface SavedState {
  uri?: string;
  bookmark?: Bookmark;
  stepId?: string;
  filter: Filter;
  function?: string;
}

export class ViewState {
  /** These pipelines are written in, or run on, the source file that was last active. */
  pipelines: ListedPipeline[] = [];
  pipeline?: ListedPipeline;
  filter: Filter = {};
  step?: LocatedStep;
  /** This is the function that the cursor or the selected run was last in. */
  function?: string;

  private readonly runsChanged = new vscode.EventEmitter<void>();
  /** Fires when the pipelines, their results or the filter change. */
  readonly onDidChangeRuns = this.runsChanged.event;
  private readonly moved = new vscode.EventEmitter<"pipeline" | "step" | "function">();
  readonly onDidMove = this.moved.event;

  /** This is the source file that was last active. */
  private uri?: string;
  /** These outlive `pipeline` and `step`, which may be missing for a moment while the user types. */
  private bookmark?: Bookmark;
  private stepId?: string;
  private filteredInput?: string;
  /** `pipelines` was listed for this version of the document. */
  private listed?: { document: vscode.TextDocument; version: number };
  /** The cursor has moved in this editor, and the pipeline under it has yet to be selected. */
  private movedEditor?: vscode.TextEditor;
  private readonly cursorRequest = new LatestRequest();
  private readonly refresh = throttled(() => this.fetch());
  readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    readonly cursor: CursorTracker,
    private readonly storage: vscode.Memento,
  ) {
    this.subscriptions = vscode.Disposable.from(
      server.onDidChangeResults(this.refresh),
      cursor.onDidMove((editor) => this.followCursor(editor)),
      vscode.workspace.onDidChangeTextDocument(
        (edit) => this.bookmark && shiftBookmark(this.bookmark, edit),
      ),
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (document.uri.toString() === this.uri && document.isClosed) {
          this.uri = undefined;
          this.refresh();
        }
      }),
      this.onDidChangeRuns(() => this.save()),
      this.onDidMove(() => this.save()),
    );
    this.restore();
    const editor = vscode.window.activeTextEditor;
    if (editor && editor.document.uri.toString() !== this.uri) {
      this.followCursor(editor);
    }
  }

  select(target: Target, step: LocatedStep | undefined): void {
    const pipeline = this.pipelines.find((it) => sameTarget(it.target, target));
    if (pipeline) {
      this.movedEditor = undefined;
      this.selectPipeline(pipeline);
      this.step = step;
      this.stepId = step?.node.id;
      this.function = step?.function ?? this.function;
      this.moved.fire("step");
    }
  }

  /** Given `inputUri`, the function is one of that file, whose pipeline may not be listed yet. */
  setFilter(filter: Filter, inputUri?: string): void {
    this.filteredInput = inputUri;
    this.filter = filter;
    this.function = filter.function ?? this.function;
    setContext("changedOnly", filter.changedOnly === true);
    setContext("filtered", Boolean(filter.function ?? filter.name));
    this.runsChanged.fire();
  }

  setFunction(name: string): void {
    if (name !== this.function) {
      this.function = name;
      this.moved.fire("function");
    }
  }

  async pickFunction(title: string): Promise<string | undefined> {
    const target = this.pipeline?.target;
    const names = target ? await this.server.request("passlens/functions", { target }) : [];
    const demangled = await this.server.request("passlens/demangle", { names });
    const items = names.map((name, at) => ({ name, label: demangled[at] ?? name }));
    const chosen = await pickItem(title, items);
    return typeof chosen === "object" ? chosen.name : undefined;
  }

  async pickPipeline(): Promise<void> {
    const items = this.pipelines.map((it) => ({
      label: pipelineLabel(it),
      description: shorten(it.text, 80),
      target: it.target,
    }));
    const chosen = await pickItem("Pipeline to Show", items);
    if (typeof chosen === "object") {
      this.select(chosen.target, undefined);
    }
  }

  /** Selects the selected run's pass in the pipeline's text. */
  async goToPass(takeFocus: boolean): Promise<void> {
    if (this.pipeline) {
      const uri = vscode.Uri.parse(this.pipeline.target.uri);
      await reveal(uri, this.step?.range ?? this.pipeline.range, takeFocus);
    }
  }

  private save(): void {
    const { uri, bookmark, stepId, filter } = this;
    const saved: SavedState = { uri, bookmark, stepId, filter, function: this.function };
    void this.storage.update("viewState", saved);
  }

  private restore(): void {
    const saved = this.storage.get<SavedState>("viewState");
    const uri = saved?.uri === undefined ? undefined : vscode.Uri.parse(saved.uri);
    if (!saved || !uri || !tabOf(uri)) {
      return;
    }
    ({ uri: this.uri, bookmark: this.bookmark, stepId: this.stepId } = saved);
    this.setFilter(saved.filter);
    this.function = saved.function;
    // VS Code does not load the file of a tab that is hidden.
    const files = [uri, vscode.Uri.parse(saved.bookmark?.uri ?? uri.toString())].filter(tabOf);
    Promise.all(files.map(async (it) => vscode.workspace.openTextDocument(it))).then(
      this.refresh,
      logFailure,
    );
  }

  private followCursor(editor: vscode.TextEditor): void {
    if (!isSource(editor.document)) {
      return;
    }
    const uri = editor.document.uri.toString();
    if (uri !== this.uri) {
      if (uri !== this.pipeline?.inputUri && !this.pipelines.some((it) => it.target.uri === uri)) {
        this.function = undefined;
      }
      this.uri = uri;
      this.refresh();
    }
    this.movedEditor = editor;
    this.selectUnderCursor();
    const params = { uri, position: fromPosition(editor.selection.active) };
    this.cursorRequest
      .run((token) => this.server.request("passlens/functionAt", params, token))
      .then((name) => name && this.setFunction(name))
      .catch(logFailure);
  }

  /** Selects the pipeline under the cursor, unless the list of pipelines is older than the text. */
  private selectUnderCursor(): void {
    const editor = this.movedEditor;
    if (
      !editor ||
      editor.document !== this.listed?.document ||
      editor.document.version !== this.listed.version
    ) {
      return;
    }
    this.movedEditor = undefined;
    const under = this.pipelines.filter(
      (it) => it.target.uri === this.uri && toRange(it.range).contains(editor.selection.active),
    );
    if (under[0] && !under.some((it) => it === this.pipeline)) {
      this.selectPipeline(under[0]);
    }
  }

  /** Selects a pipeline, and bookmarks it so that the views keep showing it after edits. */
  private selectPipeline(pipeline: ListedPipeline): void {
    const old = this.bookmark;
    const isSame = old && findBookmarked(old, this.pipelines) === pipeline;
    this.pipeline = pipeline;
    if (isSame) {
      return;
    }
    this.bookmark = bookmarkOf(pipeline, this.pipelines);
    this.step = this.stepId = undefined;
    this.moved.fire("pipeline");
    if (old && (this.filteredInput ?? old.inputUri) !== pipeline.inputUri && this.filter.function) {
      this.setFilter({ ...this.filter, function: undefined });
    }
  }

  private async fetch(): Promise<void> {
    const before = JSON.stringify(this.pipelines);
    const { uri } = this;
    const stopped = this.server.status === "stopped";
    this.pipelines = uri && !stopped ? await listPipelines(this.server, uri) : [];
    const document = uri === undefined ? undefined : findDocument(uri);
    this.listed = document && { document, version: document.version };
    const same = this.bookmark && updateBookmark(this.bookmark, this.pipelines);
    this.pipeline = same ?? this.pipelines[0];
    if (!same) {
      this.step = undefined;
    }
    // A pipeline that is missing from this file may come back with the next key, or with Undo.
    const mayReturn = this.stepId !== undefined && this.bookmark?.uri === uri;
    if (this.pipeline && !same && !mayReturn) {
      this.selectPipeline(this.pipeline);
    }
    this.selectUnderCursor();
    // Results for other documents, such as the sides of a diff, must not trigger a replay.
    if (JSON.stringify(this.pipelines) === before) {
      return;
    }
    const id = this.stepId;
    if (same && id) {
      const step = await this.server.request("passlens/locate", { target: same.target, id });
      if (id === this.stepId) {
        this.step = step ?? undefined;
      }
    }
    setContext("hasPipeline", this.pipelines.length > 0);
    this.runsChanged.fire();
  }
}

/** Returns an empty string if no filter is set. */
export function describeFilter({ function: name, name: pass, changedOnly }: Filter): string {
  const parts = [pass && `“${pass}”`, name && `in ${name}`, changedOnly && "changed only"];
  return parts.filter(Boolean).join(", ");
}

function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `passlens.${name}`, value);
}
