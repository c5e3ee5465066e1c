// Leads from a line of source code to its IR and back, by the debug locations of the IR.

import * as vscode from "vscode";
import { GENERATED_SCHEME, isSource } from "../base/documents";
import { fromPosition, reveal, visibleEditor } from "../base/editors";
import { logFailure } from "../base/log";
import { LatestRequest } from "../base/scheduling";
import type { Range } from "../protocol";
import type { Server } from "../server/server";
import type { ViewState } from "../state/viewState";

/** passlens can capture the IR of these files. */
export const CODE = ["c", "cpp", "objective-c", "objective-cpp", "rust"].map((language) => ({
  scheme: "file",
  language,
}));

interface Counterpart {
  uri: vscode.Uri;
  range: Range;
}

export class SourceLines {
  private readonly request = new LatestRequest();
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
  });
  readonly subscriptions = vscode.Disposable.from(
    this.highlight,
    vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      if (kind !== undefined && textEditor === vscode.window.activeTextEditor) {
        this.follow(textEditor).catch(logFailure);
      }
    }),
  );

  constructor(
    private readonly server: Server,
    private readonly viewState: ViewState,
  ) {}

  async goToCounterpart(editor: vscode.TextEditor | undefined): Promise<void> {
    const found = editor && (await this.counterpart(editor));
    if (!found) {
      throw new Error(
        editor && isSource(editor.document)
          ? "This line has no debug location."
          : "No open IR comes from this line. Run “Open Pass Pipeline” first.",
      );
    }
    await reveal(found.uri, { start: found.range.start, end: found.range.start }, true);
  }

  /** While a capture is beside its source, each shows the line that the other's cursor is on. */
  private async follow(editor: vscode.TextEditor): Promise<void> {
    const editors = vscode.window.visibleTextEditors;
    if (!editors.some((it) => it.document.uri.scheme === GENERATED_SCHEME)) {
      return;
    }
    const found = await this.request.run(() => this.counterpart(editor));
    const other = visibleEditor(found?.uri.toString());
    const line = found?.range.start.line ?? 0;
    const range = new vscode.Range(line, 0, line, 0);
    editors.forEach((it) => it.setDecorations(this.highlight, it === other ? [range] : []));
    other?.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  private async counterpart({
    document,
    selection,
  }: vscode.TextEditor): Promise<Counterpart | undefined> {
    const uri = document.uri.toString();
    if (isSource(document)) {
      const params = { uri, position: fromPosition(selection.active) };
      const places = await this.server.request("passlens/sourceLocations", params);
      const all = places.map(({ uri, position }) => ({
        uri: vscode.Uri.parse(uri),
        range: { start: position, end: position },
      }));
      // Of a line and the calls that it was inlined at, the one in view is meant.
      return all.find((it) => visibleEditor(it.uri.toString())) ?? all[0];
    }
    const ir = this.viewState.pipeline?.inputUri;
    if (ir === undefined || vscode.languages.match(CODE, document) === 0) {
      return undefined;
    }
    const params = { uri: ir, source: uri, line: selection.active.line };
    const place = await this.server.request("passlens/irLocation", params);
    return place ? { uri: vscode.Uri.parse(ir), range: place.range } : undefined;
  }
}
