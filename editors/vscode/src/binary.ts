// Locates the program. It does not import `vscode`, so that Node.js can test it.

import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";

// The name `pite` may be the engine's own program.
const IS_WINDOWS = process.platform === "win32";
const FILE_NAME = IS_WINDOWS ? "pite-assets.exe" : "pite-assets";
const ENVIRONMENT_NAMES = [".venv", "venv", "env"];

export interface SearchOptions {
  /** The value of `pite.path`. If it is set, nothing else is tried. */
  configuredPath: string;
  /** The workspace folders, then the project roots. They are ignored unless `isTrusted`. */
  directories: string[];
  isTrusted: boolean;
  /** The value of `PATH`. */
  searchPath: string;
}

export async function findBinary(options: SearchOptions): Promise<string | undefined> {
  const candidates = listCandidates(options).filter((candidate) => path.isAbsolute(candidate));
  const results = await Promise.all(candidates.map(isExecutable));
  return candidates[results.indexOf(true)];
}

function listCandidates({ configuredPath, directories, isTrusted, searchPath }: SearchOptions): string[] {
  const trustedDirectories = isTrusted ? directories : [];
  const searchDirectories = searchPath.split(path.delimiter);
  if (configuredPath) {
    const expandedPath = configuredPath.replace(/^~(?=[\\/])/, homedir);
    if (path.isAbsolute(expandedPath)) {
      return [expandedPath];
    }
    const isBareName = path.basename(expandedPath) === expandedPath;
    const baseDirectories = isBareName ? searchDirectories : trustedDirectories.slice(0, 1);
    return baseDirectories.map((directory) => path.join(directory, expandedPath));
  }
  const environmentDirectories = trustedDirectories.flatMap((directory) =>
    ENVIRONMENT_NAMES.map((name) => path.join(directory, name, IS_WINDOWS ? "Scripts" : "bin")),
  );
  return [...environmentDirectories, ...searchDirectories].map((directory) => path.join(directory, FILE_NAME));
}

async function isExecutable(filePath: string): Promise<boolean> {
  try {
    await access(filePath, constants.X_OK);
    return (await stat(filePath)).isFile();
  } catch {
    return false;
  }
}
