// The `diamond` snippet. VS Code indents each line of a snippet from a file as far as the cursor's
// line, and that would indent the labels.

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

export function offerDiamond(): vscode.Disposable {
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
