// Stores texts that are in no file, such as the sides of a diff. They form a read-only file system
// with copies on disk, since VS Code restores no other kind of tab after a window reload.

import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { errorMessage } from "../base/display";
import { SCHEME } from "../base/documents";
import { allTabs } from "../base/editors";
import { log } from "../base/log";
import type { LabeledRange } from "../protocol";

/** The newest texts are kept even without a tab: they may be about to open, or to be reopened. */
export const MAX_CLOSED_TEXTS = 20;
const MISSING_TEXT = "; This text is no longer stored. Select its pass run again to recreate it.\n";

export interface VirtualFile {
  text: string;
  marks?: LabeledRange[];
  /** This file defines the globals and types that a text with a single function refers to. */
  module?: string;
}

export class VirtualFileSystem implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;

  private readonly folder: string;
  /** The oldest entry is first. One from before a reload is undefined until it is read. */
  private readonly entries: Map<string, (VirtualFile & { mtime: number }) | undefined>;
  private lastMtime = Date.now();
  readonly subscriptions: vscode.Disposable;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.folder = path.join((context.storageUri ?? context.globalStorageUri).fsPath, "texts");
    const ids = context.workspaceState.get<string[]>("texts", []);
    this.entries = new Map(ids.map((id) => [id, undefined]));
    const options = { isReadonly: true, isCaseSensitive: true };
    this.subscriptions = vscode.workspace.registerFileSystemProvider(SCHEME, this, options);
  }

  add(name: string, entry: VirtualFile): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: randomUUID() });
    this.prune();
    this.set(uri, entry);
    void this.context.workspaceState.update("texts", [...this.entries.keys()]);
    return uri;
  }

  get({ scheme, query: id }: vscode.Uri): (VirtualFile & { mtime: number }) | undefined {
    if (scheme === SCHEME && this.entries.has(id) && !this.entries.get(id)) {
      this.onDisk(() => {
        const entry = JSON.parse(readFileSync(this.fileOf(id), "utf8")) as VirtualFile;
        this.entries.set(id, { ...entry, mtime: ++this.lastMtime });
      });
    }
    return scheme === SCHEME ? this.entries.get(id) : undefined;
  }

  set(uri: vscode.Uri, entry: VirtualFile): void {
    const old = this.get(uri);
    const mtime = old?.text === entry.text ? old.mtime : ++this.lastMtime;
    this.entries.set(uri.query, { ...entry, mtime });
    this.onDisk(() => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(this.fileOf(uri.query), JSON.stringify(entry));
    });
    if (old && old.mtime !== mtime) {
      this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    }
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { text = MISSING_TEXT, mtime = 0 } = this.get(uri) ?? {};
    return { type: vscode.FileType.File, ctime: 0, mtime, size: Buffer.byteLength(text) };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return Buffer.from(this.get(uri)?.text ?? MISSING_TEXT);
  }

  watch = () => vscode.Disposable.from();
  readDirectory = () => [];
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;

  private prune(): void {
    const uris = allTabs().flatMap(({ input }) => {
      if (input instanceof vscode.TabInputTextDiff) {
        return [input.original, input.modified];
      }
      return input instanceof vscode.TabInputText ? [input.uri] : [];
    });
    const shown = new Set(uris.map((it) => it.query));
    for (const id of [...this.entries.keys()]
      .slice(0, -MAX_CLOSED_TEXTS)
      .filter((it) => !shown.has(it))) {
      this.entries.delete(id);
      this.onDisk(() => rmSync(this.fileOf(id), { force: true }));
    }
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }

  /** The copies only serve a reload, so a full disk must not keep a diff from opening. */
  private onDisk(access: () => void): void {
    try {
      access();
    } catch (error) {
      log.warn(errorMessage(error));
    }
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
