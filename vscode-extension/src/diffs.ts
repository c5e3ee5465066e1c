// Keeps every diff in sight true to its title: it follows edits, or says that it is out of date.

import * as vscode from "vscode";
import { shift } from "./bookmark";
import { tabOf, uriOf } from "./editors";
import { Latest, throttled } from "./latest";
import type { Diff } from "./protocol";
import { isSource, type Server } from "./server";
import { RECENT_TEXTS } from "./store";
import { bookmarksOf, queryOf, whyOutdated } from "./subjects";
import type { LiveSubject, Query, SentSubject, Subject } from "./subjects";
import type { Pair, Texts } from "./texts";
import { reason } from "./wording";

/** A diff that has a tab. It is plain data, so that it can be saved. */
export interface Shown {
  pair: Pair;
  title: string;
  subject: Subject;
}

const OUTDATED = "Out of date: ";
/** A diff without a tab is remembered for as long as its two texts are. */
const RECENT = RECENT_TEXTS / 2;

export class Diffs implements vscode.Disposable {
  private shown: Shown[];
  /** The request that is under way for a subject, or that gave what is shown of it. */
  private readonly updates = new WeakMap<Subject, { key?: string; request: Latest }>();
  /** Tabs are opened one at a time, or a late update would cover the diff that the user asked for. */
  private opening: Promise<unknown> = Promise.resolve();
  private readonly refresh = throttled(
    () => this.updateVisible(),
    (error) => this.server.log.debug(reason(error)),
  );
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly texts: Texts,
    private readonly memory: vscode.Memento,
  ) {
    this.shown = memory.get<Shown[]>("diffs", []);
    this.subscriptions = vscode.Disposable.from(
      server.onDidChangeResults(this.refresh),
      vscode.window.tabGroups.onDidChangeTabs(this.refresh),
      vscode.workspace.onDidChangeTextDocument((edit) => {
        if (isSource(edit.document)) {
          // A diff that was opened again under a new title shares its subject with the old one.
          const subjects = new Set(this.shown.map((it) => it.subject));
          [...subjects].flatMap(bookmarksOf).forEach((it) => shift(it, edit));
          this.refresh();
        }
      }),
    );
    this.refresh();
  }

  /** Those that have a tab, the newest last. */
  get open(): Shown[] {
    return this.shown.filter(hasTab);
  }

  /** Opens a subject's diff, unless the request is cancelled first. */
  async show(
    subject: LiveSubject,
    preserveFocus: boolean,
    token: vscode.CancellationToken,
  ): Promise<Pair | undefined> {
    const query = await queryOf(this.server, subject);
    const diff = await query.send(token);
    this.updates.set(subject, { key: query.key, request: new Latest() });
    return this.inTurn(async () => {
      if (token.isCancellationRequested) {
        return undefined;
      }
      const { pair } = this.add(subject, diff);
      await this.texts.revealDiff(pair, diff.title, preserveFocus);
      return pair;
    });
  }

  showSent(subject: SentSubject, diff: Diff): Promise<void> {
    return this.inTurn(() =>
      this.texts.revealDiff(this.add(subject, diff).pair, diff.title, false),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private add(subject: Subject, diff: Diff): Shown {
    const pair = this.texts.createDiff(diff, moduleOf(subject));
    const shown = { pair, title: diff.title, subject };
    const kept = this.shown.filter(
      (it, index) => index >= this.shown.length - RECENT || hasTab(it),
    );
    this.shown = [...kept, shown];
    this.save();
    return shown;
  }

  private save(): void {
    void this.memory.update("diffs", this.shown);
  }

  /** The tabs in sight that show a subject. The others are updated when they come into sight. */
  private visible(): [vscode.Tab, Shown][] {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.activeTab ?? []);
    return tabs.flatMap((tab) => {
      const shown = this.shown.find((it) => it.pair.after === uriOf(tab)?.toString());
      return shown && tab.input instanceof vscode.TabInputTextDiff ? [[tab, shown]] : [];
    });
  }

  private async updateVisible(): Promise<void> {
    const subjects = new Set(this.visible().map(([, shown]) => shown.subject));
    for (const { subject } of this.shown.filter((it) => !subjects.has(it.subject))) {
      this.forget(subject);
    }
    for (const subject of subjects) {
      if (subject.kind === "sent") {
        await this.draw(subject, (old) => marked(old, whyOutdated(subject)));
      } else {
        await queryOf(this.server, subject).then(
          (query) => this.update(subject, query),
          (error: unknown) => {
            this.forget(subject);
            return this.fail(subject, error);
          },
        );
      }
    }
    if (subjects.size > 0) {
      this.save();
    }
  }

  private update(subject: LiveSubject, query: Query): void {
    if (this.updates.get(subject)?.key === query.key) {
      return;
    }
    this.forget(subject);
    if (query.isRunning) {
      return;
    }
    const request = new Latest();
    this.updates.set(subject, { key: query.key, request });
    request
      .run((token) => query.send(token))
      .then(
        async (diff) => diff && !query.isOutdated() && this.draw(subject, () => diff),
        async (error: unknown) => !query.isOutdated() && this.fail(subject, error),
      )
      .catch((error: unknown) => this.server.log.debug(reason(error)));
  }

  private forget(subject: Subject): void {
    this.updates.get(subject)?.request.cancel();
    this.updates.delete(subject);
  }

  /** A step keeps its text, since its run is often missing for a moment while the user types. */
  private fail(subject: LiveSubject, error: unknown): Promise<void> {
    const why = reason(error);
    const side = { name: "no result", text: `${why.replace(/^/gm, "; ")}\n` };
    const none = { title: "Comparison (no result)", before: side, after: side };
    return this.draw(subject, (old) => (subject.kind === "step" ? marked(old, why) : none));
  }

  /** A tab's title cannot change, so a diff with a new title takes the place of the old one. */
  private draw(subject: Subject, change: (old: Diff) => Diff): Promise<void> {
    return this.inTurn(async () => {
      const tabs = this.visible().filter(([, shown]) => shown.subject === subject);
      if (tabs.length === 0) {
        this.forget(subject);
      }
      for (const [tab, { pair, title }] of tabs) {
        const old = this.texts.readDiff(pair, title);
        const diff = change(old);
        if (diff.title !== title) {
          await this.texts.replaceDiff(tab, this.add(subject, diff).pair, diff.title);
        } else if (diff !== old) {
          this.texts.updateDiff(pair, diff, moduleOf(subject));
        }
      }
    });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.opening.then(work);
    this.opening = done.catch(() => undefined);
    return done;
  }
}

function hasTab({ pair }: Shown): boolean {
  return tabOf(vscode.Uri.parse(pair.after)) !== undefined;
}

function moduleOf(subject: Subject): string | undefined {
  return subject.kind === "sent" ? Object.keys(subject.digests)[0] : subject.pipeline.inputUri;
}

/** Says in the title and on the first line why a diff is out of date. Without a reason, unsays it. */
function marked(diff: Diff, why: string | undefined): Diff {
  const wasMarked = diff.title.startsWith(OUTDATED);
  if (!wasMarked && why === undefined) {
    return diff;
  }
  const line = why === undefined ? "" : `; ${OUTDATED}${why.replace(/\s+/g, " ")}\n`;
  const side = ({ name, text }: Diff["before"]) => ({
    name,
    text: line + (wasMarked ? text.slice(text.indexOf("\n") + 1) : text),
  });
  const title = (line && OUTDATED) + diff.title.slice(wasMarked ? OUTDATED.length : 0);
  return { title, before: side(diff.before), after: side(diff.after) };
}
