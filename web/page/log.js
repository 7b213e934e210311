// The story so far, as the player reads it.

import { byId, element } from "./dom.js";
import { Media, cuesOf } from "./media.js";

/** Earlier turns are only in the transcript, so that a long game stays quick. */
const MAX_TURNS = 300;

export class Log {
  #root = byId("log", HTMLElement);
  #media;

  /** @param {Media} media */
  constructor(media) {
    this.#media = media;
  }

  /**
   * Shows a new turn with its sounds, and gives its element unless it shows nothing.
   * @param {Turn} turn
   */
  add(turn) {
    for (const { kind, argument } of turn.output.flatMap(cuesOf)) {
      if (kind === "sound") this.#media.playSound(argument);
      if (kind === "music") this.#media.playMusic(argument);
    }
    this.#root.ariaLive = "polite";
    return this.#append(turn);
  }

  /**
   * Shows these turns in place of all, in silence but for the music that they leave playing.
   * @param {Turn[]} turns
   */
  replace(turns) {
    const cues = turns.flatMap((turn) => turn.output.flatMap(cuesOf));
    this.#media.playMusic(cues.findLast((cue) => cue.kind === "music")?.argument ?? "");
    this.#root.ariaLive = "off";
    this.#root.replaceChildren();
    return turns.slice(-MAX_TURNS).map((turn) => this.#append(turn)).findLast(Boolean) ?? null;
  }

  /** @param {Turn} turn */
  #append({ input, output }) {
    const section = element("div", "turn");
    if (input !== null) section.append(paragraph("input", input));
    for (const item of output) {
      const cues = cuesOf(item);
      if (cues.some((cue) => cue.kind === "clear" && !cue.argument)) {
        this.#root.replaceChildren();
        section.replaceChildren();
      }
      section.append(...cues.flatMap((cue) => (cue.kind === "image" ? this.#picture(cue) : [])));
      if (item.kind !== "say" || !item.text.trim()) continue;
      const line = paragraph("say", item.text.replace(/\n+$/, ""));
      const classes = cues.flatMap((cue) => (cue.kind === "class" ? cue.argument.split(/\s+/) : []));
      line.classList.add(...classes.filter(Boolean));
      if (item.speaker != null) {
        line.dataset.speaker = String(item.speaker);
        line.prepend(element("b", "speaker", String(item.speaker)), " ");
      }
      section.append(line);
    }
    if (!section.hasChildNodes()) return null;
    this.#root.append(section);
    if (this.#root.childElementCount > MAX_TURNS) this.#root.firstElementChild?.remove();
    return section;
  }

  /** @param {import("./media.js").Cue} cue */
  #picture({ argument, description }) {
    const url = this.#media.url(argument, "image/");
    if (!url) return description ? [paragraph("say", description)] : [];
    return [Object.assign(element("img", "picture"), { src: url, alt: description })];
  }
}

/**
 * @param {string} className
 * @param {string} text
 */
function paragraph(className, text) {
  return Object.assign(element("p", className, text), { dir: "auto" });
}

/** @param {Turn[]} turns */
export function transcriptText(turns) {
  /** @param {Output} item */
  const said = (item) => (item.kind === "say" ? [item.speaker == null ? item.text : `${item.speaker}: ${item.text}`] : []);
  const lines = turns.flatMap(({ input, output }) => [...(input === null ? [] : [`\n> ${input}`]), ...output.flatMap(said)]);
  return `${lines.join("\n").trim()}\n`;
}
