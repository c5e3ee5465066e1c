// Tells when the user moves the cursor, by whatever key or command.

import * as vscode from "vscode";
import { fromPosition, tabOf, wasRevealed } from "./editors";
import type { Position } from "./protocol";
import { isSource } from "./server";
import { SCHEME } from "./store";

interface Place extends Position {
  uri: string;
}

export class Cursor implements vscode.Disposable {
  private readonly moved = new vscode.EventEmitter<vscode.TextEditor>();
  readonly onDidMove = this.moved.event;
  /** Where the cursor was before the window was reloaded, until the user moves it. */
  private restored?: Place;
  private readonly subscriptions = vscode.Disposable.from(
    this.moved,
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      // Stepping makes a new diff active, which is no move of the user's.
      if (editor && editor.document.uri.scheme !== SCHEME) {
        this.report(editor);
      }
    }),
    // A change of language opens a document again.
    vscode.workspace.onDidOpenTextDocument((document) => {
      const editor = vscode.window.activeTextEditor;
      if (editor?.document === document && isSource(document)) {
        this.report(editor);
      }
    }),
    vscode.window.onDidChangeTextEditorSelection((event) => {
      if (!wasRevealed(event) && !isPlacedByDiff(event)) {
        const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
        if (event.kind === Keyboard || event.kind === Mouse) {
          this.restored = undefined;
        }
        if (event.textEditor === vscode.window.activeTextEditor) {
          this.report(event.textEditor);
        }
      }
    }),
  );

  constructor(private readonly memory: vscode.Memento) {
    const place = memory.get<Place>("cursor");
    this.restored = place && tabOf(vscode.Uri.parse(place.uri)) ? place : undefined;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Whether VS Code is only putting the cursor back. It first has it at the start of the text. */
  private isRestoring({ uri, line, character }: Place): boolean {
    const old = this.restored;
    const isThere = line === old?.line && character === old.character;
    return uri === old?.uri && (isThere || line + character === 0);
  }

  private report(editor: vscode.TextEditor): void {
    const { document, selection } = editor;
    const place = { uri: document.uri.toString(), ...fromPosition(selection.active) };
    if ((isSource(document) || document.uri.scheme === SCHEME) && !this.isRestoring(place)) {
      this.restored = undefined;
      void this.memory.update("cursor", place);
      this.moved.fire(editor);
    }
  }
}

/** A diff places its cursor as it opens. Find has no kind either, but selects what it finds. */
function isPlacedByDiff({ textEditor, kind }: vscode.TextEditorSelectionChangeEvent): boolean {
  const { document, selection } = textEditor;
  return document.uri.scheme === SCHEME && kind === undefined && selection.isEmpty;
}
