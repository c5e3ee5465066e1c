// Reports when the user, rather than VS Code or passlens, moves the cursor in IR or a pipeline.

import * as vscode from "vscode";
import { isSource, SCHEME } from "../base/documents";
import { fromPosition, tabOf, wasRevealed } from "../base/editors";
import type { Position } from "../protocol";

interface DocumentPosition extends Position {
  uri: string;
}

export class CursorTracker {
  private readonly moved = new vscode.EventEmitter<vscode.TextEditor>();
  readonly onDidMove = this.moved.event;
  /** This holds the position from before a window reload, until the user moves the cursor. */
  private restored?: DocumentPosition;
  readonly subscriptions = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      // Stepping activates a new diff, which does not count as a move by the user.
      if (editor && editor.document.uri.scheme !== SCHEME) {
        this.notify(editor);
      }
    }),
    // VS Code reopens a document when its language changes.
    vscode.workspace.onDidOpenTextDocument((document) => {
      const editor = vscode.window.activeTextEditor;
      if (editor?.document === document && isSource(document)) {
        this.notify(editor);
      }
    }),
    vscode.window.onDidChangeTextEditorSelection((event) => {
      if (!wasRevealed(event) && !isPlacedByDiff(event)) {
        const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
        if (event.kind === Keyboard || event.kind === Mouse) {
          this.restored = undefined;
        }
        if (event.textEditor === vscode.window.activeTextEditor) {
          this.notify(event.textEditor);
        }
      }
    }),
  );

  constructor(private readonly storage: vscode.Memento) {
    const position = storage.get<DocumentPosition>("cursor");
    this.restored = position && tabOf(vscode.Uri.parse(position.uri)) ? position : undefined;
  }

  /** After a reload, VS Code puts the cursor at the start of the text, and then where it was. */
  private isRestoring({ uri, line, character }: DocumentPosition): boolean {
    const old = this.restored;
    const isThere = line === old?.line && character === old.character;
    return uri === old?.uri && (isThere || line + character === 0);
  }

  private notify(editor: vscode.TextEditor): void {
    const { document, selection } = editor;
    const position = { uri: document.uri.toString(), ...fromPosition(selection.active) };
    if ((isSource(document) || document.uri.scheme === SCHEME) && !this.isRestoring(position)) {
      this.restored = undefined;
      void this.storage.update("cursor", position);
      this.moved.fire(editor);
    }
  }
}

/** A diff sets its cursor as it opens. Find's events have no kind either, but they select text. */
function isPlacedByDiff({ textEditor, kind }: vscode.TextEditorSelectionChangeEvent): boolean {
  const { document, selection } = textEditor;
  return document.uri.scheme === SCHEME && kind === undefined && selection.isEmpty;
}
