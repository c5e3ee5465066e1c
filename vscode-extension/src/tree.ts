// The pipeline view: a lazy tree of the real run.

import * as vscode from "vscode";
import { describeFilter } from "./filters";
import { sameTarget, type Focus } from "./focus";
import { throttled } from "./latest";
import type { Pipeline, Step, Target, TreeNode } from "./protocol";
import type { Server } from "./server";
import { nodeItem, pipelineItem } from "./treeItems";
import { inert, reason } from "./wording";

/** A pipeline's root, or a node in it. */
export interface Element {
  pipeline: Pipeline;
  /** Whether the whole run is shown unfolded. */
  isSmall: boolean;
  node?: TreeNode;
  parent?: Element;
  expanded: boolean;
}

/** A run of at most this many passes is shown unfolded. */
const SMALL_RUN = 60;

export class PipelineTree implements vscode.TreeDataProvider<Element>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view = vscode.window.createTreeView("passlens.pipeline", {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  /** One at a time, or an earlier step may win. It fails for a run that the filter hides. */
  private readonly revealStep = throttled(
    () => this.selectStep(),
    (error) => this.server.log.debug(reason(error)),
  );
  /** The ids of the pipelines whose runs were small when they last changed. */
  private small = new Set<string>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      this.view,
      focus.onDidChangeRuns(() => {
        const small = focus.pipelines.filter((it) => this.isSmall(it));
        this.small = new Set(small.map((it) => idOf(it.target)));
        this.showFilter();
        this.changed.fire();
        this.revealStep();
      }),
      focus.onDidMove((what) => what === "step" && this.revealStep()),
      this.view.onDidChangeVisibility(() => this.revealStep()),
    );
  }

  /** Makes an element the selected step. Clicks, Enter and context menus all come here. */
  async select({ pipeline: { target }, node }: Element): Promise<void> {
    const step = node && (await this.server.request("passlens/locate", { target, id: node.id }));
    this.focus.select(target, step ?? undefined);
  }

  async getChildren(parent?: Element): Promise<Element[]> {
    if (!parent) {
      return this.focus.pipelines.map((pipeline) => this.root(pipeline));
    }
    const { pipeline, isSmall } = parent;
    const { filter } = this.focus;
    const id = parent.node?.id ?? null;
    // The passes that the user looks for by name must not hide in folded rows.
    const params = { target: pipeline.target, id, filter, unfold: filter.name !== undefined };
    const nodes =
      parent.node?.children ??
      // The document may close, or the server restart, while VS Code still asks about it.
      (await this.server.request("passlens/tree", params).catch((error: unknown) => {
        this.server.log.debug(reason(error));
        return [];
      }));
    if (!parent.node && sameTarget(pipeline.target, this.focus.pipeline?.target)) {
      this.showFilter(nodes.length === 0 && pipeline.runs > 0);
    }
    const firstFault = nodes.find((node) => node.faultInside);
    return nodes.map((node) => {
      const expanded = isSmall || nodes.length === 1 || node === firstFault || "children" in node;
      return { pipeline, isSmall, node, parent, expanded };
    });
  }

  getParent(element: Element): Element | undefined {
    return element.parent;
  }

  getTreeItem(element: Element): vscode.TreeItem {
    const { pipeline, isSmall, node, expanded } = element;
    const item = node ? nodeItem(node) : pipelineItem(pipeline);
    // VS Code keeps a row folded if it first saw it so: before the run ended, or with no children,
    // or under another filter.
    const { name } = this.focus.filter;
    item.id = [idOf(pipeline.target, node), isSmall, node?.hasChildren, name].join(" ");
    item.command = { command: "passlens.openRun", title: "Show Diff", arguments: [element] };
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    item.collapsibleState = node?.hasChildren === false ? None : expanded ? Expanded : Collapsed;
    return item;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** A run that has not ended may still grow, so it is small only if it was before the edit. */
  private isSmall({ target, state, runs }: Pipeline): boolean {
    const hasEnded = state === "done" || state === "failed";
    return runs <= SMALL_RUN && (hasEnded || this.small.has(idOf(target)));
  }

  private root(pipeline: Pipeline): Element {
    const expanded = this.focus.pipelines.length <= 3 || this.focus.filter.name !== undefined;
    return { pipeline, isSmall: this.isSmall(pipeline), expanded };
  }

  private async selectStep(): Promise<void> {
    const { pipeline, step } = this.focus;
    const shown = this.view.selection[0];
    if (!this.view.visible || !pipeline || !step) {
      return;
    }
    if (!shown || idOf(shown.pipeline.target, shown.node) !== idOf(pipeline.target, step.node)) {
      await this.view.reveal(this.elementOf(pipeline, step));
    }
  }

  private elementOf(pipeline: Pipeline, { ancestors, node }: Step): Element {
    return [...ancestors, node].reduce<Element>(
      (parent, it) => ({ ...parent, node: it, parent, expanded: false }),
      this.root(pipeline),
    );
  }

  private showFilter(hidesAll = false): void {
    const filter = inert(describeFilter(this.focus.filter));
    const text = hidesAll ? `No run matches the filter: ${filter}.` : `Filter: ${filter}`;
    this.view.message = filter && this.focus.pipeline ? text : undefined;
  }
}

function idOf({ uri, pipeline, input }: Target, node?: TreeNode): string {
  return `${uri} ${pipeline} ${input} ${node?.id ?? ""}`;
}
