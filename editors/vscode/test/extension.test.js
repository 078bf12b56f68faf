"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");

/**
 * Activates the extension in a stand-in for VS Code that has one `.hmm` file open.
 * @param {string} firstLine
 * @param {string} command the setting `hmmc.path`
 */
async function activate(firstLine, command) {
  /** @type {{warnings: string[], servers: unknown[], stopped: number}} */
  const seen = { warnings: [], servers: [], stopped: 0 };
  const document = { languageId: "hmm", lineAt: () => ({ text: firstLine }) };
  const vscode = {
    commands: { registerCommand() {} },
    languages: {
      setTextDocumentLanguage: (/** @type {object} */ target, /** @type {string} */ languageId) =>
        Object.assign(target, { languageId }),
    },
    window: { showWarningMessage: (/** @type {string} */ message) => seen.warnings.push(message) },
    workspace: {
      textDocuments: [document, document],
      getConfiguration: () => ({ get: () => command }),
      onDidOpenTextDocument() {},
      onDidChangeConfiguration() {},
    },
  };
  class LanguageClient {
    /** @param {unknown[]} settings */
    constructor(...settings) {
      this.server = settings[2];
    }
    async start() {
      seen.servers.push(this.server);
    }
    async dispose() {
      seen.stopped += 1;
    }
  }
  const extension = load({ vscode, "vscode-languageclient/node": { LanguageClient } });
  await extension.activate({ subscriptions: [] });
  await extension.deactivate();
  return { ...seen, languageId: document.languageId };
}

/** @param {Record<string, unknown>} standIns */
function load(standIns) {
  const source = require("node:fs").readFileSync(require.resolve("../extension.js"), "utf8");
  const loaded = { exports: /** @type {Record<string, Function>} */ ({}) };
  const run = require("node:vm").compileFunction(source, ["require", "module"]);
  run((/** @type {string} */ name) => standIns[name] ?? require(name), loaded);
  return loaded.exports;
}

test("one server starts for any number of models", async () => {
  const seen = await activate("model casino", process.execPath);
  assert.deepEqual(seen.servers, [{ command: process.execPath, args: ["lsp"] }]);
  assert.deepEqual([seen.warnings, seen.stopped], [[], 1]);
});

test("a missing hmmc is explained once", async () => {
  const seen = await activate("model casino", `${__dirname}/missing`);
  assert.equal(seen.warnings.length, 1);
  assert.match(seen.warnings[0], /cargo install.*hmmc\.path/);
  assert.deepEqual(seen.servers, []);
});

test("a HMMER profile starts nothing and gets no message", async () => {
  const seen = await activate("HMMER3/f [3.3.2 | Nov 2020]", `${__dirname}/missing`);
  assert.deepEqual(seen, { warnings: [], servers: [], stopped: 0, languageId: "plaintext" });
});
