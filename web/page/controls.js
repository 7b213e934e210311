// What the player can do now: choices, the command line, prompts, and the end of the story.

import { button, byId, element } from "./dom.js";

/** @typedef {(request: object, shown: string) => void} Send */

const ENDINGS = {
  won: "You have won.",
  lost: "You have lost.",
  ended: "The end.",
  fault: "The story has stopped on an error. You can undo, or report the problem to its author.",
};

export class Controls {
  #root = byId("controls", HTMLElement);
  #choices = byId("choices", HTMLOListElement);
  #events = byId("events", HTMLElement);
  #form = byId("command", HTMLFormElement);
  #line = byId("line", HTMLInputElement);
  #send;
  #wait = 0;
  /** What is drawn, so that the passing of time does not take the focus from it. */
  #drawn = "";
  /** @type {string[]} */
  #history = [];
  #historyPosition = 0;
  #draft = "";

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    this.#line.addEventListener("keydown", (event) => this.#recall(event));
    addEventListener("keydown", (event) => this.#chooseByNumber(event));
  }

  /** @param {Reply} reply */
  show({ status, options, prompt, room, wait, next_timer }) {
    this.#wait = wait;
    const offers = JSON.stringify([status, options, prompt]);
    if (offers === this.#drawn) return;
    this.#drawn = offers;
    const hadFocus = this.#root.contains(document.activeElement);

    const choices = options.flatMap((offer, position) => (offer.kind === "choice" ? [this.#choice(offer, position)] : []));
    this.#choices.replaceChildren(...choices);
    const takesCommands = options.some((offer) => offer.kind === "command") || (room !== null && options.length === 0);
    this.#form.hidden = status !== "waiting" || !(prompt || takesCommands);
    this.#showPrompt(prompt);

    // A story that is written for a game would otherwise be stuck here.
    const needsEvent = choices.length === 0 && this.#form.hidden && next_timer == null;
    const events = options.filter((offer) => offer.kind === "event" && (needsEvent || offer.scope !== "global"));
    this.#events.replaceChildren(...events.map((offer) => this.#event(offer)));

    byId("ending", HTMLElement).hidden = status === "waiting";
    byId("ending-text", HTMLElement).textContent = status === "waiting" ? "" : ENDINGS[status];
    byId("ending-report", HTMLElement).hidden = status !== "fault";
    if (hadFocus) this.focus();
  }

  focus() {
    (this.#form.hidden ? this.#root : this.#line).focus({ preventScroll: true });
  }

  /** @param {Reply["prompt"]} prompt */
  #showPrompt(prompt) {
    const label = byId("question", HTMLLabelElement);
    label.textContent = prompt?.text || (prompt ? "Your answer" : "What do you do?");
    label.classList.toggle("unseen", !prompt?.text);
    const isNumber = prompt?.type === "integer" || prompt?.type === "float";
    const hasRange = isNumber && prompt.min !== null && prompt.max !== null;
    this.#line.placeholder = hasRange ? `${prompt.min} to ${prompt.max}` : prompt ? "" : "What do you do?";
    // A phone's number pad has no minus sign.
    const isUnsigned = isNumber && typeof prompt.min === "number" && prompt.min >= 0;
    this.#line.inputMode = isUnsigned && prompt.type === "integer" ? "numeric" : "text";
  }

  /**
   * @param {Offer} offer
   * @param {number} position
   */
  #choice({ label }, position) {
    const choose = button(label, () => this.#send({ choose: position, wait: this.#wait }, label));
    const item = element("li", "", Object.assign(choose, { dir: "auto" }));
    // The second click of a double click would land on the next wait's choice.
    item.addEventListener("click", (event) => event.detail === 2 && event.stopPropagation(), true);
    return item;
  }

  /** @param {Offer} offer */
  #event({ label, params = [], args = [] }) {
    const fields = params.map((param, at) =>
      Object.assign(element("input", ""), { ariaLabel: param, placeholder: param, value: String(args[at] ?? "") }),
    );
    const form = element("form", "", element("button", "", label), ...fields);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const typed = fields.map((field) => field.value.trim());
      const values = typed.map((text, at) => (params[at]?.endsWith(":string") ? text : parseArgument(text)));
      this.#send({ event: label, args: fields.length ? values : args }, [label, ...typed].join(" "));
    });
    return form;
  }

  #submit() {
    const text = this.#line.value;
    if (text.trim() && text !== this.#history.at(-1)) this.#history.push(text);
    this.#historyPosition = this.#history.length;
    this.#line.value = "";
    this.#send({ text, wait: this.#wait }, text);
  }

  /** @param {KeyboardEvent} event */
  #recall(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const position = this.#historyPosition + (step ?? 0);
    if (!step || event.isComposing || position < 0 || position > this.#history.length) return;
    event.preventDefault();
    if (this.#historyPosition === this.#history.length) this.#draft = this.#line.value;
    this.#historyPosition = position;
    this.#line.value = this.#history[position] ?? this.#draft;
  }

  /** @param {KeyboardEvent} event */
  #chooseByNumber(event) {
    const isElsewhere = event.target instanceof HTMLInputElement || document.querySelector("dialog[open]");
    if (isElsewhere || event.repeat || event.ctrlKey || event.metaKey || event.altKey || !/^[1-9]$/.test(event.key)) return;
    event.preventDefault();
    this.#choices.querySelectorAll("button")[Number(event.key) - 1]?.click();
  }
}

/** @param {string} text */
function parseArgument(text) {
  return /^(-?\d+(\.\d+)?|true|false)$/.test(text) ? { true: true, false: false }[text] ?? Number(text) : text;
}
