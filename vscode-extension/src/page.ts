// What the timeline and the graph share: a bundled page in a webview.
// Data reaches a page by message, never as HTML.

import * as vscode from "vscode";
import { report } from "./commands";
import type { Focus } from "./focus";
import type { Empty } from "./messages";
import type { Server } from "./server";
import type { Stepper } from "./stepper";

type Host = vscode.WebviewPanel | vscode.WebviewView;

/** `To` is what the page is told, and `From` what it says. */
export abstract class PageView<Place extends Host, To, From> implements vscode.Disposable {
  /** Undefined while the view is closed. */
  protected host?: Place;
  protected abstract readonly subscriptions: vscode.Disposable;

  constructor(
    protected readonly context: vscode.ExtensionContext,
    protected readonly server: Server,
    protected readonly focus: Focus,
    protected readonly stepper: Stepper,
  ) {}

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Sends all that the page shows. It asks each time it loads, as VS Code unloads hidden pages. */
  protected abstract refresh(): void;

  protected abstract receive(message: From): Promise<void>;

  protected load(host: Place, name: "timeline" | "graph"): void {
    this.host = host;
    fill(host.webview, vscode.Uri.joinPath(this.context.extensionUri, "out", "webview"), name);
    const listening = host.webview.onDidReceiveMessage((message: From | "ready") =>
      message === "ready" ? this.refresh() : void this.receive(message).catch(report),
    );
    host.onDidDispose(() => {
      this.host = this.host === host ? undefined : this.host;
      listening.dispose();
    });
  }

  protected post(message: To | Empty): void {
    void this.host?.webview.postMessage(message);
  }

  /** Shows a sentence in place of the picture. */
  protected say(reason: string): void {
    this.post({ kind: "empty", reason });
  }
}

function fill(webview: vscode.Webview, folder: vscode.Uri, name: string): void {
  const base = webview.asWebviewUri(folder).toString();
  const own = webview.cspSource;
  // The graph's layout runs as WebAssembly in a worker, which a webview can only start from a blob.
  const policy = [
    "default-src 'none'",
    `style-src ${own}`,
    `script-src ${own} 'wasm-unsafe-eval'`,
    `connect-src ${own}`,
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
