// The commands that narrow the pipeline view and the stepping keys.

import * as vscode from "vscode";
import type { Focus } from "./focus";
import type { Filter } from "./protocol";

/** It is empty for a filter that lets everything through. */
export function describeFilter({ function: name, name: pass, changedOnly }: Filter): string {
  const parts = [pass && `“${pass}”`, name && `in ${name}`, changedOnly && "changed only"];
  return parts.filter(Boolean).join(", ");
}

export function filterCommands(focus: Focus) {
  return {
    showChangedOnly: () => focus.setFilter({ ...focus.filter, changedOnly: true }),
    showUnchanged: () => focus.setFilter({ ...focus.filter, changedOnly: false }),
    clearFilters: () => focus.setFilter({}),
    filterByFunction: async () => {
      const name = await focus.pickFunction("Show the Runs on One Function");
      if (name !== undefined) {
        focus.setFilter({ ...focus.filter, function: name });
      }
    },
    filterByName: async () => {
      const name = await vscode.window.showInputBox({
        title: "Show the Runs of Some Passes",
        prompt: "Part of a pass's name. Leave it empty for all passes.",
        value: focus.filter.name,
      });
      if (name !== undefined) {
        focus.setFilter({ ...focus.filter, name: name.trim() || undefined });
      }
    },
  };
}
