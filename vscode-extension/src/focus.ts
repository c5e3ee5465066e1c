// What all views look at: the pipeline, the function, the filter and the selected run.

import * as vscode from "vscode";
import {
  bookmarkOf,
  find,
  follow,
  listPipelines,
  shift,
  type Bookmark,
  type Written,
} from "./bookmark";
import type { Cursor } from "./cursor";
import { fromPosition, openDocument, reveal, tabOf, toRange } from "./editors";
import { Latest, throttled } from "./latest";
import { pick, pickItem } from "./pick";
import type { Filter, Pipeline, Step, Target } from "./protocol";
import { isSource, type Server } from "./server";
import { fileName, reason, shorten } from "./wording";

export function sameTarget(a: Target | undefined, b: Target | undefined): boolean {
  return a?.uri === b?.uri && a?.pipeline === b?.pipeline && a?.input === b?.input;
}

/** Where a pipeline is written, such as `sum.ll:1`, and its input if that is another file. */
export function placeOf({ target, range, inputUri }: Pipeline): string {
  return inputUri === target.uri
    ? `${fileName(target.uri)}:${range.start.line + 1}`
    : `${fileName(target.uri)} on ${fileName(inputUri)}`;
}

/** What outlives a reload of the window. */
interface Saved {
  uri?: string;
  bookmark?: Bookmark;
  stepId?: string;
  filter: Filter;
  function?: string;
}

export class Focus implements vscode.Disposable {
  /** The pipelines in, or on, the source file that was last active. */
  pipelines: Written[] = [];
  pipeline?: Written;
  filter: Filter = {};
  step?: Step;
  /** The function that the cursor or the selected run was last in. */
  function?: string;

  private readonly runsChanged = new vscode.EventEmitter<void>();
  /** The pipelines, their results or the filter changed. */
  readonly onDidChangeRuns = this.runsChanged.event;
  private readonly moved = new vscode.EventEmitter<"pipeline" | "step" | "function">();
  readonly onDidMove = this.moved.event;

  /** Of the source file that was last active. */
  private uri?: string;
  /** These outlive `pipeline` and `step`, which may be missing for a moment while the user types. */
  private bookmark?: Bookmark;
  private stepId?: string;
  /** The text that `pipelines` are of. */
  private listed?: { document: vscode.TextDocument; version: number };
  /** The editor whose cursor has moved, perhaps onto another pipeline. */
  private unplaced?: vscode.TextEditor;
  private readonly cursorRequest = new Latest();
  private readonly refresh = throttled(
    () => this.fetch(),
    (error) => this.server.log.debug(reason(error)),
  );
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    readonly cursor: Cursor,
    private readonly memory: vscode.Memento,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.runsChanged,
      this.moved,
      this.cursorRequest,
      server.onDidChangeResults(this.refresh),
      cursor.onDidMove((editor) => this.followCursor(editor)),
      vscode.workspace.onDidChangeTextDocument(
        (edit) => this.bookmark && shift(this.bookmark, edit),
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

  select(target: Target, step: Step | undefined): void {
    const pipeline = this.pipelines.find((it) => sameTarget(it.target, target));
    if (pipeline) {
      this.unplaced = undefined;
      this.choose(pipeline);
      this.step = step;
      this.stepId = step?.node.id;
      this.function = step?.function ?? this.function;
      this.moved.fire("step");
    }
  }

  setFilter(filter: Filter): void {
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
    return pick({ title, items: names.map((label) => ({ label })) });
  }

  async pickPipeline(): Promise<void> {
    const items = this.pipelines.map((it) => ({
      label: placeOf(it),
      description: shorten(it.text, 80),
      target: it.target,
    }));
    const chosen = await pickItem("Pipeline to Show", items);
    if (typeof chosen === "object") {
      this.select(chosen.target, undefined);
    }
  }

  /** Selects the selected run's pass in the pipeline's text. */
  async goToPass(focus: boolean): Promise<void> {
    if (this.pipeline) {
      const uri = vscode.Uri.parse(this.pipeline.target.uri);
      await reveal(uri, this.step?.range ?? this.pipeline.range, focus);
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private save(): void {
    const { uri, bookmark, stepId, filter } = this;
    const saved: Saved = { uri, bookmark, stepId, filter, function: this.function };
    void this.memory.update("focus", saved);
  }

  private restore(): void {
    const saved = this.memory.get<Saved>("focus");
    const uri = saved?.uri === undefined ? undefined : vscode.Uri.parse(saved.uri);
    if (!saved || !uri || !tabOf(uri)) {
      return;
    }
    ({ uri: this.uri, bookmark: this.bookmark, stepId: this.stepId } = saved);
    this.setFilter(saved.filter);
    this.function = saved.function;
    // VS Code does not load the file of a tab that is out of sight.
    const files = [uri, vscode.Uri.parse(saved.bookmark?.uri ?? uri.toString())].filter(tabOf);
    Promise.all(files.map(async (it) => vscode.workspace.openTextDocument(it))).then(
      this.refresh,
      (error: unknown) => this.server.log.debug(reason(error)),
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
    this.unplaced = editor;
    this.chooseUnderCursor();
    const params = { uri, position: fromPosition(editor.selection.active) };
    this.cursorRequest
      .run((token) => this.server.request("passlens/functionAt", params, token))
      .then((name) => name && this.setFunction(name))
      .catch((error: unknown) => this.server.log.debug(reason(error)));
  }

  /** After an edit, this has to wait until the pipelines have been listed again. */
  private chooseUnderCursor(): void {
    const editor = this.unplaced;
    if (
      !editor ||
      editor.document !== this.listed?.document ||
      editor.document.version !== this.listed.version
    ) {
      return;
    }
    this.unplaced = undefined;
    const under = this.pipelines.filter(
      (it) => it.target.uri === this.uri && toRange(it.range).contains(editor.selection.active),
    );
    if (under[0] && !under.some((it) => it === this.pipeline)) {
      this.choose(under[0]);
    }
  }

  /** Makes a pipeline the one that the views stay with. */
  private choose(pipeline: Written): void {
    const old = this.bookmark;
    const isSame = old && find(old, this.pipelines) === pipeline;
    this.pipeline = pipeline;
    if (isSame) {
      return;
    }
    this.bookmark = bookmarkOf(pipeline, this.pipelines);
    this.step = this.stepId = undefined;
    this.moved.fire("pipeline");
    if (old && old.inputUri !== pipeline.inputUri && this.filter.function) {
      this.setFilter({ ...this.filter, function: undefined });
    }
  }

  private async fetch(): Promise<void> {
    const before = JSON.stringify(this.pipelines);
    const { uri } = this;
    const stopped = this.server.status === "stopped";
    this.pipelines = uri && !stopped ? await listPipelines(this.server, uri) : [];
    const document = uri === undefined ? undefined : openDocument(uri);
    this.listed = document && { document, version: document.version };
    const same = this.bookmark && follow(this.bookmark, this.pipelines);
    this.pipeline = same ?? this.pipelines[0];
    if (!same) {
      this.step = undefined;
    }
    // A pipeline that is missing from this file may come back with the next key, or with Undo.
    const isAwaited = this.stepId !== undefined && this.bookmark?.uri === uri;
    if (this.pipeline && !same && !isAwaited) {
      this.choose(this.pipeline);
    }
    this.chooseUnderCursor();
    // News of other documents, such as the sides of a diff, must not cost a replay.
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

function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `passlens.${name}`, value);
}
