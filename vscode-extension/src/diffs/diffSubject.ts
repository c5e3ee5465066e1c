// Describes what a diff compares, and builds the request for that diff on the current text.

import { createHash } from "node:crypto";
import * as vscode from "vscode";
import { fileName } from "../base/display";
import { ensureOpen, findDocument, isSource } from "../base/documents";
import type { Diff } from "../protocol";
import type { Server } from "../server/server";
import { updateBookmark, type Bookmark } from "../state/bookmark";
import { listPipelines, pipelineLabel, type ListedPipeline } from "../state/pipelines";

/** This diff shows the IR before and after one node of the pipeline tree. */
export interface StepDiff {
  kind: "step";
  pipeline: Bookmark;
  id: string;
  function?: string | null;
}

/** This diff compares the output of two pipelines. A string is a pipeline that the user typed. */
export interface ComparisonDiff {
  kind: "comparison";
  pipeline: Bookmark;
  other: Bookmark | string;
}

/**
 * The server sent this diff, and it cannot be requested again. It is current while the documents
 * have these digests.
 */
export interface ServerDiff {
  kind: "sent";
  digests: Record<string, string>;
}

export type ReplayableDiff = StepDiff | ComparisonDiff;
export type DiffSubject = ReplayableDiff | ServerDiff;

export interface DiffRequest {
  /** The key changes whenever the answer may have changed. */
  key: string;
  isRunning: boolean;
  /** After an edit, the request's pipeline index may refer to another pipeline. */
  isOutdated(): boolean;
  send(token: vscode.CancellationToken): Promise<Diff>;
}

export function bookmarksOf(subject: DiffSubject): Bookmark[] {
  if (subject.kind === "sent") {
    return [];
  }
  const other = subject.kind === "comparison" && subject.other;
  return typeof other === "object" ? [subject.pipeline, other] : [subject.pipeline];
}

/** Throws an error with a message for the user if a pipeline is gone or cannot run. */
export async function requestFor(server: Server, subject: ReplayableDiff): Promise<DiffRequest> {
  const uris = bookmarksOf(subject).flatMap((it) => [it.uri, it.inputUri]);
  const versions = () => JSON.stringify(uris.map((it) => findDocument(it)?.version));
  await Promise.all(bookmarksOf(subject).map((it) => ensureOpen(it.uri)));
  const versionsAtStart = versions();
  const first = await locate(server, subject.pipeline);
  const other = subject.kind === "comparison" ? subject.other : "";
  const second = typeof other === "string" ? other : await locate(server, other);
  const { target } = first;
  return {
    key: JSON.stringify([versionsAtStart, first, second]),
    isRunning: [first, second].some((it) => typeof it !== "string" && it.state === "running"),
    isOutdated: () => versions() !== versionsAtStart,
    send: (token) => {
      if (subject.kind === "step") {
        const { id, function: name } = subject;
        return server.request("passlens/diff", { target, id, function: name }, token);
      }
      const other = typeof second === "string" ? second : second.target;
      return server.request("passlens/compare", { target, other }, token);
    },
  };
}

export function serverDiffOf(uris: string[]): ServerDiff {
  const documents = uris.flatMap((it) => findDocument(it) ?? []).filter(isSource);
  const digests = documents.map((it) => [it.uri.toString(), digestOf(it)] as const);
  return { kind: "sent", digests: Object.fromEntries(digests) };
}

/** Explains why a diff that the server sent is out of date, if it is. */
export function whyOutdated({ digests }: ServerDiff): string | undefined {
  const edited = Object.keys(digests).find((uri) => {
    const document = findDocument(uri);
    return document && digestOf(document) !== digests[uri];
  });
  return edited && `${fileName(edited)} has changed since this diff was made.`;
}

async function locate(server: Server, bookmark: Bookmark): Promise<ListedPipeline> {
  const pipeline = updateBookmark(bookmark, await listPipelines(server, bookmark.uri));
  if (!pipeline) {
    throw new Error(`${fileName(bookmark.uri)} no longer has this pipeline.`);
  }
  if (pipeline.state === "blocked") {
    throw new Error(`${pipelineLabel(pipeline)} does not run: ${pipeline.note ?? "it has errors"}`);
  }
  return pipeline;
}

function digestOf(document: vscode.TextDocument): string {
  return createHash("sha256").update(document.getText()).digest("hex");
}
