// Extends the language client so that a server that cannot start gets one message with the cause.

import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  type ErrorHandler,
  type Executable,
  type LanguageClientOptions,
} from "vscode-languageclient/node";
import { errorMessage } from "../base/display";
import { log } from "../base/log";
import { shorten } from "../format";

/** Copies the server's standard error, which is its log, to the output channel. */
class ServerLog {
  /** This is the last line that may be an error message. */
  private last?: string;
  private ended?: Promise<unknown>;

  relay = (stream: Readable): void => {
    const lines = createInterface(stream).on("line", (line) => {
      log.info(line);
      this.last = /^\s*$| INFO /.test(line) ? this.last : line.trim();
    });
    this.ended = once(lines, "close").catch(() => undefined);
  };

  /** The connection may close before the last line has been read, or while the program runs on. */
  async lastLine(): Promise<string | undefined> {
    await Promise.race([this.ended, setTimeout(2000)]);
    return this.last;
  }
}

export class Client extends LanguageClient {
  private readonly serverLog: ServerLog;

  constructor(program: Executable, options: LanguageClientOptions) {
    const serverLog = new ServerLog();
    super("passlens", "passlens", program, {
      ...options,
      outputChannel: log,
      stdioOptions: { stdout: serverLog.relay, stderr: serverLog.relay },
      initializationFailedHandler: () => false,
    });
    this.serverLog = serverLog;
  }

  /** Explains to the user why `start` failed with this error. */
  async causeOf(error: unknown): Promise<string> {
    const message = errorMessage(error);
    if (message.includes("ENOENT")) {
      return "there is no such file.";
    }
    if (message.includes("EACCES")) {
      return "it is not executable.";
    }
    const line = await this.serverLog.lastLine();
    return line === undefined ? message : shorten(line, 300);
  }

  /** A server that crashes is started again, but one that could not start is not. */
  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const standard = super.createDefaultErrorHandler(maxRestartCount);
    return {
      // A message to a server that has just crashed fails before the connection closes. The
      // standard answer to that is to shut down, and then there would be no restart.
      error: () => ({ action: ErrorAction.Continue, handled: true }),
      closed: () => (this.isRunning() ? standard.closed() : { action: CloseAction.DoNotRestart }),
    };
  }

  /** The library would show several errors for one failed start, none of them with its cause. */
  override error(message: string, data?: unknown, show: boolean | "force" = true): void {
    super.error(message, data, this.isRunning() && show);
  }
}
