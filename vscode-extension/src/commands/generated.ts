// Implements the commands for IR that comes from bitcode or from a compiler.

import * as vscode from "vscode";
import { GENERATED_SCHEME } from "../base/documents";
import { pick } from "../base/quickPick";
import type { GeneratedFiles } from "../generated/generatedFiles";

const SUGGESTIONS = ["default<O1>", "default<O2>", "default<O3>", "default<Os>"];

export function generatedCommands(files: GeneratedFiles) {
  return {
    changePipeline: async () => {
      const { uri } = generatedDocument();
      const items = SUGGESTIONS.map((label) => ({ label }));
      const pipeline = await pick({ title: "Pipeline to Run", items, freeText: true });
      if (pipeline !== undefined) {
        await files.setPipeline(uri, pipeline);
      }
    },
    saveAsText: async () => {
      const document = generatedDocument();
      const defaultUri = vscode.Uri.file(
        document.uri.path.replace(/(\.\w+)?(\.captured)?\.ll$/, ".ll"),
      );
      const target = await vscode.window.showSaveDialog({
        defaultUri,
        filters: { "LLVM IR": ["ll"] },
      });
      if (target) {
        await vscode.workspace.fs.writeFile(target, Buffer.from(document.getText()));
        await vscode.window.showTextDocument(target, { preview: false });
      }
    },
    /** The links of a hover in generated IR call this, with a line that counts from one. */
    revealLine: async (line: number) => {
      const editors = vscode.window.visibleTextEditors;
      const editor = [vscode.window.activeTextEditor, ...editors].find(
        (it) => it?.document.uri.scheme === GENERATED_SCHEME,
      );
      if (editor) {
        const selection = new vscode.Range(line - 1, 0, line - 1, 0);
        await vscode.window.showTextDocument(editor.document, {
          viewColumn: editor.viewColumn,
          selection,
        });
      }
    },
  };
}

function generatedDocument(): vscode.TextDocument {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.uri.scheme !== GENERATED_SCHEME) {
    throw new Error("This needs the IR of a .bc file, or of “Open Pass Pipeline”.");
  }
  return document;
}
