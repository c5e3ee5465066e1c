// Offers the `diamond` snippet as a completion. In a snippet file, VS Code would indent its labels
// as far as the cursor's line.

import * as vscode from "vscode";

const BODY = [
  "br i1 %${1:cond}, label %${2:then}, label %${3:else}",
  "",
  "${2}:",
  "  $0",
  "  br label %${4:join}",
  "",
  "${3}:",
  "  br label %${4}",
  "",
  "${4}:",
];

export function registerDiamondSnippet(): vscode.Disposable {
  return vscode.languages.registerCompletionItemProvider("llvm", {
    provideCompletionItems(document, position) {
      const before = document.lineAt(position).text.slice(0, position.character);
      if (!/^\s+\w*$/.test(before)) {
        return [];
      }
      const item = new vscode.CompletionItem("diamond", vscode.CompletionItemKind.Snippet);
      item.detail = "A branch whose two arms meet again";
      item.insertText = new vscode.SnippetString(BODY.join("\n"));
      item.keepWhitespace = true;
      return [item];
    },
  });
}
