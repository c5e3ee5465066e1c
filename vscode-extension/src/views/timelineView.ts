// Hosts the analysis timeline in the panel.

import * as vscode from "vscode";
import { errorMessage } from "../base/display";
import { throttled } from "../base/scheduling";
import { WebviewHost } from "./webviewHost";
import type { FromTimeline, ToTimeline } from "./webviewMessages";

export class TimelineView
  extends WebviewHost<vscode.WebviewView, ToTimeline, FromTimeline>
  implements vscode.WebviewViewProvider
{
  private hideQuiet = this.context.workspaceState.get("hideQuiet", false);
  protected readonly refresh = throttled(
    () => this.fetch(),
    (error) => this.showMessage(errorMessage(error)),
  );
  readonly subscriptions = vscode.Disposable.from(
    vscode.window.registerWebviewViewProvider("passlens.timeline", this),
    this.viewState.onDidChangeRuns(this.refresh),
    this.viewState.onDidMove(() => {
      this.postSelection();
      this.refresh();
    }),
  );

  resolveWebviewView(view: vscode.WebviewView): void {
    this.attach(view, "timeline");
  }

  async show(): Promise<void> {
    await vscode.commands.executeCommand("passlens.timeline.focus");
  }

  private async fetch(): Promise<void> {
    const pipeline = this.viewState.pipeline;
    if (!this.host?.visible) {
      return;
    }
    if (!pipeline) {
      this.showMessage(
        "Open LLVM IR with a RUN line for opt, or a .pipeline file, to see its analyses.",
      );
    } else if (pipeline.runs === 0) {
      const idle = pipeline.state === "running" ? "Running the pipeline…" : "No pass ran.";
      this.showMessage(pipeline.note ?? idle);
    } else {
      const { hideQuiet } = this;
      const params = { target: pipeline.target, function: this.viewState.function, hideQuiet };
      const timeline = await this.server.request("passlens/timeline", params);
      const note = pipeline.state === "running" ? "Running…" : pipeline.note;
      if (timeline) {
        this.post({ kind: "show", timeline, pipeline: pipeline.text, hideQuiet, note });
        this.postSelection();
      } else {
        this.showMessage(note ?? "No pass ran.");
      }
    }
  }

  protected async receive(message: FromTimeline): Promise<void> {
    const target = this.viewState.pipeline?.target;
    if ("run" in message && target) {
      const step = await this.server.request("passlens/locate", { target, run: message.run });
      this.viewState.select(target, step ?? undefined);
      await this.viewState.goToPass(false);
      if (message.kind === "open" || this.stepper.hasOpenDiff) {
        await this.stepper.show();
      }
    } else if (message.kind === "pickFunction") {
      const name = await this.viewState.pickFunction("Function to Show");
      if (name !== undefined) {
        this.viewState.setFunction(name);
      }
    } else if (message.kind === "pickPipeline") {
      await this.viewState.pickPipeline();
    } else if (message.kind === "toggleQuiet") {
      this.hideQuiet = !this.hideQuiet;
      void this.context.workspaceState.update("hideQuiet", this.hideQuiet);
      this.refresh();
    }
  }

  private postSelection(): void {
    this.post({ kind: "select", run: this.viewState.step?.node.run ?? null });
  }
}
