// A quick pick over names from the server, which may also take what the user types.

import * as vscode from "vscode";
import type { Pick } from "./protocol";
import { inert } from "./wording";

export interface Item {
  label: string;
  description?: string | null;
  /** Whether the label names a file. Typing `gvn` then means the pass, and not `gvn.ll`. */
  isPlace?: boolean;
}

interface Row<T> extends vscode.QuickPickItem {
  /** The row of the typed text has none. */
  item?: T;
}

export async function pick({ title, items, freeText }: Pick): Promise<string | undefined> {
  const choice = await pickItem(title, items, freeText);
  return typeof choice === "string" ? choice : choice?.label;
}

/** Gives the chosen item, or with `freeText` perhaps the typed text. */
export function pickItem<T extends Item>(
  title: string,
  items: T[],
  freeText = false,
): Promise<T | string | undefined> {
  const listed = items.map((item) => {
    return { item, label: inert(item.label), description: inert(item.description ?? "") };
  });
  const input = vscode.window.createQuickPick<Row<T>>();
  input.title = inert(title);
  input.placeholder = freeText ? "Choose one, or type your own" : "Type to filter";
  input.items = listed;
  if (freeText) {
    input.onDidChangeValue(() => {
      const typed = input.value.trim();
      const own = { label: inert(typed), description: "as typed", alwaysShow: true };
      // No pass has a dot in its name, so such a text can only mean a file.
      const isFile = typed.includes(".");
      const meant = listed.filter(({ item }) => Boolean(item.isPlace) === isFile);
      const completion =
        meant.find(({ item }) => item.label.startsWith(typed)) ??
        meant.find(({ item }) => item.label.includes(typed));
      const isListed = items.some((it) => it.label === typed) || (isFile && completion);
      input.items = typed && !isListed ? [own, ...listed] : listed;
      if (typed && !isListed) {
        input.activeItems = [completion ?? own];
      }
    });
  }
  return new Promise((resolve) => {
    input.onDidAccept(() => {
      // The row of the typed text may lag behind the last keys.
      const typed = freeText ? input.value.trim() : "";
      resolve(input.selectedItems[0]?.item ?? (typed || undefined));
      input.hide();
    });
    input.onDidHide(() => {
      resolve(undefined);
      input.dispose();
    });
    input.show();
  });
}
