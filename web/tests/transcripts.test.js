// Plays stories at random in WebAssembly and natively, and compares every reply.
// $CLEW_STORIES may name more worlds, one on each line.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { Engine, compileRuntime } from "../page/engine.js";
import { CLEW, ROOT, exportPage, writeWorld } from "./support.js";

const PLAYS = Number(process.env.CLEW_PLAYS ?? 3);
const INPUTS = 60;

/** Waits in every kind of place, errors that are caught, and what a C library could do its own way. */
const LUA = `
local function deep(n) if n == 0 then return story.choose{'a', 'b'} end return (select(2, pcall(deep, n - 1))) end
local function overflow() ('a'):gsub('.', overflow) end
function play()
  local list = {5, 3, 8}
  table.sort(list, function(a, b) story.say(story.choose{'x', 'y'}) return a < b end)
  story.say(table.concat(list, ' '), deep(50), math.random(100), tostring({}), tostring(print), tostring(type))
  for word in coroutine.wrap(function() for i = 1, 2 do coroutine.yield(story.call('double', story.choose{'p', 'q'})) end end) do
    story.say(word, pcall(error, 'caught'))
  end
  story.say(pcall(overflow))
  story.say(('%5.2f %g %q %x'):format(math.pi, 1e100, 0.1, -1), 2 ^ 53, math.mininteger // -1, 10 ^ 0.5, 1 / 0, tonumber('0x1p4'))
  story.say(load('return ' .. ('('):rep(150) .. '1' .. (')'):rep(150))(), #('x'):rep(1e6), utf8.char(233), 'a' < 'B')
  if story.choose{'spin', 'hoard', 'return'} == 1 then while true do pcall(error) end end
  if story.choose{'hoard', 'return'} == 1 then local s = 'x' while true do s = s .. s end end
end`;

const worlds = [
  ...readdirSync(join(ROOT, "sample_worlds")).map((name) => join(ROOT, "sample_worlds", name)),
  writeWorld({
    "world.json": {
      player: { start_action: "loop" },
      actions: [
        { id: "loop", sequence: ["lua 'a.lua' 'play'", "goto loop"] },
        { id: "double <n>", sequence: ["return n * 2"] },
      ],
    },
    "a.lua": LUA,
  }),
  ...(process.env.CLEW_STORIES ?? "").split("\n").filter(Boolean),
];

/**
 * @param {Reply} reply
 * @param {(count: number) => number} pick
 * @returns {object}
 */
function anyRequest({ options, prompt, next_timer }, pick) {
  if (next_timer != null && pick(3) === 0) return { elapse: next_timer };
  if (prompt) return { text: prompt.type === "string" ? "Ann" : String(prompt.min ?? 1) };
  const position = pick(options.length || 1);
  const offer = options[position];
  if (offer?.kind === "event") return { event: offer.label, args: offer.args?.map((arg) => arg ?? 1 + pick(5)) };
  return { choose: position };
}

/** @param {Reply} reply */
const shown = ({ ok, output, status, room, options, prompt, next_timer }) => ({ ok, output, status, room, options, prompt, next_timer });

for (const world of worlds) {
  test(`${world} plays as it does natively`, async () => {
    const html = readFileSync(exportPage(world), "utf8");
    /** @param {string} id */
    const embedded = (id) => html.split(`<script id="${id}"`)[1]?.split("</script>")[0]?.replace(/^[^>]*>/, "") ?? "";
    const [runtime, { options }] = [await compileRuntime(embedded("runtime")), JSON.parse(embedded("data"))];
    for (let seed = 1; seed <= PLAYS; seed++) {
      const engine = await Engine.open(runtime, JSON.stringify({ ...options, seed, max_steps: 1e6 }));
      const child = spawn(CLEW, ["serve", world, "--seed", String(seed), "--max-steps", "1000000"], { stdio: ["pipe", "pipe", "ignore"] });
      const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      /** @type {(request: object) => Promise<Reply>} */
      const native = async (request) => (child.stdin.write(`${JSON.stringify(request)}\n`), JSON.parse((await lines.next()).value));
      try {
        let [reply, state] = [engine.greeting, seed];
        assert.deepEqual(shown(reply), shown(JSON.parse((await lines.next()).value)));
        for (let count = 0; count < INPUTS && reply.status === "waiting"; count++) {
          const request = anyRequest(reply, (count) => (state = (state * 48271) % 2147483647) % count);
          reply = engine.request(request);
          assert.deepEqual(shown(reply), shown(await native(request)));
          if (count % 10 === 2) assert.deepEqual(engine.request({ save: true }).value, (await native({ save: true })).value);
        }
      } finally {
        child.kill();
      }
    }
  });
}
