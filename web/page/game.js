// Plays the story: it passes what the player does to the engine, and shows the replies.

import { Clock } from "./clock.js";
import { Controls } from "./controls.js";
import { byId } from "./dom.js";
import { Engine } from "./engine.js";
import { Log } from "./log.js";
import { Media } from "./media.js";
import { Store } from "./storage.js";

const RECENT_TURNS = 10;

/** What players of parser games type, and the buttons that do it, unless the story knows the word. */
const TYPED_BUTTONS = new Map([["undo", "undo"], ["save", "open-menu"], ["load", "open-menu"], ["restore", "open-menu"], ["restart", "restart"]]);

export class Game {
  #engine;
  #story;
  #store;
  #log;
  #controls = new Controls((request, shown) => this.#play(request, shown));
  #clock = new Clock(() => this.#passTime());
  /** @type {Turn[]} */
  #recent = [];
  #autosaveTimeout = 0;

  /**
   * @param {Engine} engine
   * @param {StoryData} story
   * @param {Store} store
   * @param {Media} media
   */
  constructor(engine, story, store, media) {
    this.#engine = engine;
    this.#story = story;
    this.#store = store;
    this.#log = new Log(media);
    // A phone may end a hidden page without another word.
    const saveNow = () => this.#autosaveTimeout && this.#autosave();
    addEventListener("pagehide", saveNow);
    document.addEventListener("visibilitychange", saveNow);
  }

  /** Goes on from the autosave, or else from the opening. */
  begin() {
    const autosave = this.#store.getSave("autosave");
    if (!autosave) return this.#start(this.#engine.request({ restart: true }));
    const problem = this.load(autosave);
    if (problem === null) return;
    this.#store.set("save/Autosave that did not load", JSON.stringify(autosave));
    this.#start(this.#engine.request({ restart: true }));
    notify(`Your last game did not load, and is kept among the saves. ${problem}`);
  }

  restart() {
    this.#start(this.#engine.request({ restart: true, ...(this.#story.seed === null && { seed: randomSeed() }) }));
    this.#autosaveSoon();
  }

  undo() {
    const reply = this.#engine.request({ undo: true });
    if (reply.ok) this.#redraw(reply, this.transcript());
    notify(reply.ok ? "Undone." : reply.error ?? "");
  }

  /** @param {string} locale The story's own language is the empty string. */
  setLocale(locale) {
    const reply = this.#engine.request({ locale: locale || null });
    if (reply.ok) byId("story", HTMLElement).lang = (locale || this.#story.language).replaceAll("_", "-");
    return reply;
  }

  /** @param {string} locale */
  switchLocale(locale) {
    this.#redraw(this.setLocale(locale), this.transcript());
  }

  /** @returns {StoredSave} */
  save() {
    const save = JSON.stringify(this.#engine.request({ save: true, history: true }).value);
    return { save, recent: this.#recent, time: Date.now() };
  }

  /**
   * Gives the reason if it does not load.
   * @param {StoredSave} stored
   */
  load({ save, recent }) {
    try {
      JSON.parse(save);
    } catch {
      return "This is not a saved game.";
    }
    const reply = this.#engine.request(`{"load": ${save}}`);
    if (!reply.ok) return reply.error ?? "";
    const turns = this.transcript();
    const hasHistory = turns.some((turn) => turn.input !== null) || !recent.some((turn) => turn.input !== null);
    this.#redraw(reply, hasHistory ? turns : recent);
    // These say where the engine had to guess, in a story that has changed since the save.
    notify(reply.output.flatMap((item) => (item.kind === "note" ? [item.text] : [])).join(" "));
    return null;
  }

  transcript() {
    return /** @type {Turn[]} */ (this.#engine.request({ transcript: true }).value ?? []);
  }

  playthrough() {
    const { value, error } = this.#engine.request({ playthrough: true });
    return typeof value === "string" ? value : (notify(error ?? ""), null);
  }

  focus() {
    this.#controls.focus();
  }

  /** @param {Reply} reply */
  #start(reply) {
    this.#recent = [];
    this.#log.replace([]);
    this.#clock.take();
    this.#show(reply, null);
    scrollTo(0, 0);
  }

  /**
   * @param {object} request
   * @param {string} shown
   */
  #play(request, shown) {
    this.#passTime();
    const reply = this.#engine.request(request);
    const typedButton = TYPED_BUTTONS.get(shown.trim().toLowerCase());
    if (reply.code === "not_understood" && typedButton) return byId(typedButton, HTMLButtonElement).click();
    // A refusal is no part of the story, but the player reads it in the same place.
    if (!reply.ok) return reveal(this.#log.add({ input: shown, output: [{ kind: "say", text: reply.error ?? "", tags: "class: refusal" }] }));
    reveal(this.#show(reply, shown));
    this.#controls.focus();
    this.#autosaveSoon();
  }

  #passTime() {
    const elapse = this.#clock.take();
    if (!this.#engine.greeting.timed) return;
    const reply = this.#engine.request({ elapse });
    const isAtBottom = innerHeight + scrollY >= document.documentElement.scrollHeight - 80;
    const turn = this.#show(reply, null);
    if (isAtBottom) reveal(turn);
    this.#autosaveSoon();
  }

  /**
   * @param {Reply} reply
   * @param {string | null} input
   */
  #show(reply, input) {
    const turn = { input, output: reply.output };
    const shown = this.#log.add(turn);
    if (shown) this.#recent = [...this.#recent, turn].slice(-RECENT_TURNS);
    this.#showState(reply);
    return shown;
  }

  /**
   * @param {Reply} reply
   * @param {Turn[]} turns
   */
  #redraw(reply, turns) {
    this.#recent = turns.slice(-RECENT_TURNS);
    const last = this.#log.replace(turns);
    this.#clock.take();
    this.#showState(reply);
    reveal(last);
    this.#autosaveSoon();
  }

  /** @param {Reply} reply */
  #showState(reply) {
    notify("");
    this.#controls.show(reply);
    this.#clock.setDeadline(reply.next_timer ?? null);
    byId("undo", HTMLButtonElement).ariaDisabled = String(!reply.can_undo);
    document.body.dataset.status = reply.status;
    document.body.dataset.room = reply.room ?? "";
    for (const item of reply.output) if (item.kind === "note") console.info(item.text);
  }

  #autosaveSoon() {
    this.#autosaveTimeout ||= window.setTimeout(() => this.#autosave(), 300);
  }

  #autosave() {
    clearTimeout(this.#autosaveTimeout);
    this.#autosaveTimeout = 0;
    byId("unsaved", HTMLElement).hidden = this.#store.set("autosave", JSON.stringify(this.save()));
  }
}

export function randomSeed() {
  return Math.floor(Math.random() * 2 ** 32);
}

/** @param {string} text */
export function notify(text) {
  byId("notice", HTMLElement).textContent = text;
}

/**
 * Scrolls as far down as keeps the start of a turn in view.
 * @param {HTMLElement | null} turn
 */
function reveal(turn) {
  turn?.scrollIntoView({ block: "start" });
}
