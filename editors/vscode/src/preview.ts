// Renders a scene to an image, and shows it beside the editor.

import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { requireBinary } from "./workspace.ts";

export class ScenePreview {
  readonly #storageUri: vscode.Uri;
  readonly #outputChannel: vscode.LogOutputChannel;

  constructor(storageUri: vscode.Uri, outputChannel: vscode.LogOutputChannel) {
    this.#storageUri = storageUri;
    this.#outputChannel = outputChannel;
  }

  async showScene(sceneUri = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    if (!sceneUri) {
      return;
    }
    const document = await vscode.workspace.openTextDocument(sceneUri);
    if ((!document.isDirty || (await document.save())) && (await this.#renderScene(sceneUri))) {
      const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      await vscode.commands.executeCommand("vscode.open", this.#getImageUri(sceneUri), options);
    }
  }

  /** Renders the scene again if its preview is open. The image viewer reloads by itself. */
  async refreshScene(sceneUri: vscode.Uri): Promise<void> {
    const imagePath = this.#getImageUri(sceneUri).fsPath;
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    if (tabs.some(({ input }) => input instanceof vscode.TabInputCustom && input.uri.fsPath === imagePath)) {
      await this.#renderScene(sceneUri);
    }
  }

  #getImageUri(sceneUri: vscode.Uri): vscode.Uri {
    const fileName = `${path.basename(sceneUri.fsPath)}.png`;
    return vscode.Uri.file(path.join(this.#storageUri.fsPath, hash("sha256", sceneUri.fsPath).slice(0, 16), fileName));
  }

  async #renderScene(sceneUri: vscode.Uri): Promise<boolean> {
    const binary = await requireBinary();
    if (!binary) {
      return false;
    }
    const imageUri = this.#getImageUri(sceneUri);
    await vscode.workspace.fs.createDirectory(vscode.Uri.joinPath(imageUri, ".."));
    try {
      await promisify(execFile)(binary, ["render", sceneUri.fsPath, "--output", imageUri.fsPath]);
      return true;
    } catch (error) {
      this.#outputChannel.error(String(error));
      void vscode.window
        .showErrorMessage("The scene could not be rendered.", "Show Output")
        .then((choice) => choice && this.#outputChannel.show());
      return false;
    }
  }
}
