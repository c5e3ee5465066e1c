// Tests that suggestions appear while typing, and take no key that was not meant for them.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import * as path from "node:path";
import type { Locator } from "playwright-core";
import {
  goToLine,
  open,
  page,
  read,
  READY,
  save,
  scenario,
  server,
  status,
  write,
} from "./workbench";

/** A quick typist leaves this many milliseconds between keys. */
const KEY_DELAY = 60;

const START = "define i32 @f(i32 %a, i32 %ab) {\nentry:\n  \n}\n";

let files = 0;

/** Opens a new file with the cursor at this line's end, once the server can complete in it. */
async function begin(extension: string, text = "", line = 1): Promise<string> {
  const name = `typed${++files}.${extension}`;
  write(name, text);
  await open(name);
  await status(READY).waitFor();
  await goToLine(line);
  await page.keyboard.press("End");
  return name;
}

/** Types text, with Enter for a line break and Tab for a tab. */
async function type(text: string): Promise<void> {
  for (const key of text) {
    await (key === "\t" ? page.keyboard.press("Tab") : page.keyboard.type(key));
    await page.waitForTimeout(KEY_DELAY);
  }
}

function suggestions(): Locator {
  return page.locator(".suggest-widget.visible .monaco-list-row");
}

/** Types, and waits until this is among the suggestions, so that the next key meets the list. */
async function typeUntilOffered(text: string, label: string): Promise<void> {
  await type(text);
  await suggestions().getByText(label, { exact: true }).first().waitFor();
}

/** Picks a snippet from the list with the arrow keys. */
async function takeSnippet(prefix: string): Promise<void> {
  await type(prefix);
  const snippet = { has: page.locator(".codicon-symbol-snippet"), hasText: prefix };
  // The server's keyword of the same name is also offered.
  await suggestions().filter(snippet).first().waitFor();
  const index = Number(await suggestions().filter(snippet).first().getAttribute("data-index"));
  for (let pressed = 0; pressed <= index; pressed++) {
    await page.keyboard.press("ArrowDown");
  }
  await page.keyboard.press("Enter");
}

async function saved(name: string): Promise<string> {
  await save();
  return read(name);
}

scenario("Enter starts a new line while suggestions are shown", async () => {
  const pipeline = await begin("pipeline");
  await typeUntilOffered("gvn,", "function");
  await typeUntilOffered("\nadce,\nloop-rotate", "loop-rotate");
  await type("\n");
  assert.equal(await saved(pipeline), "gvn,\nadce,\nloop-rotate\n");

  const ir = await begin("ll", START, 3);
  await typeUntilOffered("%b = mul i32 %ab, %a", "%ab");
  await type("\nret i32 %b");
  assert.equal(await saved(ir), START.replace("  \n", "  %b = mul i32 %ab, %a\n  ret i32 %b\n"));
});

scenario("Tab takes the first suggestion, and Enter takes a chosen one", async () => {
  const name = await begin("pipeline");
  await typeUntilOffered("instc", "instcount");
  await typeUntilOffered("\t,simp", "simple-loop-unswitch");
  await page.keyboard.press("ArrowDown");
  await type("\n");
  assert.equal(await saved(name), "instcombine,simplifycfg");

  const test = await begin("ll", "; RUN: opt %s -passes=\n");
  await typeUntilOffered("globaldce,instc", "instcount");
  await type("\t");
  assert.equal(await saved(test), "; RUN: opt %s -passes=globaldce,instcombine\n");
});

scenario("Tab moves between the fields of a snippet while suggestions are shown", async () => {
  const name = await begin("ll");
  await takeSnippet("define");
  await typeUntilOffered("i64", "i64");
  await type("\ttwice\tn\t%p = ");
  await takeSnippet("phi");
  await typeUntilOffered("i8", "i8");
  await type("\t7\tleft\t%n\tright\t");
  const body = "  %p = phi i8 [ 7, %left ], [ %n, %right ]\n  ret i64 %n";
  assert.equal(await saved(name), `define i64 @twice(i64 %n) {\nentry:\n${body}\n}`);
});

scenario("the labels of the diamond snippet start their lines", async () => {
  const name = await begin("ll", START, 3);
  await takeSnippet("diamond");
  await type("c\tyes\tno\tdone\tcall void @g()");
  const diamond = `  br i1 %c, label %yes, label %no

yes:
  call void @g()
  br label %done

no:
  br label %done

done:
`;
  assert.equal(await saved(name), START.replace("  \n", diamond));
});

/** Leaves out what the editor types by itself: indentation, and the last closing bracket. */
function keysFor(text: string): string {
  return text.replace(/^ +/gm, "").replace(/\n[})]$/, "");
}

scenario("a whole function comes out as it was typed, with its labels outdented", async () => {
  const text = `; RUN: opt -passes='loop(indvars),gvn' -S < %s
define i32 @sum(ptr %p, i64 %n) nounwind {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at, align 4
  %i.next = add nuw i64 %i, 1
  %c = icmp ult i64 %i.next, %n
  br i1 %c, label %loop, label %l
l:
  ret i32 %x
}`;
  const name = await begin("ll");
  await type(keysFor(text));
  assert.equal(await saved(name), text);
});

scenario("a whole pipeline comes out as it was typed", async () => {
  const text = `@input scale.ir
@option -verify-each
default<O1>,
function(
  sroa<modify-cfg>,
  loop-mssa(loop-rotate, licm),
  require<aa>,
  gvn
)`;
  const name = await begin("pipeline");
  await type(keysFor(text));
  assert.equal(await saved(name), text);
});

scenario("@input completes folders and files of IR", async () => {
  mkdirSync(path.join(server.workspace, "modules"));
  write("modules/first module.ll", "");
  const name = await begin("pipeline");
  await typeUntilOffered("@input mod", "modules");
  await typeUntilOffered("\t/", "first module.ll");
  await type("\t");
  assert.equal(await saved(name), "@input modules/first module.ll");
});
