// What a diff is about, and how to get that diff for the text as it is now.

import { createHash } from "node:crypto";
import * as vscode from "vscode";
import { follow, listPipelines, type Bookmark, type Written } from "./bookmark";
import { openDocument } from "./editors";
import { placeOf } from "./focus";
import type { Diff } from "./protocol";
import { isSource, type Server } from "./server";
import { fileName } from "./wording";

/** The IR around one node of the tree. */
export interface StepSubject {
  kind: "step";
  pipeline: Bookmark;
  id: string;
  function?: string;
}

/** The results of two pipelines. The second is written in a file, or was typed. */
export interface ComparisonSubject {
  kind: "comparison";
  pipeline: Bookmark;
  other: Bookmark | string;
}

/** A diff that the server sent, and that cannot be asked for again. It holds for these texts. */
export interface SentSubject {
  kind: "sent";
  digests: Record<string, string>;
}

export type LiveSubject = StepSubject | ComparisonSubject;
export type Subject = LiveSubject | SentSubject;

/** The request for a subject's diff. */
export interface Query {
  /** The same as long as the answer is. */
  key: string;
  isRunning: boolean;
  /** Whether a document has been edited since, so that the request may mean another pipeline. */
  isOutdated(): boolean;
  send(token: vscode.CancellationToken): Promise<Diff>;
}

export function bookmarksOf(subject: Subject): Bookmark[] {
  if (subject.kind === "sent") {
    return [];
  }
  const other = subject.kind === "comparison" && subject.other;
  return typeof other === "object" ? [subject.pipeline, other] : [subject.pipeline];
}

/** Throws a sentence for the user if a pipeline is gone or cannot run. */
export async function queryOf(server: Server, subject: LiveSubject): Promise<Query> {
  const uris = bookmarksOf(subject).flatMap((it) => [it.uri, it.inputUri]);
  const versions = () => JSON.stringify(uris.map((it) => openDocument(it)?.version));
  await Promise.all(bookmarksOf(subject).map((it) => load(it.uri)));
  const asked = versions();
  const first = await locate(server, subject.pipeline);
  const other = subject.kind === "comparison" ? subject.other : "";
  const second = typeof other === "string" ? other : await locate(server, other);
  const { target } = first;
  return {
    key: JSON.stringify([asked, first, second]),
    isRunning: [first, second].some((it) => typeof it !== "string" && it.state === "running"),
    isOutdated: () => versions() !== asked,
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

export function sentFrom(uris: string[]): SentSubject {
  const documents = uris.flatMap((it) => openDocument(it) ?? []).filter(isSource);
  const digests = documents.map((it) => [it.uri.toString(), digestOf(it)] as const);
  return { kind: "sent", digests: Object.fromEntries(digests) };
}

/** Why a diff that the server sent no longer holds, if it does not. */
export function whyOutdated({ digests }: SentSubject): string | undefined {
  const edited = Object.keys(digests).find((uri) => {
    const document = openDocument(uri);
    return document && digestOf(document) !== digests[uri];
  });
  return edited && `${fileName(edited)} has changed since this diff was made.`;
}

/** The server only runs the pipelines of open documents. This opens one without a tab. */
export async function load(uri: string): Promise<void> {
  if (!openDocument(uri) && uri.startsWith("file:")) {
    await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  }
}

async function locate(server: Server, bookmark: Bookmark): Promise<Written> {
  const pipeline = follow(bookmark, await listPipelines(server, bookmark.uri));
  if (!pipeline) {
    throw new Error(`${fileName(bookmark.uri)} no longer has this pipeline.`);
  }
  if (pipeline.state === "blocked") {
    throw new Error(`${placeOf(pipeline)} does not run: ${pipeline.note ?? "it has errors"}`);
  }
  return pipeline;
}

function digestOf(document: vscode.TextDocument): string {
  return createHash("sha256").update(document.getText()).digest("hex");
}
