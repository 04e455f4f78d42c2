// Starts and stops the language server.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { requireBinary } from "./workspace.ts";

const DOCUMENT_PATTERN = "**/*.{ptscn,ptmap,ptatlas,py,json,toml}";

export class Server {
  readonly #outputChannel: vscode.LogOutputChannel;
  #client: LanguageClient | undefined;
  /** Serializes starts and stops, so that at most one server runs. */
  #lastOperation = Promise.resolve();

  constructor(outputChannel: vscode.LogOutputChannel) {
    this.#outputChannel = outputChannel;
  }

  restart(): Promise<void> {
    void this.stop();
    return this.#enqueueOperation(() => this.#startClient());
  }

  stop(): Promise<void> {
    return this.#enqueueOperation(async () => {
      const client = this.#client;
      this.#client = undefined;
      await client?.dispose();
    });
  }

  #enqueueOperation(operation: () => Promise<void>): Promise<void> {
    this.#lastOperation = this.#lastOperation.then(operation).catch((error) => this.#outputChannel.error(error));
    return this.#lastOperation;
  }

  async #startClient(): Promise<void> {
    const command = await requireBinary();
    if (!command) {
      return;
    }
    this.#outputChannel.info(`Starting ${command}`);
    const settings = vscode.workspace.getConfiguration("pite.check");
    this.#client = new LanguageClient(
      "pite",
      "Pite",
      { command, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file", pattern: DOCUMENT_PATTERN }],
        initializationOptions: { all: settings.get("all"), deep: settings.get("deep") },
        outputChannel: this.#outputChannel,
      },
    );
    await this.#client.start();
  }
}
