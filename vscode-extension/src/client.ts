// The language client, changed so that a server that cannot start gets one message with the cause.

import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import type * as vscode from "vscode";
import {
  CloseAction,
  LanguageClient,
  type ErrorHandler,
  type Executable,
  type LanguageClientOptions,
} from "vscode-languageclient/node";
import { reason, shorten } from "./wording";

/** What the server writes to its standard error. It is its log, and few of the lines are errors. */
class Log {
  /** The last line that may be an error. */
  private last?: string;
  private ended?: Promise<unknown>;

  constructor(private readonly channel: vscode.LogOutputChannel) {}

  relay = (stream: Readable): void => {
    const lines = createInterface(stream).on("line", (line) => {
      this.channel.info(line);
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
  private readonly log: Log;

  constructor(
    program: Executable,
    channel: vscode.LogOutputChannel,
    options: LanguageClientOptions,
  ) {
    const log = new Log(channel);
    super("passlens", "passlens", program, {
      ...options,
      outputChannel: channel,
      stdioOptions: { stdout: log.relay, stderr: log.relay },
      initializationFailedHandler: () => false,
    });
    this.log = log;
  }

  /** Why `start` failed with this error. */
  async causeOf(error: unknown): Promise<string> {
    const message = reason(error);
    if (message.includes("ENOENT")) {
      return "there is no such file.";
    }
    if (message.includes("EACCES")) {
      return "it is not executable.";
    }
    const line = await this.log.lastLine();
    return line === undefined ? message : shorten(line, 300);
  }

  /** A server that crashes is started again, but one that could not start is not. */
  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const usual = super.createDefaultErrorHandler(maxRestartCount);
    return {
      error: (...details) => usual.error(...details),
      closed: () => (this.isRunning() ? usual.closed() : { action: CloseAction.DoNotRestart }),
    };
  }

  /** The library would show several errors for one failed start, none of them with its cause. */
  override error(message: string, data?: unknown, show: boolean | "force" = true): void {
    super.error(message, data, this.isRunning() && show);
  }
}
