import assert from "node:assert/strict";
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { findBinary } from "../src/binary.ts";

const directory = mkdtempDisposableSync(path.join(tmpdir(), "pite-"));
after(() => directory.remove());

function createProgram(relativePath: string): string {
  const programPath = path.join(directory.path, relativePath);
  mkdirSync(path.dirname(programPath), { recursive: true });
  writeFileSync(programPath, "", { mode: 0o755 });
  return programPath;
}

const globalProgram = createProgram("bin/pite-assets");
const environmentProgram = createProgram("game/.venv/bin/pite-assets");
const customProgram = createProgram("game/tools/custom");
const options = {
  configuredPath: "",
  directories: [path.join(directory.path, "game")],
  isTrusted: true,
  searchPath: path.dirname(globalProgram),
};

test("the setting precedes the virtual environment, which precedes PATH", async () => {
  assert.equal(await findBinary({ ...options, configuredPath: "tools/custom" }), customProgram);
  assert.equal(await findBinary(options), environmentProgram);
  assert.equal(await findBinary({ ...options, directories: [] }), globalProgram);
});

test("an invalid setting has no fallback", async () => {
  assert.equal(await findBinary({ ...options, configuredPath: "tools/missing" }), undefined);
  assert.equal(await findBinary({ ...options, configuredPath: directory.path }), undefined);
});

test("an untrusted workspace supplies no program", async () => {
  assert.equal(await findBinary({ ...options, isTrusted: false }), globalProgram);
  assert.equal(await findBinary({ ...options, isTrusted: false, configuredPath: "tools/custom" }), undefined);
});

test("relative entries of PATH are ignored", async () => {
  const searchPath = path.relative(process.cwd(), options.searchPath);
  assert.equal(await findBinary({ ...options, directories: [], searchPath }), undefined);
});
