// Keeps the texts that are in no file, such as the sides of a diff. They are a read-only file
// system with copies on disk, since VS Code restores no other kind of tab when a window is reloaded.

import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Mark } from "./protocol";
import { reason } from "./wording";

export const SCHEME = "passlens";

/** This many texts are kept without a tab: those about to open, and for Reopen Closed Editor. */
export const RECENT_TEXTS = 20;
const GONE = "; This text is gone. Select its run again.\n";

export interface Entry {
  text: string;
  marks?: Mark[];
  /** The file that has the globals and types which a single function only refers to. */
  module?: string;
}

export class TextStore implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;

  private readonly folder: string;
  /** By id, the oldest first. An entry of an earlier window is undefined until it is read. */
  private readonly entries: Map<string, (Entry & { mtime: number }) | undefined>;
  private clock = Date.now();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.folder = path.join((context.storageUri ?? context.globalStorageUri).fsPath, "texts");
    const ids = context.workspaceState.get<string[]>("texts", []);
    this.entries = new Map(ids.map((id) => [id, undefined]));
    const options = { isReadonly: true, isCaseSensitive: true };
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.workspace.registerFileSystemProvider(SCHEME, this, options),
    );
  }

  add(name: string, entry: Entry): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: randomUUID() });
    this.prune();
    this.set(uri, entry);
    void this.context.workspaceState.update("texts", [...this.entries.keys()]);
    return uri;
  }

  get({ scheme, query: id }: vscode.Uri): (Entry & { mtime: number }) | undefined {
    if (scheme === SCHEME && this.entries.has(id) && !this.entries.get(id)) {
      this.onDisk(() => {
        const entry = JSON.parse(readFileSync(this.fileOf(id), "utf8")) as Entry;
        this.entries.set(id, { ...entry, mtime: ++this.clock });
      });
    }
    return scheme === SCHEME ? this.entries.get(id) : undefined;
  }

  set(uri: vscode.Uri, entry: Entry): void {
    const old = this.get(uri);
    const mtime = old?.text === entry.text ? old.mtime : ++this.clock;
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
    const { text = GONE, mtime = 0 } = this.get(uri) ?? {};
    return { type: vscode.FileType.File, ctime: 0, mtime, size: Buffer.byteLength(text) };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return Buffer.from(this.get(uri)?.text ?? GONE);
  }

  watch = () => vscode.Disposable.from();
  readDirectory = () => [];
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;

  dispose(): void {
    this.subscriptions.dispose();
  }

  private prune(): void {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const uris = tabs.flatMap(({ input }) => {
      if (input instanceof vscode.TabInputTextDiff) {
        return [input.original, input.modified];
      }
      return input instanceof vscode.TabInputText ? [input.uri] : [];
    });
    const shown = new Set(uris.map((it) => it.query));
    for (const id of [...this.entries.keys()]
      .slice(0, -RECENT_TEXTS)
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
      this.log.warn(reason(error));
    }
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
