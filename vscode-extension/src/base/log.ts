// Holds the output channel that the extension and the server log to.

import * as vscode from "vscode";
import { errorMessage } from "./display";

export const log = vscode.window.createOutputChannel("passlens", { log: true });

/** Logs the failure of a background request, which the next refresh repeats anyway. */
export function logFailure(error: unknown): void {
  log.debug(errorMessage(error));
}
