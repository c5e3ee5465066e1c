// Opens diffs, and updates the visible ones after edits or marks them as out of date.

import * as vscode from "vscode";
import { errorMessage } from "../base/display";
import { isSource } from "../base/documents";
import { tabOf, uriOf } from "../base/editors";
import { logFailure } from "../base/log";
import { LatestRequest, serialQueue, throttled } from "../base/scheduling";
import type { Diff, ShownText } from "../protocol";
import type { Server } from "../server/server";
import { shiftBookmark } from "../state/bookmark";
import { bookmarksOf, requestFor, whyOutdated } from "./diffSubject";
import type { DiffRequest, DiffSubject, ReplayableDiff, ServerDiff } from "./diffSubject";
import type { DiffUris, VirtualDocuments } from "./virtualDocuments";
import { MAX_CLOSED_TEXTS } from "./virtualFileSystem";

/** Describes a diff that was opened. It is plain data, so that it can be saved. */
export interface OpenedDiff {
  uris: DiffUris;
  title: string;
  subject: DiffSubject;
}

const OUTDATED = "Out of date: ";
/** A diff without a tab is remembered for as long as its two texts are. */
const MAX_CLOSED_DIFFS = MAX_CLOSED_TEXTS / 2;

export class DiffTabs {
  private opened: OpenedDiff[];
  /** Each subject maps to its pending request, or to the one that produced its current diff. */
  private readonly updates = new WeakMap<DiffSubject, { key?: string; request: LatestRequest }>();
  /** Tabs open one at a time, so that a late update cannot cover a diff that the user asked for. */
  private readonly enqueue = serialQueue();
  private readonly refresh = throttled(() => this.updateVisible());
  readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly virtualDocuments: VirtualDocuments,
    private readonly storage: vscode.Memento,
  ) {
    this.opened = storage.get<OpenedDiff[]>("diffTabs", []);
    this.subscriptions = vscode.Disposable.from(
      server.onDidChangeResults(this.refresh),
      vscode.window.tabGroups.onDidChangeTabs(this.refresh),
      vscode.workspace.onDidChangeTextDocument((edit) => {
        if (isSource(edit.document)) {
          // A diff that was opened again under a new title shares its subject with the old one.
          const subjects = new Set(this.opened.map((it) => it.subject));
          [...subjects].flatMap(bookmarksOf).forEach((it) => shiftBookmark(it, edit));
          this.refresh();
        }
      }),
    );
    this.refresh();
  }

  /** Lists the diffs that have a tab, with the newest last. */
  get open(): OpenedDiff[] {
    return this.opened.filter(hasTab);
  }

  /** Opens a subject's diff, unless the request is cancelled first. */
  async show(
    subject: ReplayableDiff,
    preserveFocus: boolean,
    token: vscode.CancellationToken,
  ): Promise<DiffUris | undefined> {
    const diffRequest = await requestFor(this.server, subject);
    const diff = await diffRequest.send(token);
    this.updates.set(subject, { key: diffRequest.key, request: new LatestRequest() });
    return this.enqueue(async () => {
      if (token.isCancellationRequested) {
        return undefined;
      }
      const { uris } = this.add(subject, diff);
      await this.virtualDocuments.revealDiff(uris, diff.title, preserveFocus);
      return uris;
    });
  }

  showFromServer(subject: ServerDiff, diff: Diff): Promise<void> {
    return this.enqueue(() =>
      this.virtualDocuments.revealDiff(this.add(subject, diff).uris, diff.title, false),
    );
  }

  private add(subject: DiffSubject, diff: Diff): OpenedDiff {
    const uris = this.virtualDocuments.createDiff(diff, moduleOf(subject));
    const opened = { uris, title: diff.title, subject };
    const kept = this.opened.filter(
      (it, index) => index >= this.opened.length - MAX_CLOSED_DIFFS || hasTab(it),
    );
    this.opened = [...kept, opened];
    this.save();
    return opened;
  }

  private save(): void {
    void this.storage.update("diffTabs", this.opened);
  }

  /** Lists the visible diff tabs. Hidden ones are updated when they become visible. */
  private visible(): [vscode.Tab, OpenedDiff][] {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.activeTab ?? []);
    return tabs.flatMap((tab) => {
      const opened = this.opened.find((it) => it.uris.after === uriOf(tab)?.toString());
      return opened && tab.input instanceof vscode.TabInputTextDiff ? [[tab, opened]] : [];
    });
  }

  private async updateVisible(): Promise<void> {
    const subjects = new Set(this.visible().map(([, opened]) => opened.subject));
    for (const { subject } of this.opened.filter((it) => !subjects.has(it.subject))) {
      this.cancelUpdate(subject);
    }
    for (const subject of subjects) {
      if (subject.kind === "sent") {
        await this.rewrite(subject, (old) => markOutdated(old, whyOutdated(subject)));
      } else {
        await requestFor(this.server, subject).then(
          (diffRequest) => this.update(subject, diffRequest),
          (error: unknown) => {
            this.cancelUpdate(subject);
            return this.showFailure(subject, error);
          },
        );
      }
    }
    if (subjects.size > 0) {
      this.save();
    }
  }

  private update(subject: ReplayableDiff, diffRequest: DiffRequest): void {
    if (this.updates.get(subject)?.key === diffRequest.key) {
      return;
    }
    this.cancelUpdate(subject);
    if (diffRequest.isRunning) {
      return;
    }
    const request = new LatestRequest();
    this.updates.set(subject, { key: diffRequest.key, request });
    request
      .run((token) => diffRequest.send(token))
      .then(
        async (diff) => diff && !diffRequest.isOutdated() && this.rewrite(subject, () => diff),
        async (error: unknown) => !diffRequest.isOutdated() && this.showFailure(subject, error),
      )
      .catch(logFailure);
  }

  private cancelUpdate(subject: DiffSubject): void {
    this.updates.get(subject)?.request.cancel();
    this.updates.delete(subject);
  }

  /** A step's diff keeps its text, because its run is often briefly missing during typing. */
  private showFailure(subject: ReplayableDiff, error: unknown): Promise<void> {
    const why = errorMessage(error);
    const text = `${why.replace(/^/gm, "; ")}\n`;
    const side: ShownText = { name: "no result", text, marks: [], language: "llvm" };
    const none = { title: "Comparison (no result)", before: side, after: side };
    return this.rewrite(subject, (old) =>
      subject.kind === "step" ? markOutdated(old, why) : none,
    );
  }

  /** A tab's title and languages cannot change, so a diff with others replaces the old one. */
  private rewrite(subject: DiffSubject, change: (old: Diff) => Diff): Promise<void> {
    return this.enqueue(async () => {
      const tabs = this.visible().filter(([, opened]) => opened.subject === subject);
      if (tabs.length === 0) {
        this.cancelUpdate(subject);
      }
      for (const [tab, { uris, title }] of tabs) {
        const old = this.virtualDocuments.readDiff(uris, title);
        const diff = change(old);
        const sides = ["before", "after"] as const;
        if (diff.title !== title || sides.some((it) => diff[it].language !== old[it].language)) {
          await this.virtualDocuments.replaceDiff(tab, this.add(subject, diff).uris, diff.title);
        } else if (diff !== old) {
          this.virtualDocuments.updateDiff(uris, diff, moduleOf(subject));
        }
      }
    });
  }
}

function hasTab({ uris }: OpenedDiff): boolean {
  return tabOf(vscode.Uri.parse(uris.after)) !== undefined;
}

function moduleOf(subject: DiffSubject): string | undefined {
  return subject.kind === "sent" ? Object.keys(subject.digests)[0] : subject.pipeline.inputUri;
}

/** Marks a diff's title and first line as out of date, or unmarks them if `why` is unset. */
function markOutdated(diff: Diff, why: string | undefined): Diff {
  const wasMarked = diff.title.startsWith(OUTDATED);
  if (!wasMarked && why === undefined) {
    return diff;
  }
  const prefix = why === undefined ? "" : OUTDATED;
  const side = ({ name, text, language }: ShownText) => {
    const comment = language === "llvm" ? ";" : "#";
    const line = why === undefined ? "" : `${comment} ${prefix}${why.replace(/\s+/g, " ")}\n`;
    const rest = wasMarked ? text.slice(text.indexOf("\n") + 1) : text;
    return { name, text: line + rest, marks: [], language };
  };
  const title = prefix + diff.title.slice(wasMarked ? OUTDATED.length : 0);
  return { title, before: side(diff.before), after: side(diff.after) };
}
