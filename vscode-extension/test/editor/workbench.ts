// Drives VS Code's window as a user would. All tests share one window, since it is slow to start.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { after, before, test } from "node:test";
import { setImmediate, setTimeout } from "node:timers/promises";
import {
  chromium,
  type Browser,
  type Frame,
  type FrameLocator,
  type Locator,
  type Page,
} from "playwright-core";
import { CodeServer, onPath, ROOT } from "./codeServer";

const THEMES = {
  dark: ["Dark Modern", "vs-dark"],
  contrast: ["Dark High Contrast", "hc-black"],
  light: ["Light Modern", "vs"],
} as const;

const TIMEOUT = Number(process.env.PASSLENS_PATIENCE ?? 60) * 1000;

/** The status item has this text once the bundled LLVM has run the pipeline. */
export const READY = /LLVM 22[.\d]+\s*$/;

/** This folder has inputs on which a pass of LLVM goes wrong. */
export const CASES = path.join(ROOT, "server/passlens/tests/cases");

export const server = new CodeServer();
export let browser: Browser;
export let page: Page;
let files = 0;

before(async () => {
  // Node calls this at once, but the test files have yet to load and to prepare the window.
  await setImmediate();
  const address = await server.start();
  browser = await chromium.launch({ executablePath: onPath("chromium") });
  const deviceScaleFactor = process.env.PASSLENS_SCREENSHOTS ? 1.5 : 1;
  page = await browser.newPage({ viewport: { width: 1440, height: 900 }, deviceScaleFactor });
  page.setDefaultTimeout(TIMEOUT);
  address.searchParams.set("folder", server.workspace);
  await page.goto(address.href);
  await page.getByRole("tab", { name: "passlens" }).waitFor();
});

after(async () => {
  await (browser as Browser | undefined)?.close();
  await server.stop();
});

/** Defines a test that starts with no editor open, and leaves a screenshot in out/ if it fails. */
export function scenario(name: string, body: () => Promise<void>): void {
  test(name, async () => {
    try {
      await body();
    } catch (error) {
      await page.screenshot({ path: `out/failed ${name.replace(/\W+/g, " ")}.png` });
      await page.keyboard.press("Escape");
      await closeEditors().catch(() => page.reload());
      throw error;
    }
    await closeEditors();
  });
}

async function closeEditors(): Promise<void> {
  if ((await page.locator(".tab.dirty").count()) > 0) {
    await save();
  }
  await command("View: Close All Editor Groups");
  await page.locator(".tab").first().waitFor({ state: "detached" });
  await hidePanel();
}

export async function hidePanel(): Promise<void> {
  if (await page.locator(".part.panel").isVisible()) {
    await page.locator(".part.panel").getByRole("button", { name: "Hide Panel" }).click();
  }
  await page.locator("iframe.webview").first().waitFor({ state: "detached" });
}

export async function save(): Promise<void> {
  await command("File: Save All Files");
  await page.locator(".tab.dirty").first().waitFor({ state: "detached" });
}

export async function command(title: string): Promise<void> {
  await quickOpen(`>${title}`, title);
}

async function quickOpen(typed: string, label: string): Promise<void> {
  await page.locator(".command-center-center").click();
  await choose(typed, label);
}

/** Types into the quick pick that is open, and takes the row that has `label`. */
export async function choose(typed: string, label = typed): Promise<void> {
  await page.locator(".quick-input-widget input[type=text]").fill(typed);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
}

export async function answer(typed: string): Promise<void> {
  await page.locator(".quick-input-message", { hasText: "Enter" }).waitFor();
  await page.locator(".quick-input-widget input[type=text]").fill(typed);
  await page.keyboard.press("Enter");
}

export function read(name: string): string {
  return readFileSync(path.join(server.workspace, name), "utf8");
}

export function write(name: string, text: string): void {
  writeFileSync(path.join(server.workspace, name), text);
}

/** Waits for what no locator can see, such as a file or a process. */
export async function until(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + TIMEOUT;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `Gave up waiting until ${what}.`);
    await setTimeout(20);
  }
}

export async function open(name: string): Promise<Locator> {
  await quickOpen(path.resolve(server.workspace, name), path.basename(name));
  const editor = page.locator(`.monaco-editor[data-uri$="${path.basename(name)}"]`);
  await editor.locator(".view-line").first().waitFor();
  return editor;
}

/**
 * Opens a copy, with `passes` as its pipeline. A test may edit it, and its name tells its rows and
 * tabs from those of the test before.
 */
export async function openCopy(name: string, passes?: string): Promise<[Locator, string]> {
  const text = readFileSync(path.resolve(server.workspace, name), "utf8");
  const copy = path.basename(name).replace(".", `${++files}.`);
  write(copy, passes ? text.replace(/'.*'/, `'${passes}'`) : text);
  return [await open(copy), copy];
}

/** Opens a copy, and waits until the pipeline view has its whole run. */
export async function openRun(name: string, passes?: string): Promise<[Locator, string]> {
  const [editor, copy] = await openCopy(name, passes);
  await runOf(copy);
  return [editor, copy];
}

/** Shows the pipeline view, and waits for the end of the run whose row begins with `place`. */
export async function runOf(place: string): Promise<void> {
  if (!(await page.locator(".sidebar h2", { hasText: "passlens" }).isVisible())) {
    await command("passlens: Show Pipeline");
  }
  await row(place)
    .filter({ hasText: /\d (pass run|finding)s? · (?!running)/ })
    .waitFor();
}

export async function goToLine(line: number, column = 1): Promise<void> {
  await quickOpen(`:${line}:${column}`, `line ${line}`);
}

/** Finds a line by its text. The editor draws spaces as non-breaking ones. */
export function lineWith(editor: Locator, text: string): Locator {
  const pattern = text.replace(/[^\w ]/g, "\\$&").replaceAll(" ", "\\s");
  return editor.locator(".view-line", { hasText: new RegExp(pattern) }).first();
}

/**
 * Points at a word, and waits for a hover that contains `text`.
 *
 * VS Code cancels a hover when it redraws the line under the pointer, or scrolls to make room for
 * a lens. So the pointer keeps reporting its place. That restarts a cancelled hover, but does not
 * ask the server again for one that it has answered, even with nothing.
 */
export async function hoverOver(within: Locator, word: string, text: string): Promise<Locator> {
  const hover = page.locator(".monaco-hover", { hasText: text }).filter({ visible: true }).first();
  const target = within.locator("span > span", { hasText: new RegExp(`^${word}$`) }).first();
  let pointedAt = "";
  await until(`the hover on ${word} contains ${text}`, async () => {
    const box = await target.boundingBox();
    if (box === null) return false;
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    if (pointedAt !== `${x},${y}`) {
      // A hover on the word's old place may cover the new one.
      await page.mouse.move(20, 600);
      pointedAt = `${x},${y}`;
    }
    await page.mouse.move(x, y);
    return hover.isVisible();
  });
  return hover;
}

export function lightBulb(): Locator {
  return page
    .locator(".monaco-editor :is([class*=gutter-lightbulb], .lightBulbWidget)")
    .filter({ visible: true })
    .first();
}

/** Runs a code action at the cursor, once the light bulb shows that there are some. */
export async function codeAction(title: string): Promise<void> {
  await lightBulb().waitFor();
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget").getByText(title).dispatchEvent("click");
}

export function cursorOn(editor: Locator, line: number): Promise<void> {
  return editor.locator(".active-line-number", { hasText: new RegExp(`^${line}$`) }).waitFor();
}

export function status(text: string | RegExp): Locator {
  return page.locator(".statusbar-item", { hasText: text }).first();
}

export function tab(text: string): Locator {
  return page.locator(".tab.active", { hasText: text }).first();
}

/** Returns the only open webview. */
export function webview(): FrameLocator {
  return page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
}

/** Finds one of several open webviews. */
export async function webviewOf(name: "graph" | "timeline"): Promise<Frame> {
  let found: Frame | undefined;
  await until(`the ${name} has loaded`, async () => {
    const frames = page.frames();
    // A frame may be gone by the time that it is asked.
    const titles = await Promise.all(frames.map((it) => it.title().catch(() => "")));
    found = frames[titles.indexOf(`passlens ${name}`)];
    return found !== undefined;
  });
  assert.ok(found);
  return found;
}

/** Returns a side of the visible diff. */
export function diffSide(side: "original" | "modified"): Locator {
  return page.locator(`.monaco-diff-editor .editor.${side}`);
}

/** Waits for the label of a mark in the visible diff. VS Code draws it with CSS. */
export async function markInDiff(label: RegExp): Promise<void> {
  await page.waitForFunction(
    (label) =>
      [...document.querySelectorAll(".editor.modified .view-line span")].some((it) =>
        label.test(getComputedStyle(it, "::after").content),
      ),
    label,
  );
}

export async function useTheme(theme: keyof typeof THEMES): Promise<void> {
  const [name, marker] = THEMES[theme];
  await command("Preferences: Color Theme");
  await page.getByPlaceholder("Select Color Theme").waitFor();
  await choose(name);
  await page.locator(`.monaco-workbench.${marker}`).waitFor();
}

/** With `PASSLENS_SCREENSHOTS=FOLDER`, saves the window in each theme. */
export async function screenshot(name: string, prepare?: () => Promise<unknown>): Promise<void> {
  const folder = process.env.PASSLENS_SCREENSHOTS;
  for (const theme of folder ? (["dark", "contrast", "light"] as const) : []) {
    await useTheme(theme);
    await page.mouse.move(20, 600);
    await prepare?.();
    // Nothing announces that tokens and webviews have taken the new colours.
    await page.waitForTimeout(1500);
    await page.screenshot({ path: `${folder ?? ""}/${name}-${theme}.png` });
  }
}

/** Copies samples into the workspace, and opens the first. */
export function openSample(...names: [string, ...string[]]): Promise<Locator> {
  for (const name of names) {
    cpSync(path.join(ROOT, "samples", name), path.join(server.workspace, name));
  }
  return open(names[0]);
}

export function openCase(name: string): Promise<[Locator, string]> {
  return openRun(path.join(CASES, name));
}

export function notification(text: string | RegExp): Locator {
  return page.locator(".notification-list-item", { hasText: text }).first();
}

export function lens(editor: Locator, title: string): Locator {
  return editor
    .locator(".codelens-decoration a", { hasText: title })
    .filter({ visible: true })
    .first();
}

/** Finds a row of the Pipeline view. */
export function row(text: string): Locator {
  return page.locator(".sidebar .monaco-list-row", { hasText: text }).first();
}

export function selectedRow(text: string): Locator {
  return page.locator(".sidebar .monaco-list-row.selected", { hasText: text });
}
