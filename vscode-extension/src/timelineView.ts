// Hosts the analysis timeline in the panel.

import * as vscode from "vscode";
import { throttled } from "./latest";
import type { FromTimeline, ToTimeline } from "./messages";
import { PageView } from "./page";
import { reason } from "./wording";

export class TimelineView
  extends PageView<vscode.WebviewView, ToTimeline, FromTimeline>
  implements vscode.WebviewViewProvider
{
  private hideQuiet = this.context.workspaceState.get("hideQuiet", false);
  protected readonly refresh = throttled(
    () => this.fetch(),
    (error) => this.say(reason(error)),
  );
  protected readonly subscriptions = vscode.Disposable.from(
    vscode.window.registerWebviewViewProvider("passlens.timeline", this),
    this.focus.onDidChangeRuns(this.refresh),
    this.focus.onDidMove(() => {
      this.postSelection();
      this.refresh();
    }),
  );

  resolveWebviewView(view: vscode.WebviewView): void {
    this.load(view, "timeline");
  }

  async show(): Promise<void> {
    await vscode.commands.executeCommand("passlens.timeline.focus");
  }

  private async fetch(): Promise<void> {
    const pipeline = this.focus.pipeline;
    if (!this.host?.visible) {
      return;
    }
    if (!pipeline) {
      this.say("Open LLVM IR with a RUN line for opt, or a .pipeline file, to see its analyses.");
    } else if (pipeline.runs === 0) {
      const idle = pipeline.state === "running" ? "Running the pipeline…" : "No pass ran.";
      this.say(pipeline.note ?? idle);
    } else {
      const { hideQuiet } = this;
      const params = { target: pipeline.target, function: this.focus.function, hideQuiet };
      const timeline = await this.server.request("passlens/timeline", params);
      const note = pipeline.state === "running" ? "Running…" : pipeline.note;
      if (timeline) {
        this.post({ kind: "show", timeline, pipeline: pipeline.text, hideQuiet, note });
        this.postSelection();
      } else {
        this.say(note ?? "No pass ran.");
      }
    }
  }

  protected async receive(message: FromTimeline): Promise<void> {
    const target = this.focus.pipeline?.target;
    if ("run" in message && target) {
      const step = await this.server.request("passlens/locate", { target, run: message.run });
      this.focus.select(target, step ?? undefined);
      await this.focus.goToPass(false);
      if (message.kind === "open" || this.stepper.isOpen) {
        await this.stepper.show();
      }
    } else if (message.kind === "pickFunction") {
      const name = await this.focus.pickFunction("Function to Show");
      if (name !== undefined) {
        this.focus.setFunction(name);
      }
    } else if (message.kind === "pickPipeline") {
      await this.focus.pickPipeline();
    } else if (message.kind === "toggleQuiet") {
      this.hideQuiet = !this.hideQuiet;
      void this.context.workspaceState.update("hideQuiet", this.hideQuiet);
      this.refresh();
    }
  }

  private postSelection(): void {
    this.post({ kind: "select", run: this.focus.step?.node.run ?? null });
  }
}
