// Registers commands, and shows an error message when one fails.

import * as vscode from "vscode";
import { errorMessage, escapeMarkup } from "./display";

type Handler = (...args: never[]) => unknown;

export function registerCommands(handlers: Record<string, Handler>): vscode.Disposable {
  const commands = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`passlens.${name}`, async (...args: never[]) => {
      try {
        await handler(...args);
      } catch (error) {
        showError(error);
      }
    }),
  );
  return vscode.Disposable.from(...commands);
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(escapeMarkup(errorMessage(error)));
}
