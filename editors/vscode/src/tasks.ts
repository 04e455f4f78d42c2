// Runs subcommands that change a project, in the terminal panel.

import path from "node:path";
import * as vscode from "vscode";
import { listProjectRoots, requireBinary } from "./workspace.ts";

export async function runSubcommand(subcommand: string): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showErrorMessage(`pite ${subcommand} is disabled in Restricted Mode.`);
    return;
  }
  const binary = await requireBinary();
  const root = binary && (await pickProjectRoot());
  // The program reads and rewrites files on the disk, so unsaved text would conflict with its edits.
  if (!root || !(await vscode.workspace.saveAll())) {
    return;
  }
  const execution = new vscode.ProcessExecution(binary, [subcommand], { cwd: root });
  const task = new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, subcommand, "pite", execution, []);
  await vscode.tasks.executeTask(task);
}

/** Returns the project of the active file, the only project, or the user's choice. */
async function pickProjectRoot(): Promise<string | undefined> {
  const roots = await listProjectRoots();
  const activePath = vscode.window.activeTextEditor?.document.uri.fsPath;
  const activeRoot = roots.findLast((root) => activePath?.startsWith(root + path.sep));
  if (activeRoot || roots.length <= 1) {
    // The program also finds a project above the workspace folder, and reports if there is none.
    return activeRoot ?? roots[0] ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  }
  return vscode.window.showQuickPick(roots, { placeHolder: "Select a Pite project" });
}
