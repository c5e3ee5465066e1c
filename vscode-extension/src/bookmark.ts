// Finds a pipeline again after edits. The server names one by its number in the document, which
// changes whenever a RUN line is added, moved or removed above it.

import * as vscode from "vscode";
import { openDocument, toRange } from "./editors";
import type { Pipeline } from "./protocol";
import type { Server } from "./server";

/** A pipeline with the text of its `opt` command or `.pipeline` file, and that text's offset. */
export interface Written extends Pipeline {
  command: string;
  offset: number;
}

/** What a pipeline looked like when it was last found. It is plain data, so that it can be saved. */
export interface Bookmark {
  uri: string;
  inputUri: string;
  command: string;
  /** Moves with edits. It is null once the text there has been deleted. */
  offset: number | null;
  /** Its number among the document's pipelines on that input. */
  index: number;
  /** The commands of the others. */
  others: string[];
}

/** The pipelines in or on a document. Their numbers hold for the text as it is now. */
export async function listPipelines(server: Server, uri: string): Promise<Written[]> {
  for (;;) {
    const versions = new Map(vscode.workspace.textDocuments.map((it) => [it, it.version]));
    const pipelines = await server.request("passlens/pipelines", { uri });
    const documents = [uri, ...pipelines.map((it) => it.target.uri)].map(openDocument);
    if (documents.every((it) => !it || it.version === versions.get(it))) {
      return pipelines.map((pipeline) => {
        const [document, range] = [openDocument(pipeline.target.uri), toRange(pipeline.range)];
        const command = document?.getText(range) ?? "";
        const offset = document?.offsetAt(range.start) ?? 0;
        return { ...pipeline, command, offset };
      });
    }
  }
}

export function bookmarkOf(pipeline: Written, pipelines: Written[]): Bookmark {
  const { target, inputUri, command, offset } = pipeline;
  const siblings = siblingsOf({ uri: target.uri, inputUri }, pipelines);
  const others = siblings.filter((it) => it !== pipeline).map((it) => it.command);
  return { uri: target.uri, inputUri, command, offset, index: siblings.indexOf(pipeline), others };
}

/** Moves a bookmark with an edit. */
export function shift(bookmark: Bookmark, edit: vscode.TextDocumentChangeEvent): void {
  if (edit.document.uri.toString() !== bookmark.uri) {
    return;
  }
  for (const { rangeOffset, rangeLength, text } of edit.contentChanges) {
    if (bookmark.offset !== null && rangeOffset <= bookmark.offset) {
      const isDeleted = bookmark.offset < rangeOffset + rangeLength;
      bookmark.offset = isDeleted ? null : bookmark.offset + text.length - rangeLength;
    }
  }
}

/** The same pipeline, whether it was left alone, moved or edited. It never gives another one. */
export function find(bookmark: Bookmark, pipelines: Written[]): Written | undefined {
  const { command, index, others } = bookmark;
  const siblings = siblingsOf(bookmark, pipelines);
  const withCommand = (text: string) => siblings.filter((it) => it.command === text);
  const isUnclaimed = (text: string) =>
    withCommand(text).length > others.filter((it) => it === text).length;
  const inPlace = siblings.find((it) => isAt(bookmark, it));
  if (isUnclaimed(command)) {
    return inPlace?.command === command ? inPlace : withCommand(command)[0];
  }
  // A line that was deleted and typed anew is known by its place among the unchanged others.
  const isOnlyNew =
    siblings.length === others.length + 1 && others.every((it) => withCommand(it).length > 0);
  const retyped = isOnlyNew ? siblings[index] : undefined;
  return [inPlace, retyped].find((it) => it && (it.command === command || isUnclaimed(it.command)));
}

/** Finds the pipeline, and has the bookmark remember it as it is now. */
export function follow(bookmark: Bookmark, pipelines: Written[]): Written | undefined {
  const found = find(bookmark, pipelines);
  if (found) {
    const now = bookmarkOf(found, pipelines);
    // When a line is copied and one of the two is then edited, the bookmark stays with the other.
    if (now.command === bookmark.command && !bookmark.others.includes(now.command)) {
      now.others = now.others.filter((it) => it !== now.command);
    }
    // A RUN line that is being typed in front of this one is, until Enter, part of its command.
    now.offset = isAt(bookmark, found) ? bookmark.offset : now.offset;
    Object.assign(bookmark, now);
  }
  return found;
}

function isAt({ offset }: Bookmark, pipeline: Written): boolean {
  const end = pipeline.offset + pipeline.command.length;
  return offset !== null && pipeline.offset <= offset && offset <= end;
}

function siblingsOf(place: Pick<Bookmark, "uri" | "inputUri">, pipelines: Written[]): Written[] {
  return pipelines.filter((it) => it.target.uri === place.uri && it.inputUri === place.inputUri);
}
