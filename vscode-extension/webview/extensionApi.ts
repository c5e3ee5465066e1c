// Lets a webview exchange messages with the extension, and save its options.

const api = acquireVsCodeApi<Record<string, boolean | undefined>>();

/** Tells the extension that the page has loaded, and returns a function that sends messages. */
export function connect(receive: (message: never) => void): (message: object) => void {
  window.addEventListener("message", (event) => receive(event.data as never));
  api.postMessage("ready");
  return (message) => api.postMessage(message);
}

/** Options are saved because VS Code unloads a page while it is hidden. */
export function savedOption(name: string): boolean | undefined {
  return api.getState()?.[name];
}

export function saveOption(name: string, value: boolean): void {
  api.setState({ ...api.getState(), [name]: value });
}

/** Calls `focus` if the page has the keyboard focus and none of its elements has it yet. */
export function claimFocus(focus: () => void): void {
  if (document.hasFocus() && document.activeElement === document.body) {
    focus();
  }
}
