// Schedules asynchronous work: cancels superseded requests, throttles refreshes and queues tasks.

import * as vscode from "vscode";
import { logFailure } from "./log";

export class LatestRequest {
  private current?: vscode.CancellationTokenSource;

  /** Cancels the previous work. Returns undefined, and never throws, if this work is cancelled. */
  async run<T>(work: (token: vscode.CancellationToken) => Thenable<T>): Promise<T | undefined> {
    this.cancel();
    const source = (this.current = new vscode.CancellationTokenSource());
    const { token } = source;
    try {
      const result = await work(token);
      return token.isCancellationRequested ? undefined : result;
    } catch (error) {
      if (token.isCancellationRequested) {
        return undefined;
      }
      throw error;
    }
  }

  cancel(): void {
    this.current?.cancel();
    this.current = undefined;
  }
}

/**
 * Returns a function that runs `work` at once, and once more afterwards if it was called meanwhile.
 * The pause between runs grows with their duration, so that a stream of results stays cheap.
 */
export function throttled(work: () => Promise<void>, onError = logFailure): () => void {
  let isBusy = false;
  let isPending = false;
  const drain = async () => {
    isBusy = true;
    while (isPending) {
      isPending = false;
      const start = Date.now();
      await work().catch(onError);
      await new Promise((resolve) => setTimeout(resolve, Math.max(150, Date.now() - start)));
    }
    isBusy = false;
  };
  return () => {
    isPending = true;
    if (!isBusy) {
      void drain();
    }
  };
}

/** Returns a function that runs tasks one after another, even if some of them fail. */
export function serialQueue(): <T>(task: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const done = last.then(task);
    last = done.catch(() => undefined);
    return done;
  };
}
