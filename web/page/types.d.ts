// The parts of the game protocol (docs/protocol.md) that the page uses, and what `clew export` gives it.

type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

type Output =
  | { kind: "say"; text: string; speaker?: Json; tags?: Json }
  | { kind: "emit"; name: string; args: Json[] }
  | { kind: "note"; text: string };

interface Offer {
  kind: string;
  label: string;
  scope?: string;
  params?: string[];
  args?: Json[];
}

interface Reply {
  ok: boolean;
  error?: string;
  code?: string;
  output: Output[];
  status: "waiting" | "fault" | "won" | "lost" | "ended";
  room: string | null;
  options: Offer[];
  wait: number;
  can_undo: boolean;
  prompt?: { type: string; min: Json; max: Json; text: string | null };
  next_timer?: number | null;
  /** Whether the story can tell that time passes. */
  timed?: boolean;
  locales?: string[];
  value?: unknown;
}

interface Turn {
  input: string | null;
  output: Output[];
}

interface StoryData {
  title: string;
  /** The language that the story is written in. */
  language: string;
  /** In decimal, since it may be too large for a number. With none, each new game has its own. */
  seed: string | null;
  /** What `clew_open` takes, but for the seed. */
  options: { files: Record<string, string> };
  css: string;
  /** By path within `assets/`. */
  assets: Record<string, { type: string; base64: string }>;
}

/** A save as the browser keeps it. */
interface StoredSave {
  /** Clew's own save, as JSON text. */
  save: string;
  /** The last turns, to show if an update of the story makes its history unusable. */
  recent: Turn[];
  time: number;
}
