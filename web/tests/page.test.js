// Plays exported pages from `file://` in headless Chromium: the one that $CHROMIUM names, or else the one on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

import { CLEW, exportPage, writeWorld } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(() => browser.close());

/** @param {string} greeting */
const inn = (greeting) => ({
  "world.json": {
    player: { start_action: "inn" },
    variables: { coins: 0, name: "" },
    actions: [
      {
        id: "inn",
        sequence: [
          `say '${greeting}'`,
          {
            block: "player_choice",
            options: [
              { option: "Work", sequence: ["set coins coins + 1", "say 'You have {coins}.'"] },
              { option: "Gamble", sequence: ["lua 'dice.lua'"] },
              { option: "Sign", sequence: ["prompt_string name 1 80 'Your name?'", "say 'Hello, {name}.'"] },
              { option: "Leave", sequence: ["wingame"] },
            ],
          },
          "goto inn",
        ],
      },
    ],
  },
  "dice.lua": "local stake = story.choose{'One', 'Two'} * 10 story.say('Staked ' .. stake + story.choose{'High', 'Low'})",
});

/**
 * Fails the test on any error in the page, and on any request that leaves it.
 * @param {import("node:test").TestContext} context
 * @param {string} path
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
async function open(context, path, options) {
  const page = await browser.newPage(options);
  /** @type {string[]} */
  const problems = [];
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || problems.push(request.url()));
  page.on("dialog", (dialog) => dialog.accept());
  context.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(pathToFileURL(path).href);
  await started(page);
  return page;
}

/** @param {Page} page */
const started = (page) => page.locator("body[data-status]").waitFor({ state: "attached" });

/** @param {Page} page */
const lines = (page) => page.locator("#log p").allTextContents();

/**
 * @param {Page} page
 * @param {string[]} names
 */
async function press(page, ...names) {
  for (const name of names) await page.getByRole("button", { name: new RegExp(`^(\\d+ )?${name}$`) }).first().click();
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return download.path();
}

test("undo and the autosave work, even inside Lua", async (context) => {
  const page = await open(context, exportPage(writeWorld(inn("An inn."))));
  await press(page, "Work", "Gamble", "One", "Undo", "Two");
  await page.reload();
  await started(page);
  assert.deepEqual(await lines(page), ["An inn.", "Work", "You have 1.", "An inn.", "Gamble", "Two"]);
  await press(page, "Low");
  assert.equal((await lines(page)).at(-2), "Staked 22");
  await press(page, "Undo", "Undo", "Undo", "Leave");
  assert.equal(await page.locator("#ending-text").textContent(), "You have won.");
  await press(page, "Play again");
  assert.deepEqual(await lines(page), ["An inn."]);
});

test("saves can be named, exported and loaded after an update of the story", async (context) => {
  const path = exportPage(writeWorld(inn("An inn.")));
  const page = await open(context, path);
  await press(page, "Work", "Work", "Menu");
  await page.getByLabel("Name of the save").fill("Rich");
  await press(page, "Save");
  const file = await downloaded(page, "Export Rich");
  await press(page, "Restart");

  exportPage(writeWorld(inn("A tavern.")), [], path);
  await page.reload();
  await started(page);
  await press(page, "Menu", "Load Rich", "Work");
  assert.deepEqual((await lines(page)).slice(-2), ["You have 3.", "A tavern."]);

  await press(page, "Menu");
  await page.locator("#save-file").setInputFiles({ name: "a.json", mimeType: "application/json", buffer: Buffer.from("{}") });
  await page.locator("#menu-status", { hasText: /\w/ }).waitFor();
  await page.locator("#save-file").setInputFiles(file);
  await page.locator("#menu").waitFor({ state: "hidden" });
  assert.equal((await lines(page)).at(-2), "You have 2.");
});

test("a report is a playthrough that Clew replays", async (context) => {
  const world = writeWorld(inn("An inn."));
  const page = await open(context, exportPage(world));
  await press(page, "Work", "Gamble", "Two", "High", "Menu");
  assert.match(readFileSync(await downloaded(page, "Transcript"), "utf8"), /> High\nStaked 21\n/);
  const report = await downloaded(page, "Report a problem");
  assert.match(readFileSync(report, "utf8"), /Staked 21/);
  mkdirSync(join(world, "tests"));
  copyFileSync(report, join(world, "tests/report.play"));
  assert.match(execFileSync(CLEW, ["test", world], { encoding: "utf8" }), /1 passed/);
});

test("the keyboard alone can play, and no text is markup", async (context) => {
  const markup = "<img src=x onerror=alert(1)></script>&amp;";
  const page = await open(context, exportPage(writeWorld(inn(markup)), ["--title", markup]));
  await page.keyboard.press("3");
  await page.keyboard.type(`${markup}\n`);
  assert.deepEqual(await lines(page), [markup, "Sign", markup, `Hello, ${markup}.`, markup]);
  assert.deepEqual([await page.title(), await page.locator("img").count()], [markup, 0]);
  for (const key of ["Tab", "Tab", "Tab", "Enter", "ArrowUp"]) await page.keyboard.press(key);
  assert.equal(await page.getByLabel("Your name?").inputValue(), markup);
});

test("a room takes commands, and explains those that it refuses", async (context) => {
  const rooms = [{ id: "hall", short_desc: "Hall.", long_desc: "A long hall." }];
  const page = await open(context, exportPage(writeWorld({ "world.json": { player: { start_room: "hall" }, rooms } })));
  const opening = await lines(page);
  await page.keyboard.type("look\nxyzzy\n");
  assert.equal(await page.locator(".refusal").count(), 1);
  await page.keyboard.type("undo\n");
  assert.deepEqual(await lines(page), opening);
});

test("pictures, sounds and styles come from the assets", async (context) => {
  const sequence = ["emit image 'map' 'The island'", "emit music 'assets/sea.wav'", { block: "say 'Ahoy.'", tags: ["CLASS: loud"] }];
  const world = writeWorld({
    "world.json": { player: { start_action: sequence } },
    "assets/Map.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>',
    "assets/sea.wav": Buffer.alloc(44),
    "assets/style.css": ".loud { color: rgb(1, 2, 3); background: url('Map.svg') }",
  });
  const page = await open(context, exportPage(world));
  const width = await page.getByAltText("The island").evaluate(async (/** @type {HTMLImageElement} */ it) => (await it.decode(), it.naturalWidth));
  const style = await page.getByText("Ahoy.").evaluate((it) => [getComputedStyle(it).color, getComputedStyle(it).backgroundImage.slice(0, 10)]);
  assert.deepEqual([width, style], [30, ["rgb(1, 2, 3)", 'url("data:']]);
  await press(page, "Menu");
  assert.ok(await page.getByLabel("Sound").isVisible());
});

test("timers run in real time, but not while paused", async (context) => {
  const options = [{ option: "Run", sequence: [] }, { after: 600, sequence: ["say 'Too late.'", "losegame"] }];
  const page = await open(context, exportPage(writeWorld({ "world.json": { player: { start_action: [{ block: "event_input", options }] } } })));
  await page.clock.install();
  await page.reload();
  await started(page);
  await press(page, "Pause");
  await page.clock.fastForward(700_000);
  await press(page, "Resume");
  assert.deepEqual(await lines(page), []);
  await page.clock.fastForward(600_000);
  await page.getByText("You have lost.").waitFor();
  assert.deepEqual(await lines(page), ["Too late."]);
});

test("the browser's language is chosen, and the player can change it", async (context) => {
  const po = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\nmsgid "An inn."\nmsgstr "Une auberge."\n';
  const page = await open(context, exportPage(writeWorld({ ...inn("An inn."), "locale/fr.po": po })), { locale: "fr-CA" });
  assert.deepEqual([await lines(page), await page.locator("main").getAttribute("lang")], [["Une auberge."], "fr"]);
  await press(page, "Menu");
  await page.getByLabel("Language").selectOption({ label: "English" });
  assert.deepEqual(await lines(page), ["An inn."]);
});
