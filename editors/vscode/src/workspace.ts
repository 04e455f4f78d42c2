// Finds the projects and the program of the current workspace.

import path from "node:path";
import * as vscode from "vscode";
import { findBinary } from "./binary.ts";

export async function listProjectRoots(): Promise<string[]> {
  const projectFiles = await vscode.workspace.findFiles("**/pite.toml", "**/{.*,target,dist,node_modules}/**");
  return projectFiles.map((uri) => path.dirname(uri.fsPath)).toSorted();
}

/** Returns the program's path, or tells the user how to install it. */
export async function requireBinary(): Promise<string | undefined> {
  const configuredPath = vscode.workspace.getConfiguration("pite").get("path", "");
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const binary = await findBinary({
    configuredPath,
    directories: [...folders, ...(await listProjectRoots())],
    isTrusted: vscode.workspace.isTrusted,
    searchPath: process.env.PATH ?? "",
  });
  if (!binary) {
    void showInstallHint(configuredPath);
  }
  return binary;
}

async function showInstallHint(configuredPath: string): Promise<void> {
  let message =
    "pite-assets was not found. In its source directory, run `pip install .` or " +
    "`cargo install --path . --bin pite-assets`, or set pite.path.";
  if (configuredPath) {
    message = `The setting pite.path is ${JSON.stringify(configuredPath)}, which is not an executable file.`;
  } else if (!vscode.workspace.isTrusted) {
    message += " Virtual environments are not searched in Restricted Mode.";
  }
  const choice = await vscode.window.showErrorMessage(message, "Retry", "Open Settings");
  if (choice === "Retry") {
    await vscode.commands.executeCommand("pite.restartServer");
  } else if (choice) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "pite.path");
  }
}
