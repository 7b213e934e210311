// What the browser keeps for one story. A browser may refuse to keep anything.

export class Store {
  #prefix;

  /** @param {string} title */
  constructor(title) {
    this.#prefix = `clew/1/${encodeURIComponent(title)}/`;
  }

  /** @param {string} key */
  get(key) {
    try {
      return localStorage.getItem(this.#prefix + key);
    } catch {
      return null;
    }
  }

  /**
   * Tells whether it was kept.
   * @param {string} key
   * @param {string | null} value
   */
  set(key, value) {
    try {
      if (value === null) localStorage.removeItem(this.#prefix + key);
      else localStorage.setItem(this.#prefix + key, value);
      return true;
    } catch {
      return false;
    }
  }

  /**
   * @param {string} key
   * @returns {StoredSave | null}
   */
  getSave(key) {
    const text = this.get(key);
    if (text === null) return null;
    try {
      const { save, recent, time } = JSON.parse(text);
      if (typeof save === "string" && Array.isArray(recent)) return { save, recent, time };
    } catch {
      // The engine says what is wrong with it.
    }
    return { save: text, recent: [], time: 0 };
  }

  /** The named saves, newest first. */
  namedSaves() {
    const start = `${this.#prefix}save/`;
    /** @type {string[]} */
    let keys = [];
    try {
      keys = Object.keys(localStorage);
    } catch {
      // Then there are none.
    }
    const names = keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
    const saves = names.flatMap((name) => {
      const stored = this.getSave(`save/${name}`);
      return stored ? [{ name, stored }] : [];
    });
    return saves.sort((a, b) => b.stored.time - a.stored.time);
  }
}
