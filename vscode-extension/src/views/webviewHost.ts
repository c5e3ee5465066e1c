// Loads a bundled page into a webview and exchanges messages with it, for the timeline and the
// graph. Data reaches a page only by message, never as HTML.

import * as vscode from "vscode";
import { showError } from "../base/registerCommands";
import type { Stepper } from "../diffs/stepper";
import type { Server } from "../server/server";
import type { ViewState } from "../state/viewState";
import type { EmptyMessage } from "./webviewMessages";

type Host = vscode.WebviewPanel | vscode.WebviewView;

/** `To` is the type of messages to the page, and `From` that of messages from it. */
export abstract class WebviewHost<ViewHost extends Host, To, From> {
  /** The host is undefined while the view is closed. */
  protected host?: ViewHost;

  constructor(
    protected readonly context: vscode.ExtensionContext,
    protected readonly server: Server,
    protected readonly viewState: ViewState,
    protected readonly stepper: Stepper,
  ) {}

  /** Sends all that the page shows. VS Code unloads hidden pages, so this runs on every load. */
  protected abstract refresh(): void;

  protected abstract receive(message: From): Promise<void>;

  protected attach(host: ViewHost, name: "timeline" | "graph"): void {
    this.host = host;
    setHtml(host.webview, vscode.Uri.joinPath(this.context.extensionUri, "out", "webview"), name);
    const listening = host.webview.onDidReceiveMessage((message: From | "ready") =>
      message === "ready" ? this.refresh() : void this.receive(message).catch(showError),
    );
    host.onDidDispose(() => {
      this.host = this.host === host ? undefined : this.host;
      listening.dispose();
    });
  }

  protected post(message: To | EmptyMessage): void {
    void this.host?.webview.postMessage(message);
  }

  /** Shows a sentence in place of the picture. */
  protected showMessage(text: string): void {
    this.post({ kind: "empty", text });
  }
}

function setHtml(webview: vscode.Webview, folder: vscode.Uri, name: string): void {
  const base = webview.asWebviewUri(folder).toString();
  const source = webview.cspSource;
  // The graph's layout runs as WebAssembly in a worker, which a webview can only start from a blob.
  const policy = [
    "default-src 'none'",
    `style-src ${source}`,
    `script-src ${source} 'wasm-unsafe-eval'`,
    `connect-src ${source}`,
    "worker-src blob:",
  ];
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
        <link rel="stylesheet" href="${base}/${name}.css">
        <title>passlens ${name}</title>
      </head>
      <body data-base="${base}"><script src="${base}/${name}.js"></script></body>
    </html>`;
}
