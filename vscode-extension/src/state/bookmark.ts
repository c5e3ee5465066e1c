// Finds a pipeline again after edits. The server identifies a pipeline by its index in the
// document, which changes whenever a RUN line above it is added, moved or removed.

import * as vscode from "vscode";
import type { ListedPipeline } from "./pipelines";

/** Records a pipeline as it was last found. It is plain data, so that it can be saved. */
export interface Bookmark {
  uri: string;
  inputUri: string;
  command: string;
  /** The offset moves with edits, and becomes null when the text there is deleted. */
  offset: number | null;
  /** This is the pipeline's index among those of the document that have the same input. */
  index: number;
  /** These are the commands of the other pipelines with the same input. */
  siblingCommands: string[];
}

export function bookmarkOf(pipeline: ListedPipeline, pipelines: ListedPipeline[]): Bookmark {
  const { target, inputUri, command, offset } = pipeline;
  const siblings = siblingsOf({ uri: target.uri, inputUri }, pipelines);
  const siblingCommands = siblings.filter((it) => it !== pipeline).map((it) => it.command);
  return {
    uri: target.uri,
    inputUri,
    command,
    offset,
    index: siblings.indexOf(pipeline),
    siblingCommands,
  };
}

export function shiftBookmark(bookmark: Bookmark, edit: vscode.TextDocumentChangeEvent): void {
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

/** Finds the bookmarked pipeline, even if it was moved or edited. It never returns another one. */
export function findBookmarked(
  bookmark: Bookmark,
  pipelines: ListedPipeline[],
): ListedPipeline | undefined {
  const { command, index, siblingCommands } = bookmark;
  const siblings = siblingsOf(bookmark, pipelines);
  const withCommand = (text: string) => siblings.filter((it) => it.command === text);
  const isNotSibling = (text: string) =>
    withCommand(text).length > siblingCommands.filter((it) => it === text).length;
  const inPlace = siblings.find((it) => isAt(bookmark, it));
  if (isNotSibling(command)) {
    return inPlace?.command === command ? inPlace : withCommand(command)[0];
  }
  // A line that was deleted and retyped is recognised by its index, if the others are unchanged.
  const isOnlyNew =
    siblings.length === siblingCommands.length + 1 &&
    siblingCommands.every((it) => withCommand(it).length > 0);
  const retyped = isOnlyNew ? siblings[index] : undefined;
  return [inPlace, retyped].find(
    (it) => it && (it.command === command || isNotSibling(it.command)),
  );
}

/** Finds the bookmarked pipeline, and updates the bookmark to its current text and position. */
export function updateBookmark(
  bookmark: Bookmark,
  pipelines: ListedPipeline[],
): ListedPipeline | undefined {
  const found = findBookmarked(bookmark, pipelines);
  if (found) {
    const now = bookmarkOf(found, pipelines);
    // When a line is copied and one of the two is then edited, the bookmark stays with the other.
    if (now.command === bookmark.command && !bookmark.siblingCommands.includes(now.command)) {
      now.siblingCommands = now.siblingCommands.filter((it) => it !== now.command);
    }
    // A RUN line that is being typed in front of this one is, until Enter, part of its command.
    now.offset = isAt(bookmark, found) ? bookmark.offset : now.offset;
    Object.assign(bookmark, now);
  }
  return found;
}

function isAt({ offset }: Bookmark, pipeline: ListedPipeline): boolean {
  const end = pipeline.offset + pipeline.command.length;
  return offset !== null && pipeline.offset <= offset && offset <= end;
}

function siblingsOf(
  place: Pick<Bookmark, "uri" | "inputUri">,
  pipelines: ListedPipeline[],
): ListedPipeline[] {
  return pipelines.filter((it) => it.target.uri === place.uri && it.inputUri === place.inputUri);
}
