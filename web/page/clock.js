// Real time, as the story's time. It stands still while the player is away, in a menu or has paused it.

import { byId } from "./dom.js";

export class Clock {
  #bar = byId("timer", HTMLElement);
  #left = byId("timer-left", HTMLElement);
  #pause = byId("timer-pause", HTMLButtonElement);
  #onDue;
  /** The seconds that the story has not been told of. */
  #unsent = 0;
  #lastTick = performance.now();
  /** @type {number | null} In seconds from when the story was last told. */
  #deadline = null;
  #isPaused = false;
  #wasRunning = true;
  #timeout = 0;

  /** @param {() => void} onDue Called when a timer has run out. */
  constructor(onDue) {
    this.#onDue = onDue;
    this.#pause.addEventListener("click", () => {
      this.#isPaused = !this.#isPaused;
      this.#pause.textContent = this.#isPaused ? "Resume" : "Pause";
      this.#tick();
    });
    document.addEventListener("visibilitychange", () => this.#tick());
    new MutationObserver(() => this.#tick()).observe(document.body, { subtree: true, attributeFilter: ["open"] });
  }

  /** The seconds since this was last asked. They stop at the deadline, so that the player sees it pass. */
  take() {
    this.#count();
    const seconds = Math.min(Math.round(this.#unsent * 1000) / 1000, this.#deadline ?? Infinity);
    this.#unsent = 0;
    return seconds;
  }

  /** @param {number | null} seconds */
  setDeadline(seconds) {
    this.#deadline = seconds;
    this.#bar.hidden = seconds === null;
    this.#schedule();
  }

  #count() {
    const now = performance.now();
    if (this.#wasRunning) this.#unsent += (now - this.#lastTick) / 1000;
    this.#lastTick = now;
    this.#wasRunning = !this.#isPaused && !document.hidden && !document.querySelector("dialog[open]");
  }

  #tick() {
    this.#count();
    if (this.#deadline !== null && this.#unsent >= this.#deadline + 0.001 && this.#wasRunning) this.#onDue();
    else this.#schedule();
  }

  #schedule() {
    clearTimeout(this.#timeout);
    if (this.#deadline === null) return;
    const left = Math.max(0, this.#deadline - this.#unsent);
    this.#left.textContent = `${Math.ceil(left)} s`;
    if (this.#wasRunning) this.#timeout = window.setTimeout(() => this.#tick(), ((left % 1) || Math.min(left, 1)) * 1000 + 2);
  }
}
