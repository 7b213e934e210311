// Starts the page.

import { byId, element } from "./dom.js";
import { Engine, compileRuntime } from "./engine.js";
import { Game, notify, randomSeed } from "./game.js";
import { Media } from "./media.js";
import { Menu } from "./menu.js";
import { Store } from "./storage.js";

async function main() {
  /** @type {StoryData} */
  const story = JSON.parse(byId("data", HTMLScriptElement).text);
  const [store, media] = [new Store(story.title), new Media(story.assets)];
  document.head.append(element("style", "", media.withAssets(story.css)));
  const runtime = await compileRuntime(byId("runtime", HTMLScriptElement).text);
  const options = `{"seed": ${story.seed ?? randomSeed()}, ${JSON.stringify(story.options).slice(1)}`;
  const engine = await Engine.open(runtime, options);
  const game = new Game(engine, story, store, media);
  new Menu(game, store, story.title).applySettings(media, story.language, engine.greeting.locales ?? []);
  game.begin();
  // On a phone, the keyboard would cover the opening.
  if (matchMedia("(hover: hover)").matches) game.focus();
}

addEventListener("error", ({ message }) => notify(`The game has failed (${message}). Reload the page to go on from the autosave.`));
main().catch((error) => notify(`The story could not start. It needs a browser from 2023 or later. (${error})`));
