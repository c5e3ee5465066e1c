// Opens the diff of the selected step, which is a node of the pipeline tree, and moves the
// selection to the next or previous step that changed the IR.

import * as vscode from "vscode";
import { escapeMarkup } from "../base/display";
import { tabOf } from "../base/editors";
import { LatestRequest, serialQueue } from "../base/scheduling";
import type { DiffParams, Filter, OpenPipeline, Side } from "../protocol";
import type { Server } from "../server/server";
import { bookmarkOf, findBookmarked } from "../state/bookmark";
import { describeFilter, type ViewState } from "../state/viewState";
import type { DiffTabs, OpenedDiff } from "./diffTabs";
import type { DiffUris, VirtualDocuments } from "./virtualDocuments";

export class Stepper {
  private readonly opening = new LatestRequest();
  /** Steps are queued, so that a held key skips none. */
  private readonly enqueue = serialQueue();

  constructor(
    private readonly server: Server,
    private readonly viewState: ViewState,
    private readonly virtualDocuments: VirtualDocuments,
    private readonly diffTabs: DiffTabs,
  ) {}

  get hasOpenDiff(): boolean {
    return this.diffTabs.open.some((it) => it.subject.kind === "step");
  }

  /** Returns what the server needs to replay the selected step. */
  get source(): DiffParams | undefined {
    const { pipeline, step, filter } = this.viewState;
    return (
      pipeline && step && { target: pipeline.target, id: step.node.id, function: filter.function }
    );
  }

  /** Tells which side of the selected step's diff a document is. */
  sideOf(uri: vscode.Uri): Side | undefined {
    const sides: Side[] = ["before", "after"];
    return sides.find((side) => this.shown?.uris[side] === uri.toString());
  }

  /** Opens the selected step's diff. It does not take the focus. */
  async show(): Promise<DiffUris | undefined> {
    const { source, shown } = this;
    const { pipeline, pipelines } = this.viewState;
    if (!source || !pipeline) {
      return undefined;
    }
    if (shown) {
      this.opening.cancel();
      if (!tabOf(vscode.Uri.parse(shown.uris.after))?.isActive) {
        await this.virtualDocuments.revealDiff(shown.uris, shown.title, true);
      }
      return shown.uris;
    }
    const bookmark = bookmarkOf(pipeline, pipelines);
    const subject = {
      kind: "step",
      pipeline: bookmark,
      id: source.id,
      function: source.function,
    } as const;
    return this.opening.run((token) =>
      vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: "Replaying the pipeline" },
        () => this.diffTabs.show(subject, true, token),
      ),
    );
  }

  async step(backwards: boolean): Promise<void> {
    if (await this.enqueue(() => this.move(backwards))) {
      await this.show();
    }
  }

  /** Returns the selected step's diff, if it is open. */
  private get shown(): OpenedDiff | undefined {
    const { source, viewState } = this;
    return this.diffTabs.open.findLast(
      ({ subject }) =>
        subject.kind === "step" &&
        subject.id === source?.id &&
        subject.function === source.function &&
        findBookmarked(subject.pipeline, viewState.pipelines) === viewState.pipeline,
    );
  }

  private async move(backwards: boolean): Promise<boolean> {
    const { pipeline, step, filter } = this.viewState;
    if (!pipeline) {
      return false;
    }
    const { target } = pipeline;
    const id = step?.node.id ?? null;
    const next = await this.server.request("passlens/step", { target, id, backwards, filter });
    if (next) {
      this.viewState.select(target, next);
    } else {
      vscode.window.setStatusBarMessage(escapeMarkup(whyNoStep(pipeline, filter, backwards)), 5000);
    }
    return next !== null;
  }
}

function whyNoStep({ state, note }: OpenPipeline, filter: Filter, backwards: boolean): string {
  if (state === "blocked") {
    return `The pipeline does not run: ${note ?? "it has errors"}`;
  }
  const filterText = describeFilter({ ...filter, changedOnly: false });
  const which = `No ${backwards ? "earlier" : "later"} pass`;
  const among = filterText && ` that matches the filter (${filterText})`;
  const isRunning = state === "running" && !backwards;
  return `${which}${among} ${isRunning ? "has changed the IR so far" : "changes the IR"}.`;
}
