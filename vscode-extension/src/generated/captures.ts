// Captures the IR of a C, C++ or Rust file when the user asks, and again whenever that is saved.

import * as vscode from "vscode";
import { errorMessage, escapeMarkup, fileName } from "../base/display";
import { findDocument } from "../base/documents";
import { newColumn, openInTab, tabOf, toRange, visibleEditor } from "../base/editors";
import { log } from "../base/log";
import { LatestRequest } from "../base/scheduling";
import { shorten } from "../format";
import type { Server } from "../server/server";
import type { ViewState } from "../state/viewState";
import { generatedUri, type GeneratedFiles } from "./generatedFiles";

export class Captures {
  /** The user has asked for these source files in this window. */
  private readonly asked = new Map<string, LatestRequest>();
  private lastWarning?: string;
  readonly subscriptions = vscode.workspace.onDidSaveTextDocument(({ uri }) => {
    if (this.asked.has(uri.toString()) && tabOf(generatedUri(uri, "capture"))) {
      void this.capture(uri);
    }
  });

  constructor(
    private readonly server: Server,
    private readonly files: GeneratedFiles,
    private readonly viewState: ViewState,
  ) {}

  /** Opens the IR beside the source, at the code under the cursor. */
  async open(editor: vscode.TextEditor | undefined): Promise<void> {
    if (editor?.document.uri.scheme !== "file") {
      throw new Error("Open a saved C, C++ or Rust file first.");
    }
    const { document, selection } = editor;
    this.asked.get(document.uri.toString())?.cancel();
    this.asked.delete(document.uri.toString());
    if (document.isDirty && !(await document.save())) {
      return;
    }
    this.asked.set(document.uri.toString(), new LatestRequest());
    if (!(await this.capture(document.uri))) {
      return;
    }
    const uri = generatedUri(document.uri, "capture");
    await openInTab(uri, tabOf(uri)?.group.viewColumn ?? newColumn());
    const place = await this.server.request("passlens/irLocation", {
      uri: uri.toString(),
      source: document.uri.toString(),
      line: selection.active.line,
    });
    const shown = visibleEditor(uri.toString());
    if (place && shown) {
      const { start } = toRange(place.range);
      shown.selection = new vscode.Selection(start, start);
      shown.revealRange(shown.selection, vscode.TextEditorRevealType.InCenter);
    }
    const filter = { changedOnly: true, function: place?.function ?? undefined };
    this.viewState.setFilter(filter, uri.toString());
    await vscode.commands.executeCommand("passlens.showPipeline");
  }

  /** Returns whether there is new IR. After a compiler's error, the old IR stays. */
  private async capture(source: vscode.Uri): Promise<boolean> {
    const name = fileName(source.toString());
    const options = {
      location: vscode.ProgressLocation.Window,
      title: escapeMarkup(`Compiling ${name}`),
    };
    try {
      const captured = await vscode.window.withProgress(options, async () =>
        this.asked
          .get(source.toString())
          ?.run((token) =>
            this.server.request("passlens/capture", { uri: source.toString() }, token),
          ),
      );
      if (!captured) {
        return false;
      }
      await this.replace(generatedUri(source, "capture"), captured.text);
      log.info(`${name}: ${captured.verdict}`);
      const warning = captured.isFaithful ? undefined : captured.verdict;
      if (warning !== undefined && warning !== this.lastWarning) {
        void vscode.window.showWarningMessage(escapeMarkup(warning));
      }
      this.lastWarning = warning;
      vscode.window.setStatusBarMessage(escapeMarkup(captured.verdict), 10_000);
      return true;
    } catch (error) {
      void showFailure(name, errorMessage(error));
      return false;
    }
  }

  /** Waits until an open document has the new text, so that positions in it are valid. */
  private async replace(uri: vscode.Uri, text: string): Promise<void> {
    this.files.set(uri, text);
    const document = findDocument(uri.toString());
    const wanted = Buffer.from(await this.files.readFile(uri)).toString();
    if (!document || document.getText() === wanted) {
      return;
    }
    await new Promise<void>((resolve) => {
      const end = (it: vscode.TextDocument) => {
        if (it === document) {
          listeners.dispose();
          resolve();
        }
      };
      const listeners = vscode.Disposable.from(
        vscode.workspace.onDidChangeTextDocument((event) => end(event.document)),
        vscode.workspace.onDidCloseTextDocument(end),
      );
    });
  }
}

async function showFailure(name: string, printed: string): Promise<void> {
  log.error(printed);
  const lines = printed.trim().split("\n");
  const cause = lines.find((it) => it.includes("error")) ?? lines[0] ?? "";
  const message = escapeMarkup(`Could not capture ${name}: ${shorten(cause, 300)}`);
  if (await vscode.window.showErrorMessage(message, "Show Log")) {
    log.show();
  }
}
