// Installs the .vsix into code-server and uses it through Chromium. Both, and pite-assets, must be on PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempDisposableSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { chromium, type Page } from "playwright-core";

const TIMEOUT_MS = Number(process.env.TIMEOUT_MS ?? 60_000);
const EXTENSION_DIRECTORY = path.dirname(import.meta.dirname);
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "afterDelay",
};

async function waitUntil(description: string, predicate: () => boolean): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS;
  while (!predicate()) {
    assert.ok(Date.now() < deadline, `timed out waiting until ${description}`);
    await setTimeout(100);
  }
}

function findProgram(name: string): string {
  return execFileSync("which", [name], { encoding: "utf8" }).trim();
}

/** Starts code-server on a free loopback port, with its state in `directory`. */
async function startEditor(directory: string, cleanup: AsyncDisposableStack): Promise<string> {
  const dataDirectory = path.join(directory, "data");
  mkdirSync(path.join(dataDirectory, "User"), { recursive: true });
  writeFileSync(path.join(dataDirectory, "User/settings.json"), JSON.stringify(SETTINGS));
  const stateOptions = [
    `--user-data-dir=${dataDirectory}`,
    `--extensions-dir=${path.join(directory, "extensions")}`,
    `--config=${path.join(directory, "config.yaml")}`,
  ];
  // code-server needs the Node.js release that is installed beside it.
  const searchPath = `${path.dirname(findProgram("code-server"))}${path.delimiter}${process.env.PATH}`;
  // An empty gallery keeps the editor from contacting a marketplace.
  const env = { ...process.env, PATH: searchPath, EXTENSIONS_GALLERY: "{}" };
  const vsixPath = path.join(EXTENSION_DIRECTORY, "pite-assets.vsix");
  execFileSync("code-server", [...stateOptions, "--install-extension", vsixPath], { env, timeout: TIMEOUT_MS });
  const serverOptions = ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-telemetry", "--disable-update-check"];
  const server = spawn("code-server", [...stateOptions, ...serverOptions, "--disable-workspace-trust"], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  cleanup.defer(() => void (server.pid && process.kill(-server.pid, "SIGKILL")));
  for await (const line of createInterface(server.stdout)) {
    const url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (url) {
      server.stdout.resume();
      return url;
    }
  }
  throw new Error("code-server exited before it listened");
}

async function runCommand(page: Page, title: string): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${title}`);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
}

function getExplorerItem(page: Page, name: string) {
  return page.locator(".explorer-folders-view").getByText(name, { exact: true });
}

test("the extension works in VS Code", async (context) => {
  await using cleanup = new AsyncDisposableStack();
  const directory = cleanup.use(mkdtempDisposableSync(path.join(tmpdir(), "pite-"))).path;
  const root = path.join(directory, "lantern");
  cpSync(path.join(EXTENSION_DIRECTORY, "../../examples/lantern"), root, { recursive: true });
  mkdirSync(path.join(root, ".venv/bin"), { recursive: true });
  symlinkSync(findProgram("pite-assets"), path.join(root, ".venv/bin/pite-assets"));
  const readScene = () => readFileSync(path.join(root, "scenes/lamp.ptscn"), "utf8");
  const originalScene = readScene();
  const url = await startEditor(directory, cleanup);
  const page = await cleanup.use(await chromium.launch({ executablePath: findProgram("chromium") })).newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  // Each step builds on the one before, so the first failure ends the test.
  const runStep = async (name: string, step: () => Promise<void>) => {
    context.diagnostic(name);
    try {
      await step();
    } finally {
      if (process.env.SCREENSHOT_DIRECTORY) {
        await page.screenshot({ path: path.join(process.env.SCREENSHOT_DIRECTORY, `${name}.png`) });
      }
    }
  };
  await page.goto(`${url}/?folder=${root}`);
  const pathToken = page.locator(".view-line").getByText("art/lantern.png");
  const squiggle = page.locator(".squiggly-error");

  await runStep("a scene is highlighted", async () => {
    await getExplorerItem(page, "scenes").click();
    await getExplorerItem(page, "lamp.ptscn").dblclick();
    await page.locator(".statusbar").getByText("Pite Scene").waitFor();
    await page.locator(".view-line").getByText("res://", { exact: true }).first().waitFor();
  });

  await runStep("a typo gets a squiggle", async () => {
    await pathToken.click();
    await page.keyboard.type("x");
    await squiggle.first().waitFor();
    await waitUntil("the typo is saved", () => readScene() !== originalScene);
  });

  await runStep("a quick fix repairs the typo", async () => {
    await page.keyboard.press("Escape");
    await page.keyboard.press("Control+.");
    await page.locator(".action-widget").getByText("res://art/lantern.png").waitFor();
    await page.keyboard.press("Enter");
    await squiggle.waitFor({ state: "detached" });
    await waitUntil("the fix is saved", () => readScene() === originalScene);
  });

  await runStep("hover shows the image", async () => {
    await pathToken.click();
    await runCommand(page, "Show or Focus Hover");
    await page.locator('.monaco-hover img[src^="data:image/png"]').waitFor();
  });

  await runStep("renaming a sheet repairs its references and renames its sidecar", async () => {
    await getExplorerItem(page, "art").click();
    await getExplorerItem(page, "cast.png").click({ button: "right" });
    await page.keyboard.press("Escape");
    await page.keyboard.press("F2");
    await page.locator(".explorer-folders-view input").fill("actors.png");
    await page.keyboard.press("Enter");
    const dialog = page.locator(".monaco-dialog-box");
    await dialog.getByRole("button", { name: "OK" }).click();
    const expectedScene = originalScene.replace("cast.atlas.json", "actors.atlas.json");
    await waitUntil("the scene is saved", () => readScene() === expectedScene);
    await waitUntil("the sheet is renamed", () => existsSync(path.join(root, "art/actors.png")));
    // The example game has an unused frame and an unused sound.
    await page.locator('#status\\.problems [aria-label="Warnings: 2"]').waitFor();
    const readSidecar = () => readFileSync(path.join(root, "art/actors.atlas.json"), "utf8");
    await waitUntil("the sidecar is saved", () => readSidecar().includes("actors.png"));
    await page.locator(".explorer-folders-view .focused", { hasText: "actors.png" }).waitFor();
  });

  await runStep("the preview shows the scene", async () => {
    await page.locator(".tab", { hasText: "lamp.ptscn" }).click();
    await runCommand(page, "Pite: Preview Scene");
    await page.frameLocator("iframe.webview").frameLocator("#active-frame").locator("img").waitFor();
  });

  await runStep("reimport lists the renamed sheet", async () => {
    await page.locator(".tab", { hasText: "lamp.ptscn" }).first().click();
    await runCommand(page, "Pite: Reimport Assets");
    const manifestPath = path.join(root, "assets.pite.toml");
    await waitUntil(
      "the manifest is written",
      () => existsSync(manifestPath) && readFileSync(manifestPath, "utf8").includes("art/actors.png"),
    );
  });
});
