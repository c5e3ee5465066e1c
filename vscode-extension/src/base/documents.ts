// Recognises, finds and opens the documents that passlens works on.

import * as vscode from "vscode";

/** Texts that are in no file, such as the sides of a diff, have this URI scheme. */
export const SCHEME = "passlens";

/** IR from bitcode or from a compiler has this scheme. It is read-only, but its pipelines run. */
export const GENERATED_SCHEME = "passlens-ir";

/** Another extension may give these files its own language id, so their names count too. */
export const SOURCES = ["file", "untitled", GENERATED_SCHEME].flatMap((scheme) => [
  { scheme, language: "llvm" },
  { scheme, language: "llvm-ir" },
  { scheme, language: "llvm-mir" },
  { scheme, language: "llvm-pipeline" },
  { scheme, pattern: "**/*.{ll,ir,mir,pipeline,LL,IR,MIR,PIPELINE}" },
]);

export function isSource(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SOURCES, document) > 0;
}

export function findDocument(uri: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((it) => it.uri.toString() === uri);
}

/** Opens a file without a tab, because the server runs only the pipelines of open documents. */
export async function ensureOpen(uri: string): Promise<void> {
  if (!findDocument(uri) && uri.startsWith("file:")) {
    await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  }
}
