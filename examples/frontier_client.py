#!/usr/bin/env python3
"""A tiny action game that drives the `frontier` sample through Clew's JSON protocol.

    python3 examples/frontier_client.py               start `clew serve`, and play
    python3 examples/frontier_client.py --port 7341   join `clew sample_worlds/frontier --listen 7341`

`Story` is all that a game needs, and can be copied as it is. `Game` stands in for an engine: it
plays by itself, a frame at a time, and never waits for the story.
"""

import argparse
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

WORLD = pathlib.Path(__file__).resolve().parent.parent / "sample_worlds" / "frontier"


class Story:
    """A connection to Clew. A thread reads it, so that replies and pushes can come at any time."""

    def __init__(self, reader, writer):
        self.writer = writer
        self.ids = itertools.count(1)
        self.unanswered = set()
        self.inbox = queue.Queue()
        threading.Thread(target=self._read, args=(reader,), daemon=True).start()

    @classmethod
    def start(cls, clew, world):
        """Runs Clew as a child, which ends when this process does."""
        child = subprocess.Popen([clew, "serve", world], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return cls(child.stdout, child.stdin)

    @classmethod
    def join(cls, port, token):
        """Connects to a studio that is listening."""
        connection = socket.create_connection(("127.0.0.1", port))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        story = cls(connection.makefile("rb"), connection.makefile("wb"))
        story._write({"token": token})
        return story

    def send(self, **request):
        request["id"] = next(self.ids)
        self.unanswered.add(request["id"])
        self._write(request)

    def receive(self, wait=False):
        """The next reply or push, or None if there is none yet."""
        try:
            reply = self.inbox.get(block=wait)
        except queue.Empty:
            return None
        if reply is None:
            raise ConnectionError("Clew closed the connection")
        self.unanswered.discard(reply.get("id"))
        return reply

    def _write(self, request):
        self.writer.write(json.dumps(request).encode() + b"\n")
        self.writer.flush()

    def _read(self, reader):
        try:
            for line in reader:
                self.inbox.put(json.loads(line))
        except OSError:
            pass
        finally:
            self.inbox.put(None)


class Game:
    """The story's emits spawn enemies and set objectives, and what happens goes back as events."""

    def __init__(self, story):
        self.story = story
        self.latest = None
        self.health = 100
        self.enemies = []
        self.route = []

    def take(self, reply):
        if "status" not in reply:
            raise ConnectionError(reply["error"])
        if not reply["ok"] and reply["code"] not in ("not_awaited", "stale"):
            print(f"? {reply['error']}")
        if reply.get("push"):
            print(f"(the author: {reply['cause']})")
        for output in reply["output"]:
            if output["kind"] == "say":
                print(f"{output['speaker']}: {output['text']}" if "speaker" in output else output["text"])
            elif output["kind"] == "emit":
                print("~", output["name"], *output["args"])
                self.obey(output["name"], *output["args"])
            elif output["kind"] == "note":
                print(f"# {output['text']}")
        self.latest = reply

    def obey(self, name, *args):
        if name == "spawn":
            who, count = args
            self.enemies += [who] * count
        elif name == "follow":
            self.enemies = [who for who in self.enemies if who != args[0]]
        elif name == "objective" and "gulch" in args[0]:
            self.route = [("entered", "mesa"), ("campfire lit",), ("entered", "gulch")]
        elif name == "objective" and "Mercy" in args[0]:
            self.route = [("entered", "mercy")]

    def act(self):
        """What the player does in this frame: talks, shoots, rides, or admires the view."""
        choices = [(at, it) for at, it in enumerate(self.latest["options"]) if it["kind"] == "choice"]
        if choices:
            position, choice = choices[0]
            print(f"> {choice['label']}")
            self.story.send(choose=position, wait=self.latest["wait"])
        elif self.enemies:
            self.health -= 40
            self.report("hurt", self.health)
            self.report("killed", self.enemies.pop())
        else:
            self.report(*(self.route.pop(0) if self.route else ("idle",)))

    def report(self, event, *args):
        print("!", event, *args)
        self.story.send(event=event, args=args)

    def play(self, frame_seconds):
        while self.latest["status"] not in ("won", "lost", "ended"):
            is_story_ready = self.latest["status"] == "waiting" and not self.story.unanswered
            if is_story_ready:
                self.act()
            time.sleep(frame_seconds)
            while reply := self.story.receive():
                self.take(reply)
        print(f"*** {self.latest['status']} ***")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--port", type=int, help="join the studio on this port")
    parser.add_argument("--token", default=os.environ.get("CLEW_TOKEN", ""), help="default: $CLEW_TOKEN")
    parser.add_argument("--clew", default="clew", help="the program to start when there is no --port")
    parser.add_argument("--frame", type=float, default=0.5, metavar="SECONDS", help="the length of a frame")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)

    story = Story.join(options.port, options.token) if options.port else Story.start(options.clew, str(WORLD))
    game = Game(story)
    try:
        greeting = story.receive(wait=True)
    except ConnectionError:
        sys.exit("Clew did not greet the game." + (" Is the token right?" if options.port else ""))
    # The studio's story may be anywhere, as it outlives each run of the game.
    if options.port and greeting["ok"]:
        story.send(restart=True)
        while story.unanswered:
            greeting = story.receive(wait=True)
    game.take(greeting)
    game.play(options.frame)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"frontier_client: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
