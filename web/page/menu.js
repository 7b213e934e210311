// Everything that is not the story: saves, settings, the transcript and reports.

import { button, byId, download, element } from "./dom.js";
import { Game, notify } from "./game.js";
import { transcriptText } from "./log.js";
import { Media } from "./media.js";
import { Store } from "./storage.js";

const MAX_SAVE_BYTES = 16 << 20;

export class Menu {
  #dialog = byId("menu", HTMLDialogElement);
  #game;
  #store;
  #title;

  /**
   * @param {Game} game
   * @param {Store} store
   * @param {string} title
   */
  constructor(game, store, title) {
    this.#game = game;
    this.#store = store;
    this.#title = title;
    const file = byId("save-file", HTMLInputElement);
    const actions = {
      "open-menu": () => this.#open(),
      "close-menu": () => this.#dialog.close(),
      undo: () => game.undo(),
      restart: () => confirm("Start again? Your named saves are kept.") && this.#restart(),
      "ending-undo": () => game.undo(),
      "ending-restart": () => this.#restart(),
      "ending-report": () => this.#report(),
      report: () => this.#report(),
      transcript: () => download(`${title}.txt`, transcriptText(game.transcript())),
      "export-save": () => download(`${title}.save.json`, game.save().save),
      "import-save": () => file.click(),
    };
    for (const [id, action] of Object.entries(actions)) byId(id, HTMLButtonElement).addEventListener("click", action);
    file.addEventListener("change", () => this.#import(file));
    byId("save-form", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      this.#save();
    });
    // A click on the backdrop has the dialog itself as its target.
    this.#dialog.addEventListener("click", (event) => event.target === this.#dialog && this.#dialog.close());
  }

  /**
   * Applies the player's settings, and keeps each change to them.
   * @param {Media} media
   * @param {string} language The story's own.
   * @param {string[]} locales
   */
  applySettings(media, language, locales) {
    const { dataset } = document.documentElement;
    this.#setting("theme", (theme) => (dataset.theme = theme));
    this.#setting("size", (size) => (dataset.size = size));
    this.#setting("sound", (sound) => media.setMuted(sound === "off")).hidden = !media.hasSound;

    const select = byId("locale", HTMLSelectElement);
    select.append(new Option(languageName(language), ""), ...locales.map((locale) => new Option(languageName(locale), locale)));
    select.value = preferredLocale(language, locales);
    this.#setting("locale", (locale, isChange) => (isChange ? this.#game.switchLocale(locale) : locale && this.#game.setLocale(locale))).hidden =
      locales.length === 0;
  }

  /**
   * Gives the setting's row.
   * @param {string} id
   * @param {(value: string, isChange: boolean) => unknown} apply
   */
  #setting(id, apply) {
    const [select, stored] = [byId(id, HTMLSelectElement), this.#store.get(id)];
    if (stored !== null && [...select.options].some((option) => option.value === stored)) select.value = stored;
    apply(select.value, false);
    select.addEventListener("change", () => {
      this.#store.set(id, select.value);
      apply(select.value, true);
    });
    return byId(`${id}-row`, HTMLElement);
  }

  #open() {
    this.#listSaves("");
    this.#dialog.showModal();
  }

  #restart() {
    this.#dialog.close();
    this.#game.restart();
    this.#game.focus();
  }

  #report() {
    const playthrough = this.#game.playthrough();
    this.#dialog.close();
    if (playthrough === null) return;
    download(`${this.#title}.play`, playthrough);
    notify("Send the downloaded file to the author, with a word on what went wrong. It holds all that you chose and typed.");
  }

  #save() {
    const field = byId("save-name", HTMLInputElement);
    const names = this.#store.namedSaves().map((save) => save.name);
    let name = field.value.trim();
    if (names.includes(name) && !confirm(`Replace “${name}”?`)) return;
    for (let number = 1; !name; number++) if (!names.includes(`Save ${number}`)) name = `Save ${number}`;
    const isKept = this.#store.set(`save/${name}`, JSON.stringify(this.#game.save()));
    field.value = "";
    this.#listSaves(isKept ? `Saved as “${name}”.` : "This browser would not keep the save. Use “Save to a file”.");
  }

  /** @param {HTMLInputElement} input */
  async #import(input) {
    const file = input.files?.[0];
    if (file && file.size > MAX_SAVE_BYTES) this.#listSaves("This file is too large to be a saved game.");
    else if (file) this.#load({ save: await file.text(), recent: [], time: 0 });
    input.value = "";
  }

  /** @param {StoredSave} stored */
  #load(stored) {
    const problem = this.#game.load(stored);
    if (problem !== null) return this.#listSaves(problem);
    this.#dialog.close();
    this.#game.focus();
  }

  /** @param {string} status */
  #listSaves(status) {
    byId("menu-status", HTMLElement).textContent = status;
    const rows = this.#store.namedSaves().map(({ name, stored }) => {
      const actions = [
        button("Load", () => this.#load(stored)),
        button("Export", () => download(`${name}.save.json`, stored.save)),
        button("Delete", () => {
          if (!confirm(`Delete “${name}”?`)) return;
          this.#store.set(`save/${name}`, null);
          this.#listSaves(`Deleted “${name}”.`);
          byId("save-name", HTMLInputElement).focus();
        }),
      ];
      for (const action of actions) action.ariaLabel = `${action.textContent} ${name}`;
      const time = new Date(stored.time || 0).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      return element("li", "", element("span", "", name, element("small", "", time)), ...actions);
    });
    byId("saves", HTMLUListElement).replaceChildren(...rows);
  }
}

/**
 * A language's name in itself.
 * @param {string} locale
 */
function languageName(locale) {
  const tag = locale.replaceAll("_", "-");
  try {
    return new Intl.DisplayNames([tag], { type: "language" }).of(tag) ?? locale;
  } catch {
    return locale;
  }
}

/**
 * The first of the browser's languages that the story has.
 * @param {string} language
 * @param {string[]} locales
 */
function preferredLocale(language, locales) {
  /** @param {string} locale */
  const parts = (locale) => locale.toLowerCase().split(/[-_]/);
  const all = [language, ...locales];
  for (const wanted of navigator.languages.map(parts)) {
    const found = all.find((it) => parts(it).join() === wanted.join()) ?? all.find((it) => parts(it)[0] === wanted[0]);
    if (found) return locales.includes(found) ? found : "";
  }
  return "";
}
