// Prepares names and errors for display in VS Code's own widgets.

/**
 * Escapes a name from the IR where VS Code would interpret it: notifications and view messages
 * make links of `[a](command:b)`, lists and the status bar make icons of `$(name)`, and a launch
 * configuration runs `${command:name}`.
 */
export function escapeMarkup(text: string): string {
  return text.replace(/[\]$](?=\()|\$(?=\{)/g, "$&\u2060");
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function fileName(uri: string): string {
  return decodeURIComponent(uri.replace(/\?.*/, "").replace(/^.*[/:]/, ""));
}
