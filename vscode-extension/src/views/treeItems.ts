// Renders the rows of the Pipeline view. Each state has a shape and a word, not only a colour.

import * as vscode from "vscode";
import { count, duration, shorten, signed } from "../format";
import type { OpenPipeline, TreeNode } from "../protocol";
import { pipelineLabel } from "../state/pipelines";

const ICONS: Record<TreeNode["kind"], string> = {
  adaptor: "layers",
  pass: "circle-small",
  scc: "references",
  function: "symbol-function",
  loop: "sync",
  region: "symbol-array",
};

export function pipelineItem(pipeline: OpenPipeline): vscode.TreeItem {
  const item = new vscode.TreeItem(pipelineLabel(pipeline));
  const summary = {
    running: `running, ${Math.floor(pipeline.progress * 100)}%`,
    done: `${count(pipeline.runs, "pass run")} · ${duration(pipeline.nanos)}`,
    failed: pipeline.note ?? "failed",
    blocked: pipeline.note ?? "not run",
  }[pipeline.state];
  const faults = pipeline.faults > 0 ? `${count(pipeline.faults, "finding")} · ` : "";
  item.description = (pipeline.tool === "llc" ? "llc · " : "") + faults + summary;
  item.tooltip = `${shorten(pipeline.text, 400)}\n\n${faults}${summary}`;
  item.iconPath = {
    running: new vscode.ThemeIcon("loading~spin"),
    done: pipeline.faults > 0 ? errorIcon("error") : new vscode.ThemeIcon("pass"),
    failed: errorIcon("error"),
    blocked: new vscode.ThemeIcon("debug-pause"),
  }[pipeline.state];
  return item;
}

export function nodeItem(node: TreeNode): vscode.TreeItem {
  const item = new vscode.TreeItem(shorten(node.label, 120));
  const change = node.growth === 0 ? "changed" : signed(node.growth);
  const facts = node.skipped
    ? [`skipped: ${node.skipped}`]
    : [
        node.faults.length > 0 && "has a finding",
        node.faultInside && "finding inside",
        node.changed && change,
        duration(node.nanos),
        node.implicit && "implicit",
      ];
  item.description = facts.filter(Boolean).join(" · ");
  item.iconPath = iconOf(node);
  item.contextValue = node.run === null ? "unit" : node.machine ? "machineRun" : "run";
  const lines = [
    node.run === null ? node.label : `${node.label} on ${node.unit}`,
    ...tooltipLines(node),
  ];
  item.tooltip = lines.join("\n");
  item.accessibilityInformation = { label: lines.join(". ") };
  return item;
}

function tooltipLines(node: TreeNode): string[] {
  if (node.skipped) {
    return [`Skipped: ${node.skipped}`];
  }
  const size = `${count(Math.abs(node.growth), "instruction")} ${node.growth > 0 ? "more" : "fewer"}`;
  const changed = node.machine ? "Changed the machine code" : "Changed the IR";
  const change = node.growth === 0 ? changed : `${changed}: ${size}`;
  return [
    ...node.faults.map((fault) => `Finding: ${fault}`),
    node.changed ? change : "Changed nothing",
    `Took ${duration(node.nanos)}`,
    ...(node.implicit ? ["LLVM runs this implicitly: it is not in the pipeline's text"] : []),
  ];
}

function iconOf(node: TreeNode): vscode.ThemeIcon {
  if (node.faults.length > 0) {
    return errorIcon("error");
  }
  if (node.skipped) {
    return new vscode.ThemeIcon("circle-slash", new vscode.ThemeColor("disabledForeground"));
  }
  if (node.faultInside) {
    return errorIcon(ICONS[node.kind]);
  }
  const id = node.kind === "pass" && node.changed ? "circle-filled" : ICONS[node.kind];
  const colour = node.changed ? "charts.blue" : "descriptionForeground";
  return new vscode.ThemeIcon(id, new vscode.ThemeColor(colour));
}

function errorIcon(id: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, new vscode.ThemeColor("problemsErrorIcon.foreground"));
}
