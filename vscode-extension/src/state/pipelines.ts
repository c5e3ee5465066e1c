// Lists the pipelines of a document, and compares and labels them.

import * as vscode from "vscode";
import { fileName } from "../base/display";
import { findDocument } from "../base/documents";
import { toRange } from "../base/editors";
import type { OpenPipeline, Target } from "../protocol";
import type { Server } from "../server/server";

/** Adds the text and offset of the `opt` command or `.pipeline` file that holds a pipeline. */
export interface ListedPipeline extends OpenPipeline {
  command: string;
  offset: number;
}

/** Lists the pipelines in or on a document, and asks again if an edit made their indices stale. */
export async function listPipelines(server: Server, uri: string): Promise<ListedPipeline[]> {
  for (;;) {
    const versions = new Map(vscode.workspace.textDocuments.map((it) => [it, it.version]));
    const pipelines = await server.request("passlens/pipelines", { uri });
    const documents = [uri, ...pipelines.map((it) => it.target.uri)].map(findDocument);
    if (documents.every((it) => !it || it.version === versions.get(it))) {
      return pipelines.map((pipeline) => {
        const [document, range] = [findDocument(pipeline.target.uri), toRange(pipeline.range)];
        const command = document?.getText(range) ?? "";
        const offset = document?.offsetAt(range.start) ?? 0;
        return { ...pipeline, command, offset };
      });
    }
  }
}

export function sameTarget(a: Target | undefined, b: Target | undefined): boolean {
  return a?.uri === b?.uri && a?.pipeline === b?.pipeline && a?.input === b?.input;
}

/** Says where a pipeline is written, such as `sum.ll:1`, and its input if that is another file. */
export function pipelineLabel({ target, range, inputUri }: OpenPipeline): string {
  return inputUri === target.uri
    ? `${fileName(target.uri)}:${range.start.line + 1}`
    : `${fileName(target.uri)} on ${fileName(inputUri)}`;
}
