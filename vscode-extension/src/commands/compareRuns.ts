// Shows the pass runs of two LLVMs or two pipelines side by side, and steps through the places at
// which their results differ.

import * as vscode from "vscode";
import { escapeMarkup } from "../base/display";
import { newColumn, tabOf, visibleEditor } from "../base/editors";
import { pick, pickItem } from "../base/quickPick";
import { LatestRequest } from "../base/scheduling";
import { openDiff, type DiffUris, type VirtualDocuments } from "../diffs/virtualDocuments";
import type { ComparedRuns, CompareRunsParams } from "../protocol";
import type { Server } from "../server/server";
import type { ViewState } from "../state/viewState";
import { SUGGESTIONS } from "./compare";

interface Shown {
  compared: ComparedRuns;
  listing: DiffUris;
  /** The difference with this index was shown last, in the diff `code`. */
  index?: number;
  code?: DiffUris;
}

export class RunComparison {
  private shown?: Shown;
  private readonly request = new LatestRequest();

  constructor(
    private readonly server: Server,
    private readonly viewState: ViewState,
    private readonly documents: VirtualDocuments,
  ) {}

  async withLlvm(): Promise<void> {
    const found = await this.server.request("passlens/toolchains", {});
    const items = found.map(({ version, llvmConfig }) => ({
      label: version ? `LLVM ${version}` : "Bundled LLVM",
      description: llvmConfig ?? undefined,
      isFile: true,
      path: llvmConfig ?? "bundled",
    }));
    const choice = await pickItem(
      "LLVM to Compare with, or the Path of Its llvm-config",
      items,
      true,
    );
    if (choice !== undefined) {
      await this.compare({ llvmConfig: typeof choice === "string" ? choice : choice.path });
    }
  }

  async withPipeline(): Promise<void> {
    const items = SUGGESTIONS[this.viewState.pipeline?.tool ?? "opt"].map((label) => ({ label }));
    const passes = await pick({ title: "Pipeline to Compare with", items, freeText: true });
    if (passes !== undefined) {
      await this.compare({ passes });
    }
  }

  async step(backwards: boolean): Promise<void> {
    const { shown } = this;
    if (shown) {
      await this.showDifference(shown, (shown.index ?? -1) + (backwards ? -1 : 1));
    }
  }

  private async compare(other: Omit<CompareRunsParams, "target">): Promise<void> {
    const target = this.viewState.pipeline?.target;
    const location = vscode.ProgressLocation.Notification;
    const compared = await vscode.window.withProgress(
      { location, title: "Running the pipeline on both sides", cancellable: true },
      async (_, cancelled) => {
        cancelled.onCancellationRequested(() => this.request.cancel());
        return (
          target &&
          this.request.run((token) =>
            this.server.request("passlens/compareRuns", { target, ...other }, token),
          )
        );
      },
    );
    if (!compared) {
      return;
    }
    const listing = this.documents.createDiff(compared.listing, undefined);
    const shown = (this.shown = { compared, listing });
    await openDiff(listing, compared.listing.title, { viewColumn: newColumn(), preview: false });
    await vscode.commands.executeCommand(
      "setContext",
      "passlens.hasDifferences",
      compared.differences.length > 0,
    );
    if (compared.same) {
      void vscode.window.showInformationMessage("Both sides give the same result.");
    } else if (compared.first !== null) {
      await this.showDifference(shown, compared.first);
    }
  }

  private async showDifference(shown: Shown, index: number): Promise<void> {
    const { differences } = shown.compared;
    const difference = differences[index];
    if (!difference) {
      vscode.window.setStatusBarMessage("There is no further difference.", 3000);
      return;
    }
    const diff = await this.request.run((token) =>
      this.server.request("passlens/difference", { index }, token),
    );
    if (!diff) {
      return;
    }
    const editor = visibleEditor(shown.listing[difference.side]);
    if (editor) {
      editor.selection = new vscode.Selection(difference.line, 0, difference.line + 1, 0);
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
    // The code goes below the listing, since each of the two needs the full width.
    let viewColumn = shown.code && tabOf(vscode.Uri.parse(shown.code.after))?.group.viewColumn;
    if (viewColumn === undefined) {
      await vscode.commands.executeCommand("workbench.action.newGroupBelow");
      viewColumn = vscode.window.tabGroups.activeTabGroup.viewColumn;
    }
    shown.index = index;
    shown.code = this.documents.createDiff(diff, undefined);
    await openDiff(shown.code, escapeMarkup(`${index + 1}/${differences.length} ${diff.title}`), {
      viewColumn,
      preview: true,
    });
  }
}
