// Provides the read-only IR that comes from bitcode or from a compiler, as a file system.

import * as path from "node:path";
import * as vscode from "vscode";
import { GENERATED_SCHEME } from "../base/documents";
import type { Server } from "../server/server";

export type Origin = "bitcode" | "capture";

const DEFAULT_PIPELINE = "default<O2>";
/** Restoring a tab must not run a compiler. */
const NOT_CAPTURED =
  "; Run “passlens: Open Pass Pipeline” on the source file to capture it again.\n";
const PIPELINE = /^(; RUN: .*?-passes=)('[^']*'|\S+)/;

/** The name ends in `.ll`, by which VS Code knows the language. */
export function generatedUri(file: vscode.Uri, origin: Origin): vscode.Uri {
  const extension = origin === "bitcode" ? ".ll" : ".captured.ll";
  return file.with({ scheme: GENERATED_SCHEME, path: file.path + extension, query: origin });
}

export class GeneratedFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly texts = new Map<string, { text: string; mtime: number }>();
  /** The user chose these pipelines in place of those of the RUN lines. */
  private readonly pipelines = new Map<string, string>();
  private lastMtime = Date.now();
  readDirectory = () => [];
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;
  /** Registering the provider checks the members above. */
  readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(GENERATED_SCHEME, this, {
      isReadonly: true,
      isCaseSensitive: true,
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      if (isClosed) {
        this.texts.delete(uri.toString());
      }
    }),
  );

  constructor(private readonly server: Server) {}

  set(uri: vscode.Uri, text: string): void {
    const wasKnown = this.texts.has(uri.toString());
    this.texts.set(uri.toString(), { text, mtime: ++this.lastMtime });
    if (wasKnown) {
      this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    }
  }

  /** Replaces the pipeline of the RUN line, now and whenever the text is made again. */
  async setPipeline(uri: vscode.Uri, pipeline: string): Promise<void> {
    this.pipelines.set(uri.toString(), pipeline);
    this.set(uri, (await this.entry(uri)).text);
  }

  /** Reads a file of bitcode again, and throws if LLVM cannot. */
  async disassemble(uri: vscode.Uri): Promise<void> {
    const params = { uri: bitcodeOf(uri).toString() };
    const text = await this.server.request("passlens/disassemble", params);
    // The first line is a comment. Replacing it keeps the line numbers of `llvm-dis`.
    this.set(uri, text.replace(/.*/, `; RUN: opt -passes='${DEFAULT_PIPELINE}' -S %s`));
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { mtime } = await this.entry(uri);
    const size = (await this.readFile(uri)).length;
    return { type: vscode.FileType.File, ctime: 0, mtime, size };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const { text } = await this.entry(uri);
    const pipeline = this.pipelines.get(uri.toString())?.replace(/['\r\n]/g, "");
    return Buffer.from(
      pipeline ? text.replace(PIPELINE, (_, start: string) => `${start}'${pipeline}'`) : text,
    );
  }

  watch(uri: vscode.Uri): vscode.Disposable {
    if (uri.query !== "bitcode") {
      return vscode.Disposable.from();
    }
    const file = bitcodeOf(uri);
    const folder = file.with({ path: path.posix.dirname(file.path) });
    const watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(folder, "*"),
    );
    // A compiler may be halfway through the file. Its next write brings another event.
    const reread = (it: vscode.Uri) =>
      it.path === file.path && this.disassemble(uri).catch(() => undefined);
    watcher.onDidChange(reread);
    watcher.onDidCreate(reread);
    return watcher;
  }

  private async entry(uri: vscode.Uri): Promise<{ text: string; mtime: number }> {
    if (!uri.path.endsWith(".ll")) {
      throw vscode.FileSystemError.FileNotFound(uri);
    }
    if (!this.texts.has(uri.toString())) {
      if (uri.query === "bitcode") {
        await this.disassemble(uri);
      } else {
        this.set(uri, NOT_CAPTURED);
      }
    }
    return this.texts.get(uri.toString()) ?? { text: "", mtime: 0 };
  }
}

function bitcodeOf(uri: vscode.Uri): vscode.Uri {
  return vscode.Uri.file(uri.path.replace(/\.ll$/, ""));
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
