// Asks which pipeline to compare the selected one with, and opens the diff of their results.

import * as vscode from "vscode";
import { bookmarkOf, listPipelines, type Bookmark } from "./bookmark";
import type { Diffs } from "./diffs";
import { placeOf, sameTarget, type Focus } from "./focus";
import { Latest } from "./latest";
import { pickItem, type Item } from "./pick";
import type { Server } from "./server";
import { load } from "./subjects";
import { fileName, shorten } from "./wording";

const STANDARD = ["default<O1>", "default<O2>", "default<O3>"];

interface Choice extends Item {
  other(): Bookmark | string | Promise<Bookmark>;
}

export async function compare(server: Server, focus: Focus, diffs: Diffs): Promise<void> {
  if (!focus.pipeline) {
    return;
  }
  const { target, inputUri: uri, text } = focus.pipeline;
  const pipeline = bookmarkOf(focus.pipeline, focus.pipelines);
  const [open, closed] = await Promise.all([
    listPipelines(server, uri),
    server.request("passlens/closedPipelines", { uri }),
  ]);
  const others = open.filter((it) => it.inputUri === uri && !sameTarget(it.target, target));
  const items: Choice[] = [
    ...others.map((it) => ({
      label: placeOf(it),
      description: shorten(it.text, 80),
      isPlace: true,
      other: () => bookmarkOf(it, open),
    })),
    ...closed.map((it) => ({
      label: `${fileName(it.uri)} on ${fileName(uri)}`,
      description: shorten(it.text, 80),
      isPlace: true,
      other: () => bookmarkOfFile(server, vscode.Uri.parse(it.uri).toString(), uri),
    })),
    ...STANDARD.map((label) => ({ label, other: () => label })),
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
      const request = new Latest();
      cancelled.onCancellationRequested(() => request.cancel());
      return request.run((it) => diffs.show({ kind: "comparison", pipeline, other }, false, it));
    },
  );
}

async function bookmarkOfFile(server: Server, uri: string, inputUri: string): Promise<Bookmark> {
  await load(uri);
  const pipelines = await listPipelines(server, uri);
  const pipeline = pipelines.find((it) => it.inputUri === inputUri);
  if (!pipeline) {
    throw new Error(`${fileName(uri)} does not run on ${fileName(inputUri)}.`);
  }
  return bookmarkOf(pipeline, pipelines);
}
