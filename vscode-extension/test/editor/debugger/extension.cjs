// Stands in for the C/C++ extension, and writes the launch that it is given to launched.json.

const { renameSync, writeFileSync } = require("node:fs");
const vscode = require("vscode");

function createDebugAdapterDescriptor() {
  const sent = new vscode.EventEmitter();
  const handleMessage = ({ seq, command, arguments: configuration }) => {
    sent.fire({ type: "response", request_seq: seq, command, success: true, body: {} });
    if (command === "launch") {
      const file = `${vscode.workspace.workspaceFolders[0].uri.fsPath}/launched.json`;
      writeFileSync(`${file}.part`, JSON.stringify(configuration));
      renameSync(`${file}.part`, file);
      sent.fire({ type: "event", event: "terminated" });
    }
  };
  return new vscode.DebugAdapterInlineImplementation({
    onDidSendMessage: sent.event,
    handleMessage,
    dispose: () => sent.dispose(),
  });
}

exports.activate = () => {
  vscode.debug.registerDebugAdapterDescriptorFactory("cppdbg", { createDebugAdapterDescriptor });
  vscode.window.setStatusBarMessage("Recorder ready");
};
