// Opens a `.bc` file as IR. VS Code hands a binary file only to a custom editor, so this one opens
// the text in its place and closes itself.

import * as vscode from "vscode";
import { allTabs, openInTab } from "../base/editors";
import { showError } from "../base/registerCommands";
import { generatedUri, type GeneratedFiles } from "./generatedFiles";

export function registerBitcodeEditor(files: GeneratedFiles): vscode.Disposable {
  const redirect = async (file: vscode.Uri, viewColumn?: vscode.ViewColumn) => {
    const uri = generatedUri(file, "bitcode");
    try {
      await files.disassemble(uri);
      await openInTab(uri, viewColumn);
    } finally {
      const own = allTabs().filter(
        ({ input }) => input instanceof vscode.TabInputCustom && input.uri.path === file.path,
      );
      await vscode.window.tabGroups.close(own, true);
    }
  };
  return vscode.window.registerCustomEditorProvider("passlens.bitcode", {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor: ({ uri }, panel) => void redirect(uri, panel.viewColumn).catch(showError),
  });
}
