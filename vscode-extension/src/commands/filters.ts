// Implements the commands that filter the pass runs in the Pipeline view and for stepping.

import * as vscode from "vscode";
import type { Filter } from "../protocol";
import type { ViewState } from "../state/viewState";

export function filterCommands(viewState: ViewState) {
  return {
    showChangedOnly: () => viewState.setFilter({ ...viewState.filter, changedOnly: true }),
    showUnchanged: () => viewState.setFilter({ ...viewState.filter, changedOnly: false }),
    setFilter: (filter: Filter) => viewState.setFilter(filter),
    clearFilters: () => viewState.setFilter({}),
    filterByFunction: async () => {
      const name = await viewState.pickFunction("Filter by Function");
      if (name !== undefined) {
        viewState.setFilter({ ...viewState.filter, function: name });
      }
    },
    filterByName: async () => {
      const name = await vscode.window.showInputBox({
        title: "Filter by Pass Name",
        prompt: "Type part of a pass name, or nothing to show all passes.",
        value: viewState.filter.name,
      });
      if (name !== undefined) {
        viewState.setFilter({ ...viewState.filter, name: name.trim() || undefined });
      }
    },
  };
}
