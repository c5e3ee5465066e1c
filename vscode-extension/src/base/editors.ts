// Finds tabs and editors, and opens things where they do not hide the source, a diff or the graph.

import * as vscode from "vscode";
import type { Position, Range } from "../protocol";
import { SCHEME } from "./documents";

/** This holds each selection that `reveal` has set, until VS Code reports it. */
const revealed = new WeakMap<vscode.TextEditor, vscode.Selection[]>();

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function fromPosition({ line, character }: vscode.Position): Position {
  return { line, character };
}

/** Chooses the group that already has diffs, or else an empty one, or else a new one. */
export function columnForDiffs(): vscode.ViewColumn {
  const groups = vscode.window.tabGroups.all;
  const group =
    groups.find(({ tabs }) => tabs.some((tab) => uriOf(tab)?.scheme === SCHEME)) ??
    groups.find(({ tabs }) => tabs.length === 0);
  return group?.viewColumn ?? newColumn();
}

/** Returns a column to the right of all editor groups. */
export function newColumn(): vscode.ViewColumn {
  const { Two, Three, Four, Five, Beside } = vscode.ViewColumn;
  return [Two, Three, Four, Five][vscode.window.tabGroups.all.length - 1] ?? Beside;
}

/** Finds the tab of a document, or of the diff whose right side it is. */
export function tabOf(uri: vscode.Uri): vscode.Tab | undefined {
  const matching = allTabs().filter((tab) => uriOf(tab)?.toString() === uri.toString());
  return matching.find((tab) => tab.isActive) ?? matching[0];
}

/**
 * Opens a document that closes with its tab. After `showTextDocument`, VS Code would keep it open
 * for minutes, and with it the server's work on it and its diagnostics.
 */
export async function openInTab(uri: vscode.Uri, viewColumn?: vscode.ViewColumn): Promise<void> {
  await vscode.commands.executeCommand("vscode.open", uri, { viewColumn, preview: false });
}

/** Selects a range in the editor that shows the document, opening one if there is none. */
export async function reveal(uri: vscode.Uri, range: Range, takeFocus: boolean): Promise<void> {
  let editor = visibleEditor(uri.toString());
  // A side of a diff has no column, and showing it would open a second tab.
  if (!editor || (takeFocus && editor.viewColumn !== undefined)) {
    const viewColumn = editor?.viewColumn ?? tabOf(uri)?.group.viewColumn ?? vscode.ViewColumn.One;
    editor = await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: !takeFocus });
  }
  const selection = toRange(range);
  const reversed = new vscode.Selection(selection.end, selection.start);
  if (!reversed.isEqual(editor.selection)) {
    revealed.set(editor, [...(revealed.get(editor) ?? []), reversed]);
    editor.selection = reversed;
  }
  editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

/** Tells whether `reveal` caused this event. It is true only once for each such event. */
export function wasRevealed(event: vscode.TextEditorSelectionChangeEvent): boolean {
  const pending = revealed.get(event.textEditor) ?? [];
  const index = pending.findIndex((it) => event.selections[0]?.isEqual(it));
  revealed.set(event.textEditor, index < 0 ? [] : pending.slice(index + 1));
  return index >= 0;
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function visibleEditor(uri: string | undefined): vscode.TextEditor | undefined {
  return vscode.window.visibleTextEditors.find((it) => it.document.uri.toString() === uri);
}

export function uriOf({ input }: vscode.Tab): vscode.Uri | undefined {
  if (input instanceof vscode.TabInputTextDiff) {
    return input.modified;
  }
  return input instanceof vscode.TabInputText ? input.uri : undefined;
}
