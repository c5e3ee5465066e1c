// Shows the selected run's diff, and steps from change to change.

import * as vscode from "vscode";
import { bookmarkOf, find } from "./bookmark";
import type { Diffs, Shown } from "./diffs";
import { tabOf } from "./editors";
import { describeFilter } from "./filters";
import type { Focus } from "./focus";
import { Latest } from "./latest";
import type { Filter, Pipeline, Side, StepSource } from "./protocol";
import type { Server } from "./server";
import type { Pair, Texts } from "./texts";
import { inert } from "./wording";

export class Stepper implements vscode.Disposable {
  private readonly opening = new Latest();
  /** Steps wait for each other, so that a held key skips none. */
  private stepping: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
    private readonly texts: Texts,
    private readonly diffs: Diffs,
  ) {}

  /** Whether the diff of any step is open. */
  get isOpen(): boolean {
    return this.diffs.open.some((it) => it.subject.kind === "step");
  }

  /** What the server needs to replay the selected step. */
  get source(): StepSource | undefined {
    const { pipeline, step, filter } = this.focus;
    return (
      pipeline && step && { target: pipeline.target, id: step.node.id, function: filter.function }
    );
  }

  /** Which side of the selected step's diff a document is. */
  sideOf(uri: vscode.Uri): Side | undefined {
    const sides: Side[] = ["before", "after"];
    return sides.find((side) => this.shown?.pair[side] === uri.toString());
  }

  /** Opens the selected step's diff. The keyboard stays where it is. */
  async show(): Promise<Pair | undefined> {
    const { source, shown } = this;
    const { pipeline, pipelines } = this.focus;
    if (!source || !pipeline) {
      return undefined;
    }
    if (shown) {
      this.opening.cancel();
      if (!tabOf(vscode.Uri.parse(shown.pair.after))?.isActive) {
        await this.texts.revealDiff(shown.pair, shown.title, true);
      }
      return shown.pair;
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
        () => this.diffs.show(subject, true, token),
      ),
    );
  }

  async step(backwards: boolean): Promise<void> {
    const moved = this.stepping.then(() => this.move(backwards));
    this.stepping = moved.catch(() => undefined);
    if (await moved) {
      await this.show();
    }
  }

  dispose(): void {
    this.opening.dispose();
  }

  /** The selected step's diff, if it is open. */
  private get shown(): Shown | undefined {
    const { source, focus } = this;
    return this.diffs.open.findLast(
      ({ subject }) =>
        subject.kind === "step" &&
        subject.id === source?.id &&
        subject.function === source.function &&
        find(subject.pipeline, focus.pipelines) === focus.pipeline,
    );
  }

  private async move(backwards: boolean): Promise<boolean> {
    const { pipeline, step, filter } = this.focus;
    if (!pipeline) {
      return false;
    }
    const { target } = pipeline;
    const id = step?.node.id ?? null;
    const next = await this.server.request("passlens/step", { target, id, backwards, filter });
    if (next) {
      this.focus.select(target, next);
    } else {
      vscode.window.setStatusBarMessage(inert(whyNoStep(pipeline, filter, backwards)), 5000);
    }
    return next !== null;
  }
}

function whyNoStep({ state, note }: Pipeline, filter: Filter, backwards: boolean): string {
  if (state === "blocked") {
    return `The pipeline does not run: ${note ?? "it has errors"}`;
  }
  const narrowed = describeFilter({ ...filter, changedOnly: false });
  const which = `No ${backwards ? "earlier" : "later"} pass`;
  const among = narrowed && ` that matches the filter (${narrowed})`;
  const isRunning = state === "running" && !backwards;
  return `${which}${among} ${isRunning ? "has changed the IR so far" : "changes the IR"}.`;
}
