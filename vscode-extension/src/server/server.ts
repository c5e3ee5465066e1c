// Starts and stops the language server, and carries every request to and from it.

import { chmodSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { State, type LanguageClientOptions } from "vscode-languageclient/node";
import { errorMessage, escapeMarkup } from "../base/display";
import { SCHEME, SOURCES } from "../base/documents";
import { log } from "../base/log";
import type { LlvmStatus } from "../protocol";
import { Client } from "./client";
import { LensReminder } from "./lensReminder";
import type { Requests } from "./requests";

export class Server {
  status: LlvmStatus | "starting" | "stopped" = "starting";

  private readonly statusChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeStatus = this.statusChanged.event;
  private readonly resultsChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeResults = this.resultsChanged.event;

  private client?: Client;
  /** This is the last start or restart. Each one waits for the one before. */
  private started?: Promise<void>;
  private readonly handlers = new Map<string, (params: never) => unknown>();
  private readonly lenses = new LensReminder(
    (document) =>
      this.client?.getFeature("textDocument/codeLens").getProvider(document)
        ?.onDidChangeCodeLensEmitter,
  );
  readonly subscriptions = this.lenses.subscriptions;

  constructor(private readonly extensionPath: string) {}

  get wasStarted(): boolean {
    return this.started !== undefined;
  }

  /** Handles a request from the server, and announces it as a client capability. */
  onRequest(name: string, handler: (params: never) => unknown): void {
    this.handlers.set(name, handler);
  }

  start(): Promise<void> {
    // `started` must be set before the launch notifies the views, which call `start` again.
    return (this.started ??= Promise.resolve().then(() => this.launch()));
  }

  restart(): Promise<void> {
    const before = this.started ?? Promise.resolve();
    return (this.started = before.then(() => this.stop()).then(() => this.launch()));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A server that crashed or hangs cannot shut down cleanly, and is killed.
    await client?.dispose().catch((error: unknown) => log.warn(errorMessage(error)));
  }

  /** Makes the server read the settings again. */
  async reconfigure(): Promise<void> {
    if (this.client?.isRunning()) {
      await this.client.sendNotification("workspace/didChangeConfiguration", { settings: null });
    }
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method][0],
    token?: vscode.CancellationToken,
  ): Promise<Requests[Method][1]> {
    await this.start();
    if (!this.client?.isRunning()) {
      throw new Error("The passlens server is not running.");
    }
    return token
      ? this.client.sendRequest(method, params, token)
      : this.client.sendRequest(method, params);
  }

  /** Returns a function's name in the source, or its name in the IR if that is not mangled. */
  async demangle(name: string): Promise<string> {
    return (await this.request("passlens/demangle", { names: [name] }))[0] ?? name;
  }

  private async launch(): Promise<void> {
    this.setStatus("starting");
    const command = this.program();
    // In restricted mode, not even a relative entry of PATH may lead into the workspace.
    const options = vscode.workspace.isTrusted ? {} : { cwd: this.extensionPath };
    const program = { command, args: ["lsp"], options };
    const client = new Client(program, this.options());
    this.client = client;
    this.listen(client);
    try {
      await client.start();
    } catch (error) {
      this.setStatus("stopped");
      void this.explainFailure(command, await client.causeOf(error));
    }
  }

  private listen(client: Client): void {
    const supported = Object.fromEntries([...this.handlers.keys()].map((name) => [name, true]));
    client.registerFeature({
      fillClientCapabilities: (capabilities) => {
        capabilities.experimental = { passlens: { ...supported, views: true } };
        // VS Code renders these tags in a hover, though the client library does not list them.
        const markdown = capabilities.general?.markdown;
        if (markdown) {
          markdown.allowedTags = [...(markdown.allowedTags ?? []), "details", "summary"];
        }
      },
      initialize: () => undefined,
      getState: () => ({ kind: "static" }),
      clear: () => undefined,
    });
    for (const [name, handler] of this.handlers) {
      client.onRequest(
        `passlens/${name}`,
        async (params: unknown) => (await handler(params as never)) ?? null,
      );
    }
    client.onNotification("passlens/status", (status: LlvmStatus) => this.setStatus(status));
    client.onNotification("passlens/changed", () => this.resultsChanged.fire());
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Running && client === this.client) {
        this.setStatus(newState === State.Starting ? "starting" : "stopped");
      }
      this.resultsChanged.fire();
    });
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: [...SOURCES, { scheme: SCHEME, pattern: "**/*.{ll,mir}" }],
      initializationOptions: () => ({
        ...vscode.workspace.getConfiguration().get<object>("passlens"),
        trusted: vscode.workspace.isTrusted,
      }),
      middleware: {
        provideCodeLenses: (document, token, next) => {
          this.lenses.requested(document);
          return next(document, token);
        },
      },
      markdown: {
        supportHtml: true,
        isTrusted: {
          enabledCommands: ["passlens.showTimeline", "passlens.showGraph", "passlens.revealLine"],
        },
      },
    };
  }

  private program(): string {
    const chosen = vscode.workspace.getConfiguration("passlens").get<string>("serverPath");
    if (chosen) {
      return chosen.replace(/^~(?=\/)/, homedir());
    }
    const folder = path.join(this.extensionPath, "server");
    if (!existsSync(path.join(folder, "passlens"))) {
      return "passlens";
    }
    // Some ways of copying an extension to a remote host lose the mode bits.
    for (const file of ["passlens", "passlens-worker"].map((name) => path.join(folder, name))) {
      if (existsSync(file) && !(statSync(file).mode & constants.S_IXUSR)) {
        chmodSync(file, 0o755);
      }
    }
    return path.join(folder, "passlens");
  }

  private async explainFailure(command: string, cause: string): Promise<void> {
    const choice = await vscode.window.showErrorMessage(
      escapeMarkup(`passlens could not start ${command}: ${cause}`),
      "Open Settings",
      "Show Log",
    );
    if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "passlens.serverPath");
    } else if (choice === "Show Log") {
      log.show();
    }
  }

  private setStatus(status: Server["status"]): void {
    this.status = status;
    this.statusChanged.fire();
  }
}
