// Opens the walkthrough and the bundled samples.

import { cp, readFile, readdir } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { pick } from "../base/quickPick";

export async function showWalkthrough({ extension }: vscode.ExtensionContext): Promise<void> {
  const open = () =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", `${extension.id}#tour`);
  await open();
  // The first call in a window may show VS Code's own tour, while it still loads the others. Its
  // tab would keep that tour's title.
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  if (tab && tab.input === undefined) {
    await vscode.window.tabGroups.close(tab, true);
  }
  await open();
}

/** The user gets a copy, since an update replaces the extension's folder. */
export async function openSample(context: vscode.ExtensionContext, name?: string): Promise<void> {
  const bundled = path.join(context.extensionPath, "out", "samples");
  const chosen =
    name ?? (await pick({ title: "Sample to Open", items: await listSamples(bundled) }));
  if (chosen === undefined) {
    return;
  }
  const copy = path.join(context.globalStorageUri.fsPath, "samples");
  await cp(bundled, copy, { recursive: true, force: false });
  await vscode.window.showTextDocument(vscode.Uri.file(path.join(copy, chosen)), {
    // The walkthrough passes a name, and must stay visible.
    viewColumn: name ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active,
    preview: false,
  });
  await vscode.commands.executeCommand("setContext", "passlens.sample", chosen);
}

async function listSamples(folder: string) {
  const files = await readdir(folder, { recursive: true });
  const samples = files.filter((file) => /\.(ll|ir|mir|pipeline|c)$/.test(file)).sort();
  return Promise.all(
    samples.map(async (label) => {
      const text = await readFile(path.join(folder, label), "utf8");
      return { label, description: /^(?:[;#]|\/\/) (?![A-Z-]+:)(.+)/m.exec(text)?.[1] };
    }),
  );
}
