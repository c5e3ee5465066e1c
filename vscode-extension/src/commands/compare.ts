// Asks which pipeline to compare the selected one with, and opens the diff of their results.

import * as vscode from "vscode";
import { fileName } from "../base/display";
import { ensureOpen } from "../base/documents";
import { pickItem, type PickItem } from "../base/quickPick";
import { LatestRequest } from "../base/scheduling";
import type { DiffTabs } from "../diffs/diffTabs";
import { shorten } from "../format";
import type { Server } from "../server/server";
import { bookmarkOf, type Bookmark } from "../state/bookmark";
import { listPipelines, pipelineLabel, sameTarget } from "../state/pipelines";
import type { ViewState } from "../state/viewState";

/** For llc, a suggestion is a flag that is added to the command. */
export const SUGGESTIONS = {
  opt: ["default<O1>", "default<O2>", "default<O3>"],
  llc: ["-O0", "-O1", "-O3", "-global-isel"],
};

interface PipelineChoice extends PickItem {
  other(): Bookmark | string | Promise<Bookmark>;
}

export async function compare(
  server: Server,
  viewState: ViewState,
  diffTabs: DiffTabs,
): Promise<void> {
  if (!viewState.pipeline) {
    return;
  }
  const { target, inputUri: uri, text, tool } = viewState.pipeline;
  const pipeline = bookmarkOf(viewState.pipeline, viewState.pipelines);
  const [open, closed] = await Promise.all([
    listPipelines(server, uri),
    server.request("passlens/closedPipelines", { uri }),
  ]);
  const others = open.filter((it) => it.inputUri === uri && !sameTarget(it.target, target));
  const items: PipelineChoice[] = [
    ...others.map((it) => ({
      label: pipelineLabel(it),
      description: shorten(it.text, 80),
      isFile: true,
      other: () => bookmarkOf(it, open),
    })),
    ...closed.map((it) => ({
      label: `${fileName(it.uri)} on ${fileName(uri)}`,
      description: shorten(it.text, 80),
      isFile: true,
      other: () => bookmarkOfFile(server, vscode.Uri.parse(it.uri).toString(), uri),
    })),
    ...SUGGESTIONS[tool].map((label) => ({ label, other: () => label })),
  ];
  const choice = await pickItem(`Compare ${shorten(text, 40)} with`, items, true);
  if (choice === undefined) {
    return;
  }
  const other = typeof choice === "string" ? choice : await choice.other();
  const location = vscode.ProgressLocation.Notification;
  await vscode.window.withProgress(
    { location, title: "Running both pipelines", cancellable: true },
    (_, cancelled) => {
      const request = new LatestRequest();
      cancelled.onCancellationRequested(() => request.cancel());
      return request.run((it) => diffTabs.show({ kind: "comparison", pipeline, other }, false, it));
    },
  );
}

async function bookmarkOfFile(server: Server, uri: string, inputUri: string): Promise<Bookmark> {
  await ensureOpen(uri);
  const pipelines = await listPipelines(server, uri);
  const pipeline = pipelines.find((it) => it.inputUri === inputUri);
  if (!pipeline) {
    throw new Error(`${fileName(uri)} does not run on ${fileName(inputUri)}.`);
  }
  return bookmarkOf(pipeline, pipelines);
}
