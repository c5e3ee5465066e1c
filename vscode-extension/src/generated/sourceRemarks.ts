// Shows the optimisation remarks of the selected pipeline on the lines of its source code.

import * as vscode from "vscode";
import { throttled } from "../base/scheduling";
import { shorten } from "../format";
import type { SourceRemark } from "../protocol";
import type { Server } from "../server/server";
import type { ViewState } from "../state/viewState";
import { CODE } from "./sourceLines";

const MAX_LABEL_LENGTH = 140;
const MAX_LISTED = 12;

/** These are decorations, since VS Code cuts an inlay hint off before it gets to the reason. */
export class SourceRemarks {
  private readonly decoration = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor("editorInlayHint.foreground"), margin: "0 0 0 2ch" },
  });
  private readonly refresh = throttled(() => this.draw());
  private remarks?: Promise<SourceRemark[]>;
  readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly viewState: ViewState,
  ) {
    const forget = () => {
      this.remarks = undefined;
      this.refresh();
    };
    this.subscriptions = vscode.Disposable.from(
      this.decoration,
      viewState.onDidChangeRuns(forget),
      viewState.onDidMove((what) => what === "pipeline" && forget()),
      vscode.window.onDidChangeVisibleTextEditors(this.refresh),
      vscode.workspace.onDidChangeConfiguration(this.refresh),
    );
  }

  private async draw(): Promise<void> {
    for (const editor of vscode.window.visibleTextEditors) {
      // The lines of an edited file no longer match the IR. VS Code moves the old remarks along.
      if (vscode.languages.match(CODE, editor.document) > 0 && !editor.document.isDirty) {
        editor.setDecorations(this.decoration, await this.labels(editor.document));
      }
    }
  }

  private async labels(document: vscode.TextDocument): Promise<vscode.DecorationOptions[]> {
    const { pipeline } = this.viewState;
    const isOn = vscode.workspace.getConfiguration("passlens").get("inlayHints.remarks") !== false;
    if (!isOn || pipeline?.tool !== "opt" || pipeline.state === "running") {
      return [];
    }
    this.remarks ??= this.server.request("passlens/remarks", { target: pipeline.target });
    const byLine = new Map<number, SourceRemark[]>();
    for (const remark of await this.remarks) {
      // Only a loop's verdict is worth showing on the call that the loop was inlined at.
      const places = remark.isOnLoop ? remark.source : remark.source.slice(0, 1);
      const own = places.filter((it) => vscode.Uri.parse(it.uri).path === document.uri.path);
      for (const line of new Set(own.map((it) => it.position.line))) {
        byLine.set(line, [...(byLine.get(line) ?? []), remark]);
      }
    }
    const lines = [...byLine].filter(([line]) => line < document.lineCount);
    return lines.map(([line, remarks]) => label(document.lineAt(line).range.end, remarks));
  }
}

function label(position: vscode.Position, remarks: SourceRemark[]): vscode.DecorationOptions {
  const rank = ({ isOnLoop, kind }: SourceRemark) =>
    (isOnLoop ? 0 : 2) + (kind === "missed" ? 0 : 1);
  const sorted = remarks.slice().sort((a, b) => rank(a) - rank(b));
  const [first = "", ...rest] = new Set(sorted.map((it) => `${it.pass}: ${it.message}`));
  const more = rest.length > 0 ? ` (+${rest.length})` : "";
  return {
    range: new vscode.Range(position, position),
    renderOptions: { after: { contentText: shorten(first, MAX_LABEL_LENGTH) + more } },
    hoverMessage: new vscode.MarkdownString().appendText(
      [first, ...rest].slice(0, MAX_LISTED).join("\n"),
    ),
  };
}
