// Implements the Time view, which ranks the passes, analyses and functions of the selected pipeline.

import * as vscode from "vscode";
import { logFailure } from "../base/log";
import { count, duration, shorten, signed } from "../format";
import type { Cost, Costs, Filter } from "../protocol";
import type { Server } from "../server/server";
import type { ViewState } from "../state/viewState";

interface CostRow extends Partial<vscode.TreeItem> {
  children?: CostRow[];
}

export class CostTree implements vscode.TreeDataProvider<CostRow> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly viewState: ViewState,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerTreeDataProvider("passlens.costs", this),
      viewState.onDidChangeRuns(() => this.changed.fire()),
      viewState.onDidMove((what) => what === "pipeline" && this.changed.fire()),
    );
  }

  async getChildren(parent?: CostRow): Promise<CostRow[]> {
    const { pipeline, filter } = this.viewState;
    if (parent || !pipeline) {
      return parent?.children ?? [];
    }
    // A click on a pass filters by its name, which must not empty the ranking.
    const params = { target: pipeline.target, filter: { function: filter.function } };
    const costs = await this.server.request("passlens/costs", params).catch(logFailure);
    return costs ? sections(costs, filter) : [];
  }

  getTreeItem(row: CostRow): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(""), row);
  }
}

function sections(costs: Costs, filter: Filter): CostRow[] {
  const row = (cost: Cost, noun: string, shows?: Filter): CostRow => {
    const share = `${((100 * cost.nanos) / Math.max(costs.nanos, 1)).toFixed(1)}%`;
    const cause = cost.cause !== null && `after ${cost.cause}`;
    const growth = cost.growth !== 0 && `${signed(cost.growth)} instructions`;
    const facts = [cause, duration(cost.nanos), share, count(cost.count, noun), growth];
    const description = facts.filter(Boolean).join(" · ");
    const command = shows && { command: "passlens.setFilter", title: "Filter", arguments: [shows] };
    return {
      label: shorten(cost.label, 80),
      description,
      tooltip: `${cost.label}\n${description}`,
      command,
    };
  };
  const byPass = (name: string | null) => ({ function: filter.function, name: name ?? undefined });
  const byFunction = (name: string) => ({ ...filter, function: name || undefined });
  const sizes = costs.sizes.map(({ label, instructions }) => ({
    label: instructions.toLocaleString("en"),
    description: label,
  }));
  const all: [string, CostRow[]][] = [
    ["Passes", costs.passes.map((it) => row(it, "run", byPass(it.name)))],
    ["Analyses", costs.analyses.map((it) => row(it, "time"))],
    ["Functions", costs.functions.map((it) => row(it, "run", byFunction(it.name)))],
    ["Needless recomputation", costs.recomputed.map((it) => row(it, "time", byPass(it.cause)))],
    ["Instructions in the module", sizes],
  ];
  const { Collapsed } = vscode.TreeItemCollapsibleState;
  return all
    .filter(([, children]) => children.length > 0)
    .map(([label, children]) => ({ id: label, label, children, collapsibleState: Collapsed }));
}
