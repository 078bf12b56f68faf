"use strict";

const { execFile } = require("node:child_process");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** The first line of the `.hmm` files of HMMER, StochHMM and SNAP. */
const OTHER_TOOLS = /^(HMMER[23]|#STOCHHMM MODEL FILE|zoeHMM)/;
const OPEN_SETTINGS = "Set hmmc.path";

/**
 * The client, from when the first model is opened. It resolves to nothing if `hmmc` does not run.
 * @type {Promise<LanguageClient | undefined> | undefined}
 */
let running;

/** @param {vscode.ExtensionContext} context */
async function activate(context) {
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(opened),
    vscode.commands.registerCommand("hmmc.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) =>
      change.affectsConfiguration("hmmc.path") ? restart() : undefined,
    ),
  );
  await Promise.all(vscode.workspace.textDocuments.map(opened));
}

/** @param {vscode.TextDocument} document */
async function opened(document) {
  if (document.languageId !== "hmm") {
    return;
  }
  if (OTHER_TOOLS.test(document.lineAt(0).text)) {
    await vscode.languages.setTextDocumentLanguage(document, "plaintext");
    return;
  }
  running ??= start();
  await running;
}

async function start() {
  const command = vscode.workspace.getConfiguration("hmmc").get("path") || "hmmc";
  const runs = await new Promise((resolve) => execFile(command, ["--version"], (error) => resolve(!error)));
  if (!runs) {
    void explainInstallation(command);
    return undefined;
  }
  const server = { command, args: ["lsp"] };
  const client = new LanguageClient("hmmc", "hmmc", server, { documentSelector: [{ language: "hmm" }] });
  // The client reports its own failure to start.
  return client.start().then(
    () => client,
    () => undefined,
  );
}

/** @param {string} command */
async function explainInstallation(command) {
  const message =
    `Checking models needs the hmmc command, and "${command}" did not run. Install it with ` +
    '"cargo install --locked --path ." in a checkout of hmmc and run "hmmc: Restart the Language ' +
    'Server", or give its full path in the setting hmmc.path.';
  if ((await vscode.window.showWarningMessage(message, OPEN_SETTINGS)) === OPEN_SETTINGS) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "hmmc.path");
  }
}

async function restart() {
  await deactivate();
  await Promise.all(vscode.workspace.textDocuments.map(opened));
}

async function deactivate() {
  const stopping = running;
  running = undefined;
  await (await stopping)?.dispose();
}

module.exports = { activate, deactivate };
