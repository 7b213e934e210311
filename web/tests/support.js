// Exports worlds with the `clew` that $CLEW names, or else the debug build.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLEW = resolve(process.env.CLEW ?? join(ROOT, "target/debug/clew"));

const scratch = mkdtempSync(join(tmpdir(), "clew-web-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/**
 * Writes a world, and gives its folder. A value that is no text is written as JSON.
 * @param {Record<string, string | Buffer | object>} files
 */
export function writeWorld(files) {
  const folder = join(mkdtempSync(join(scratch, "world-")), "story");
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 1));
  }
  return folder;
}

/**
 * Gives the page's path.
 * @param {string} world
 * @param {string[]} [flags]
 */
export function exportPage(world, flags = [], page = join(mkdtempSync(join(scratch, "page-")), "game.html")) {
  execFileSync(CLEW, ["export", world, "--web", page, ...flags], { cwd: scratch, stdio: "pipe" });
  return page;
}
