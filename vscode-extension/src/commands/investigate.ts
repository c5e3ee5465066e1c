// Starts bisecting, reducing, debugging and making a MIR test. The server does the work.

import * as vscode from "vscode";
import { escapeMarkup } from "../base/display";
import type { DebugParams, InputParams, ShownText } from "../protocol";
import type { ViewState } from "../state/viewState";

/** The worker's sandbox raises SIGSYS when a pass writes a file. A debugger must not stop there. */
const LLDB = { preRunCommands: ["process handle SIGSYS --stop false --notify false --pass true"] };
const GDB = { MIMode: "gdb", setupCommands: [{ text: "handle SIGSYS nostop noprint pass" }] };

/** These are the debug types of LLDB DAP, CodeLLDB and C/C++, with their extra launch options. */
const DEBUGGERS = { "lldb-dap": LLDB, lldb: LLDB, cppdbg: GDB };

interface ExtensionManifest {
  contributes?: { debuggers?: { type: string }[] };
}

export function investigationCommands(viewState: ViewState) {
  const onPipeline = async (command: string, more = {}) => {
    const target = viewState.pipeline?.target;
    if (target) {
      await vscode.commands.executeCommand(`passlens.${command}`, { ...target, ...more });
    }
  };
  return {
    startBisect: () => onPipeline("bisect"),
    startReduce: () => onPipeline("reduceWithTest"),
    debugStep: () => {
      const run = viewState.step?.node.run ?? null;
      if (run === null) {
        throw new Error("First select a pass run in the Pipeline view or the Analysis Timeline.");
      }
      return onPipeline("debugRun", { run });
    },
    startMirTest: () => {
      const node = viewState.step?.node;
      if (!node?.machine) {
        throw new Error("First select a run of a machine pass in the Pipeline view.");
      }
      return onPipeline("makeMirTest", { run: node.run });
    },
  };
}

export async function openNewDocument({ text, language }: ShownText): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ content: text, language });
  await vscode.window.showTextDocument(document, vscode.ViewColumn.One);
}

export function askForInput({ title, prompt, value }: InputParams): Thenable<string | undefined> {
  return vscode.window.showInputBox({ title, prompt, value, ignoreFocusOut: true });
}

/** The worker stops by itself before the pass, so any debugger has only to launch it. */
export async function debug(launch: DebugParams): Promise<void> {
  const { program, args, cwd, commandLine } = launch;
  const name = escapeMarkup(launch.name);
  const manifests = vscode.extensions.all.map((it) => it.packageJSON as ExtensionManifest);
  const installed = manifests.flatMap((it) => it.contributes?.debuggers ?? []);
  const found = Object.entries(DEBUGGERS).find(([type]) =>
    installed.some((it) => it.type === type),
  );
  if (found) {
    const [type, extra] = found;
    const configuration = { type, request: "launch", name, program, args, cwd, ...extra };
    // The worker has its own copy of the text, so no file needs saving.
    await vscode.debug.startDebugging(undefined, configuration, { suppressSaveBeforeStart: true });
  } else if (commandLine) {
    const [shellPath, ...shellArgs] = commandLine;
    const options = { name, shellPath, shellArgs, cwd, isTransient: true };
    vscode.window.createTerminal(options).show();
  } else {
    throw new Error("No debugger was found. Install gdb or lldb, or a debug extension for C++.");
  }
}
