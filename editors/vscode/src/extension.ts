// The entry point: connects commands and events to the server and the program.

import * as vscode from "vscode";
import { ScenePreview } from "./preview.ts";
import { Server } from "./server.ts";
import { runSubcommand } from "./tasks.ts";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const outputChannel = vscode.window.createOutputChannel("Pite", { log: true });
  const preview = new ScenePreview(context.globalStorageUri, outputChannel);
  server = new Server(outputChannel);
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("pite.reimport", () => runSubcommand("reimport")),
    vscode.commands.registerCommand("pite.fix", () => runSubcommand("fix")),
    vscode.commands.registerCommand("pite.previewScene", (uri?: vscode.Uri) => preview.showScene(uri)),
    vscode.commands.registerCommand("pite.restartServer", () => server?.restart()),
    vscode.workspace.onDidSaveTextDocument((document) => preview.refreshScene(document.uri)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server?.restart()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("pite.path") || event.affectsConfiguration("pite.check")) {
        void server?.restart();
      }
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
