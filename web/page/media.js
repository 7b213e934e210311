// Pictures, sounds and styles from the story's `assets/` folder.

import { decodeBase64 } from "./engine.js";

/** @typedef {{kind: string, argument: string, description: string}} Cue */

/** The other names of cues, as the tags of ink stories spell them. */
const CUE_NAMES = new Map([["audio", "sound"], ["audioloop", "music"]]);

/**
 * What an `emit`, or the tags of a line, ask of the page.
 * @param {Output} output
 * @returns {Cue[]}
 */
export function cuesOf(output) {
  /** @type {(name: string, args: Json[]) => Cue} */
  const cue = (name, [argument, description]) => {
    const kind = name.trim().toLowerCase();
    return { kind: CUE_NAMES.get(kind) ?? kind, argument: String(argument ?? "").trim(), description: String(description ?? "").trim() };
  };
  if (output.kind === "emit") return [cue(output.name, output.args)];
  const tags = output.kind === "say" ? [output.tags ?? []].flat() : [];
  return tags.map((tag) => {
    const [, name = "", argument = "", description = ""] = /^([^:]*):?([^,]*),?(.*)$/s.exec(String(tag)) ?? [];
    return cue(name, [argument, description]);
  });
}

export class Media {
  /** @type {Map<string, {type: string, base64: string, url?: string}>} */
  #assets = new Map();
  #music = new Audio();
  #isMuted = false;

  /** @param {StoryData["assets"]} assets */
  constructor(assets) {
    for (const [path, asset] of Object.entries(assets)) this.#assets.set(path.normalize().toLowerCase(), asset);
    this.hasSound = Object.values(assets).some((asset) => asset.type.startsWith("audio/"));
    this.#music.loop = true;
    // A browser plays nothing until the player has done something.
    for (const event of ["click", "keydown"]) addEventListener(event, () => this.#resumeMusic());
  }

  /**
   * A name may leave out `assets/` and the extension.
   * @param {string} name
   * @param {string} type How the media type must start.
   */
  url(name, type) {
    const path = name.normalize().toLowerCase().replaceAll("\\", "/").replace(/^(\.\/)?(assets\/)?/, "");
    const fitting = [...this.#assets].filter(([, asset]) => asset.type.startsWith(type));
    const [, asset] = fitting.find(([key]) => key === path) ?? fitting.find(([key]) => key.replace(/\.\w+$/, "") === path) ?? [];
    if (!asset) {
      if (name && type) console.warn(`There is no "${name}" in the story's assets folder.`);
      return null;
    }
    // As a blob, an SVG that is opened in its own tab could run scripts with this page's saves.
    return (asset.url ??= asset.type.startsWith("image/svg")
      ? `data:${asset.type};base64,${asset.base64}`
      : URL.createObjectURL(new Blob([decodeBase64(asset.base64)], { type: asset.type })));
  }

  /** @param {string} css */
  withAssets(css) {
    return css.replace(/url\(\s*(["']?)(.*?)\1\s*\)/g, (whole, _, name) => {
      const url = this.url(name, "");
      return url ? `url("${url}")` : whole;
    });
  }

  /** @param {string} name */
  playSound(name) {
    const url = this.url(name, "audio/");
    if (url && !this.#isMuted) new Audio(url).play().catch(() => {});
  }

  /** @param {string} name Any that is no sound stops the music. */
  playMusic(name) {
    const url = this.url(name, "audio/");
    if (url === this.#music.getAttribute("src")) return;
    this.#music.pause();
    if (url) this.#music.src = url;
    else this.#music.removeAttribute("src");
    this.#resumeMusic();
  }

  /** @param {boolean} isMuted */
  setMuted(isMuted) {
    this.#isMuted = this.#music.muted = isMuted;
  }

  #resumeMusic() {
    if (this.#music.hasAttribute("src") && this.#music.paused) this.#music.play().catch(() => {});
  }
}
