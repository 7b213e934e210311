#!/usr/bin/env python3
"""A tiny action game that drives the `frontier` sample through Clew's JSON protocol.

    python3 examples/frontier_client.py               start `clew serve`, and play
    python3 examples/frontier_client.py --port 7341   join `clew sample_worlds/frontier --listen 7341`

`Story` is all that a game needs, and can be copied as it is. `Game` stands in for an engine: it
plays by itself, a frame at a time, and never waits for the story.
"""

import argparse
import io
import itertools
import json
import os
import pathlib
import queue
import socket
import subprocess
import sys
import threading
import time
from typing import IO, Any, Optional

WORLD = pathlib.Path(__file__).resolve().parent.parent / "sample_worlds" / "frontier"
STORY_SECONDS_PER_FRAME = 2

Reply = dict[str, Any]


class Story:
    """A connection to Clew. A thread reads it, so that replies and pushes can come at any time."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.writer = writer
        self.ids = itertools.count(1)
        self.unanswered: set[int] = set()
        self.inbox: queue.Queue[Optional[Reply]] = queue.Queue()
        threading.Thread(target=self._read, args=(reader,), daemon=True).start()

    @classmethod
    def start(cls, clew: str, world: str) -> "Story":
        """Runs Clew as a child, which ends when this process does."""
        child = subprocess.Popen([clew, "serve", world], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdout and child.stdin
        return cls(child.stdout, child.stdin)

    @classmethod
    def join(cls, port: int, token: str) -> "Story":
        """Connects to a studio that is listening."""
        connection = socket.create_connection(("127.0.0.1", port))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        story = cls(connection.makefile("rb"), connection.makefile("wb"))
        story._write({"token": token})
        return story

    def send(self, **request: object) -> None:
        number = next(self.ids)
        self.unanswered.add(number)
        self._write({"id": number, **request})

    def receive(self, wait: bool = False) -> Optional[Reply]:
        """The next reply or push, or None if there is none yet."""
        try:
            reply = self.inbox.get(block=wait)
        except queue.Empty:
            return None
        if reply is None:
            raise ConnectionError("Clew closed the connection")
        self.unanswered.discard(reply.get("id", 0))
        return reply

    def _write(self, request: dict[str, object]) -> None:
        self.writer.write(json.dumps(request).encode() + b"\n")
        self.writer.flush()

    def _read(self, reader: IO[bytes]) -> None:
        try:
            for line in reader:
                self.inbox.put(json.loads(line))
        except OSError:
            pass
        finally:
            self.inbox.put(None)


class Game:
    """The story's emits spawn enemies and set objectives, and what happens goes back as events."""

    def __init__(self, story: Story) -> None:
        self.story = story
        self.latest: Reply = {}
        # The reply whose choices are on screen, while the player reads them.
        self.menu: Optional[Reply] = None
        self.health = 100
        self.enemies: list[str] = []
        self.route: list[list[str]] = []

    def take(self, reply: Reply) -> None:
        if "status" not in reply:
            raise ConnectionError(reply["error"])
        if not reply["ok"] and reply["code"] not in ("not_awaited", "stale"):
            print(f"? {reply['error']}")
        if reply.get("push"):
            print(f"(the author: {reply['cause']})")
        for output in reply["output"]:
            flow = f"[{output['flow']}] " if "flow" in output else ""
            if output["kind"] == "say":
                speaker = f"{output['speaker']}: " if "speaker" in output else ""
                print(flow + speaker + output["text"])
            elif output["kind"] == "emit":
                print(flow + "~", output["name"], *output["args"])
                self.obey(output["name"], *output["args"])
            elif output["kind"] == "note":
                print(f"# {output['text']}")
        self.latest = reply

    def obey(self, name: str, *args: Any) -> None:
        if name == "spawn":
            who, count = args
            self.enemies += [who] * count
        elif name == "follow":
            self.enemies = [who for who in self.enemies if who != args[0]]
        elif name == "objective" and "gulch" in args[0]:
            self.route = [["entered", "mesa"], ["campfire lit"], ["entered", "gulch"]]
        elif name == "objective" and "Mercy" in args[0]:
            self.route = [["entered", "mercy"]]

    def act(self) -> None:
        """What the player does in this frame: reads, talks, shoots, rides, or admires the view."""
        self.story.send(elapse=STORY_SECONDS_PER_FRAME)
        if self.menu:
            # Time and a bark have moved the story since this `wait`, and the choice is still good.
            position, choice = choices(self.menu)[0]
            print(f"> {choice['label']}")
            self.story.send(choose=position, wait=self.menu["wait"])
            self.menu = None
        elif choices(self.latest):
            self.menu = self.latest
            self.report("idle")
        elif self.enemies:
            self.health -= 40
            self.report("hurt", self.health)
            self.report("killed", self.enemies.pop())
        else:
            self.report(*(self.route.pop(0) if self.route else ["idle"]))

    def report(self, event: str, *args: object) -> None:
        print("!", event, *args)
        self.story.send(event=event, args=args)

    def play(self, frame_seconds: float) -> None:
        while self.latest["status"] not in ("won", "lost", "ended"):
            is_story_ready = self.latest["status"] == "waiting" and not self.story.unanswered
            if is_story_ready:
                self.act()
            time.sleep(frame_seconds)
            while reply := self.story.receive():
                self.take(reply)
        print(f"*** {self.latest['status']} ***")


def choices(reply: Reply) -> list[tuple[int, Reply]]:
    """The options to show to the player, each with the position that `choose` takes."""
    return [(at, it) for at, it in enumerate(reply["options"]) if it["kind"] == "choice"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--port", type=int, help="join the studio on this port")
    parser.add_argument("--token", default=os.environ.get("CLEW_TOKEN", ""), help="default: $CLEW_TOKEN")
    parser.add_argument("--clew", default="clew", help="the program to start when there is no --port")
    parser.add_argument("--frame", type=float, default=0.5, metavar="SECONDS", help="the length of a frame")
    options = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)

    story = Story.join(options.port, options.token) if options.port else Story.start(options.clew, str(WORLD))
    game = Game(story)
    try:
        greeting = story.receive(wait=True)
    except ConnectionError:
        sys.exit("Clew did not greet the game." + (" Is the token right?" if options.port else ""))
    # The studio's story may be anywhere, as it outlives each run of the game.
    if options.port and greeting and greeting["ok"]:
        story.send(restart=True)
        while story.unanswered:
            greeting = story.receive(wait=True)
    assert greeting
    game.take(greeting)
    game.play(options.frame)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"frontier_client: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
