// Shows a quick pick over a list of items, which may also accept typed text.

import * as vscode from "vscode";
import { escapeMarkup } from "./display";

export interface PickItem {
  label: string;
  description?: string;
  /** If the label is a file name, typing `gvn` still means the pass, and not `gvn.ll`. */
  isFile?: boolean;
}

interface PickRow<T> extends vscode.QuickPickItem {
  /** The row that repeats the typed text has no item. */
  item?: T;
}

interface PickOptions {
  title: string;
  items: PickItem[];
  freeText?: boolean;
}

export async function pick({ title, items, freeText }: PickOptions): Promise<string | undefined> {
  const choice = await pickItem(title, items, freeText);
  return typeof choice === "string" ? choice : choice?.label;
}

/** Returns the chosen item, or the typed text if `freeText` allows it. */
export function pickItem<T extends PickItem>(
  title: string,
  items: T[],
  freeText = false,
): Promise<T | string | undefined> {
  const listed = items.map((item) => {
    return {
      item,
      label: escapeMarkup(item.label),
      description: escapeMarkup(item.description ?? ""),
    };
  });
  const input = vscode.window.createQuickPick<PickRow<T>>();
  input.title = escapeMarkup(title);
  input.placeholder = freeText ? "Choose one, or type your own" : "Type to filter";
  input.items = listed;
  if (freeText) {
    input.onDidChangeValue(() => {
      const typed = input.value.trim();
      const typedRow = { label: escapeMarkup(typed), description: "as typed", alwaysShow: true };
      // No pass has a dot in its name, so such a text can only mean a file.
      const meansFile = typed.includes(".");
      const candidates = listed.filter(({ item }) => Boolean(item.isFile) === meansFile);
      const completion =
        candidates.find(({ item }) => item.label.startsWith(typed)) ??
        candidates.find(({ item }) => item.label.includes(typed));
      const isListed = items.some((it) => it.label === typed) || (meansFile && completion);
      input.items = typed && !isListed ? [typedRow, ...listed] : listed;
      if (typed && !isListed) {
        input.activeItems = [completion ?? typedRow];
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
