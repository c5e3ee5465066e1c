// Implements the Pipeline view: a tree of pass runs, whose rows are fetched on demand.

import * as vscode from "vscode";
import { escapeMarkup } from "../base/display";
import { logFailure } from "../base/log";
import { throttled } from "../base/scheduling";
import type { LocatedStep, OpenPipeline, Target, TreeNode } from "../protocol";
import type { Server } from "../server/server";
import { sameTarget } from "../state/pipelines";
import { describeFilter, type ViewState } from "../state/viewState";
import { nodeItem, pipelineItem } from "./treeItems";

/** A row shows a node of a pipeline, or the pipeline itself if `node` is unset. */
export interface TreeRow {
  pipeline: OpenPipeline;
  /** A small pipeline run is shown fully expanded. */
  isSmall: boolean;
  node?: TreeNode;
  parent?: TreeRow;
  expanded: boolean;
}

/** A pipeline run is small if it has at most this many pass runs. */
const MAX_SMALL_RUNS = 60;

export class PipelineTree implements vscode.TreeDataProvider<TreeRow> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view = vscode.window.createTreeView("passlens.pipeline", {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  /** Reveals are throttled so that an earlier one cannot win. They fail for a filtered-out run. */
  private readonly revealStep = throttled(() => this.selectStep());
  /** These are the ids of the pipelines whose last run was small. */
  private small = new Set<string>();
  readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly viewState: ViewState,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.view,
      viewState.onDidChangeRuns(() => {
        const small = viewState.pipelines.filter((it) => this.isSmall(it));
        this.small = new Set(small.map((it) => idOf(it.target)));
        this.showFilter().catch(logFailure);
        this.changed.fire();
        this.revealStep();
      }),
      viewState.onDidMove((what) => what === "step" && this.revealStep()),
      this.view.onDidChangeVisibility(() => this.revealStep()),
    );
  }

  /** Makes a row the selected step. Clicks, Enter and context menus all come here. */
  async select({ pipeline: { target }, node }: TreeRow): Promise<void> {
    const step = node && (await this.server.request("passlens/locate", { target, id: node.id }));
    this.viewState.select(target, step ?? undefined);
  }

  async getChildren(parent?: TreeRow): Promise<TreeRow[]> {
    if (!parent) {
      return this.viewState.pipelines.map((pipeline) => this.root(pipeline));
    }
    const { pipeline, isSmall } = parent;
    const { filter } = this.viewState;
    const id = parent.node?.id ?? null;
    // The passes that the user looks for by name must not be hidden in collapsed rows.
    const params = { target: pipeline.target, id, filter, unfold: filter.name !== undefined };
    const nodes =
      parent.node?.children ??
      // The document may close, or the server restart, while VS Code still asks about it.
      (await this.server.request("passlens/tree", params).catch((error: unknown) => {
        logFailure(error);
        return [];
      }));
    if (!parent.node && sameTarget(pipeline.target, this.viewState.pipeline?.target)) {
      this.showFilter(nodes.length === 0 && pipeline.runs > 0).catch(logFailure);
    }
    const firstFault = nodes.find((node) => node.faultInside);
    return nodes.map((node) => {
      const expanded = isSmall || nodes.length === 1 || node === firstFault || "children" in node;
      return { pipeline, isSmall, node, parent, expanded };
    });
  }

  getParent(row: TreeRow): TreeRow | undefined {
    return row.parent;
  }

  getTreeItem(row: TreeRow): vscode.TreeItem {
    const { pipeline, isSmall, node, expanded } = row;
    const item = node ? nodeItem(node) : pipelineItem(pipeline);
    // VS Code keeps a row collapsed if it first saw its id so: before the run ended, without
    // children, or under another filter. The id therefore includes all three.
    const { name } = this.viewState.filter;
    item.id = [idOf(pipeline.target, node), isSmall, node?.hasChildren, name].join(" ");
    item.command = { command: "passlens.openRun", title: "Show Diff", arguments: [row] };
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    item.collapsibleState = node?.hasChildren === false ? None : expanded ? Expanded : Collapsed;
    return item;
  }

  /** A run that has not ended may still grow, so it is small only if it was before the edit. */
  private isSmall({ target, state, runs }: OpenPipeline): boolean {
    const hasEnded = state === "done" || state === "failed";
    return runs <= MAX_SMALL_RUNS && (hasEnded || this.small.has(idOf(target)));
  }

  private root(pipeline: OpenPipeline): TreeRow {
    const expanded =
      this.viewState.pipelines.length <= 3 || this.viewState.filter.name !== undefined;
    return { pipeline, isSmall: this.isSmall(pipeline), expanded };
  }

  private async selectStep(): Promise<void> {
    const { pipeline, step } = this.viewState;
    const shown = this.view.selection[0];
    if (!this.view.visible || !pipeline || !step) {
      return;
    }
    if (!shown || idOf(shown.pipeline.target, shown.node) !== idOf(pipeline.target, step.node)) {
      await this.view.reveal(this.rowOf(pipeline, step));
    }
  }

  private rowOf(pipeline: OpenPipeline, { ancestors, node }: LocatedStep): TreeRow {
    return [...ancestors, node].reduce<TreeRow>(
      (parent, it) => ({ ...parent, node: it, parent, expanded: false }),
      this.root(pipeline),
    );
  }

  private async showFilter(hidesAll = false): Promise<void> {
    const shown = this.viewState.filter;
    const name = shown.function && (await this.server.demangle(shown.function));
    if (shown !== this.viewState.filter) {
      return;
    }
    const filter = escapeMarkup(describeFilter({ ...shown, function: name }));
    const text = hidesAll ? `No pass run matches the filter: ${filter}.` : `Filter: ${filter}`;
    this.view.message = filter && this.viewState.pipeline ? text : undefined;
  }
}

function idOf({ uri, pipeline, input }: Target, node?: TreeNode): string {
  return `${uri} ${pipeline} ${input} ${node?.id ?? ""}`;
}
