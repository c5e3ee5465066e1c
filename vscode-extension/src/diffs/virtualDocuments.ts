// Shows code that is in no file as read-only documents and diffs, with its marks and definitions.

import * as vscode from "vscode";
import { SCHEME } from "../base/documents";
import { columnForDiffs, tabOf, toRange, uriOf, visibleEditor } from "../base/editors";
import type { Diff, ShownText, Side, TextLanguage } from "../protocol";
import type { VirtualFile, VirtualFileSystem } from "./virtualFileSystem";

export type DiffUris = Record<Side, string>;

/** VS Code chooses a text's language by the extension of its name. */
const EXTENSIONS: Record<TextLanguage, string> = {
  llvm: ".ll",
  "llvm-mir": ".mir",
  assembly: ".s",
};

export class VirtualDocuments implements vscode.DefinitionProvider {
  private readonly decoration = vscode.window.createTextEditorDecorationType({
    border: "1px solid",
    borderRadius: "3px",
    borderColor: new vscode.ThemeColor("editorError.foreground"),
    overviewRulerColor: new vscode.ThemeColor("editorError.foreground"),
  });
  private readonly label = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor("editorError.foreground"), margin: "0 0 0 1.5ch" },
  });
  readonly subscriptions = vscode.Disposable.from(
    this.decoration,
    this.label,
    vscode.languages.registerDefinitionProvider({ scheme: SCHEME }, this),
    vscode.window.onDidChangeVisibleTextEditors(() => this.decorate()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === SCHEME) {
        this.decorate();
      }
    }),
  );

  constructor(private readonly fileSystem: VirtualFileSystem) {
    this.decorate();
  }

  async showText(text: ShownText): Promise<void> {
    const document = await vscode.workspace.openTextDocument(this.add(text));
    await vscode.window.showTextDocument(document, {
      viewColumn: columnForDiffs(),
      selection: firstMarkedLine(text),
    });
  }

  createDiff({ before, after }: Diff, module: string | undefined): DiffUris {
    return {
      before: this.add(withValuesAsComments(before), module).toString(),
      after: this.add(withValuesAsComments(after), module).toString(),
    };
  }

  readDiff(uris: DiffUris, title: string): Diff {
    const side = (address: string) => {
      const uri = vscode.Uri.parse(address);
      const text = this.fileSystem.get(uri)?.text ?? "";
      return { name: uri.path.slice(1), text, marks: [], language: languageOf(uri) };
    };
    return { title, before: side(uris.before), after: side(uris.after) };
  }

  updateDiff(uris: DiffUris, diff: Diff, module: string | undefined): void {
    for (const side of ["before", "after"] as const) {
      const { text, marks } = withValuesAsComments(diff[side]);
      this.fileSystem.set(vscode.Uri.parse(uris[side]), { text, marks, module });
    }
    this.decorate();
  }

  async revealDiff(uris: DiffUris, title: string, preserveFocus: boolean): Promise<void> {
    const after = vscode.Uri.parse(uris.after);
    const tab = tabOf(after);
    await openDiff(uris, title, {
      viewColumn: tab?.group.viewColumn ?? columnForDiffs(),
      preview: true,
      preserveFocus,
      selection: firstMarkedLine(this.fileSystem.get(after)) ?? this.selectedCode(uris),
    });
  }

  /** Replaces `tab` with a diff, and keeps the scroll position and the focus. */
  async replaceDiff(tab: vscode.Tab, uris: DiffUris, title: string): Promise<void> {
    const { viewColumn } = tab.group;
    const old = uriOf(tab)?.toString();
    const top = visibleEditor(old)?.visibleRanges[0]?.start;
    // In the foreground, `vscode.diff` would make its group the active one, and Save or Go to Line
    // would then no longer mean the file that the user is typing in.
    const options = { viewColumn, preview: tab.isPreview, preserveFocus: true, background: true };
    await openDiff(uris, title, options);
    const group = vscode.window.tabGroups.all.find((it) => it.viewColumn === viewColumn);
    const left = group?.tabs.filter((it) => uriOf(it)?.toString() === old) ?? [];
    await vscode.window.tabGroups.close(left, true);
    if (top) {
      visibleEditor(uris.after)?.revealRange(
        new vscode.Range(top, top),
        vscode.TextEditorRevealType.AtTop,
      );
    }
  }

  /** The server finds definitions within the text. This finds those that only the module has. */
  async provideDefinition(
    document: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<vscode.Location | undefined> {
    const address = this.fileSystem.get(document.uri)?.module;
    const module = address === undefined ? undefined : vscode.Uri.parse(address);
    const word = document.getWordRangeAtPosition(position, /[@%](?:"[^"]*"|[-\w$.]+)/);
    if (!module || !word) {
      return undefined;
    }
    const name = document.getText(word);
    if (await findSymbol(document.uri, name)) {
      return undefined;
    }
    const symbol = await findSymbol(module, name);
    return symbol && new vscode.Location(module, symbol.selectionRange);
  }

  private add({ name, text, marks, language }: ShownText, module?: string): vscode.Uri {
    const stem = name.replace(/[/\\]/g, "_").replace(/\.(ll|mir|s)$/, "");
    return this.fileSystem.add(stem + EXTENSIONS[language], { text, marks, module });
  }

  /** Instruction selection changes every line, and its code starts below a page of properties. */
  private selectedCode(uris: DiffUris): vscode.Range | undefined {
    const [before, after] = [vscode.Uri.parse(uris.before), vscode.Uri.parse(uris.after)];
    const isSelection = languageOf(before) === "llvm" && languageOf(after) === "llvm-mir";
    const lines = (isSelection && this.fileSystem.get(after)?.text.split("\n")) || [];
    const line = lines.findIndex((it) => it.startsWith("body:")) + 1;
    return line > 0 ? new vscode.Range(line, 0, line, 0) : undefined;
  }

  private decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const entry = this.fileSystem.get(editor.document.uri);
      if (entry) {
        const marks = entry.marks ?? [];
        const labels = marks.map(({ range: { start }, label }) => ({
          range: editor.document.validateRange(
            new vscode.Range(start.line, 0, start.line, Number.MAX_SAFE_INTEGER),
          ),
          renderOptions: { after: { contentText: `◂ ${label}` } },
        }));
        editor.setDecorations(
          this.decoration,
          marks.map((it) => toRange(it.range)),
        );
        editor.setDecorations(this.label, labels);
      }
    }
  }
}

export async function openDiff(
  uris: DiffUris,
  title: string,
  options: vscode.TextDocumentShowOptions,
): Promise<void> {
  const sides = [uris.before, uris.after].map((it) => vscode.Uri.parse(it));
  await vscode.commands.executeCommand("vscode.diff", ...sides, title, options);
}

function languageOf(uri: vscode.Uri): TextLanguage {
  const languages = Object.keys(EXTENSIONS) as TextLanguage[];
  return languages.find((it) => uri.path.endsWith(EXTENSIONS[it])) ?? "llvm";
}

/**
 * Moves the label of each empty mark, which is an instruction's value, into the text. A narrow diff
 * is shown inline, where VS Code draws no decorations on the removed lines.
 */
function withValuesAsComments(side: ShownText): ShownText {
  const values = side.marks.filter((it) => toRange(it.range).isEmpty);
  if (values.length === 0) {
    return side;
  }
  const lines = side.text.split(/\r?\n/);
  for (const { range, label } of values) {
    lines[range.start.line] = `${lines[range.start.line] ?? ""} ; ${label}`;
  }
  const marks = side.marks.filter((it) => !toRange(it.range).isEmpty);
  return { ...side, text: lines.join("\n"), marks };
}

function firstMarkedLine(entry: VirtualFile | undefined): vscode.Range | undefined {
  const line = entry?.marks?.[0]?.range.start.line;
  return line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
}

async function findSymbol(uri: vscode.Uri, name: string) {
  const symbols = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
    "vscode.executeDocumentSymbolProvider",
    uri,
  );
  // A symbol with a demangled name has the name in the IR as its detail.
  return symbols?.find((symbol) => symbol.name === name || symbol.detail === name);
}
