// Makes VS Code request code lenses again when it has dropped its own request.
//
// When a file is shown, or the server says that its lenses changed, VS Code waits a moment before it
// asks. If the editor loses focus in that moment, VS Code does not ask until the focus returns.

import * as vscode from "vscode";

/** The pauses grow because each reminder restarts VS Code's wait, which can be long. */
const PAUSES = [1000, 2000, 4000, 8000];

export class LensReminder {
  /** VS Code has yet to request the lenses of these documents. */
  private readonly pending = new WeakSet<vscode.TextDocument>();
  private visible = vscode.window.visibleTextEditors;
  private timer?: NodeJS.Timeout;
  readonly subscriptions = vscode.Disposable.from(
    { dispose: () => clearTimeout(this.timer) },
    vscode.window.onDidChangeVisibleTextEditors((editors) => {
      this.expect(editors.filter((it) => !this.visible.includes(it)));
      this.visible = editors;
    }),
    // New lenses come with new diagnostics.
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      const changed = new Set(uris.map(String));
      this.expect(this.visible.filter((it) => changed.has(String(it.document.uri))));
    }),
  );

  /** `changeEvent` returns the event that makes VS Code request a document's lenses again. */
  constructor(
    private readonly changeEvent: (
      document: vscode.TextDocument,
    ) => vscode.EventEmitter<void> | undefined,
  ) {}

  requested(document: vscode.TextDocument): void {
    this.pending.delete(document);
  }

  private expect(editors: vscode.TextEditor[]): void {
    // A side of a diff has no column, and no lenses.
    for (const { document } of editors.filter((it) => it.viewColumn !== undefined)) {
      if (this.changeEvent(document)) {
        this.pending.add(document);
        this.remindAfter(PAUSES);
      }
    }
  }

  /** The reminders stop after the last pause, since the user may have turned lenses off. */
  private remindAfter([pause, ...later]: number[]): void {
    clearTimeout(this.timer);
    if (pause !== undefined) {
      this.timer = setTimeout(() => {
        const waiting = this.visible.find((it) => this.pending.has(it.document));
        if (waiting) {
          this.changeEvent(waiting.document)?.fire();
          this.remindAfter(later);
        }
      }, pause);
    }
  }
}
