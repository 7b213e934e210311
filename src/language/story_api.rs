//! The `story` table that Lua scripts are given.

use crate::load::SymbolKind::{self, Action, Attribute, Event, Variable};
use crate::load::keys::{ITEM, NPC, ROOM};

pub struct Member {
    pub syntax: &'static str,
    pub summary: &'static str,
    /// What its fields or its quoted arguments name.
    pub names: &'static [SymbolKind],
}

impl Member {
    pub fn find(name: &str) -> Option<&'static Self> {
        MEMBERS.iter().find(|member| member.name() == name)
    }

    pub fn name(&self) -> &'static str {
        self.syntax.split(['(', '{']).next().unwrap_or_default()
    }
}

const fn member(
    syntax: &'static str,
    summary: &'static str,
    names: &'static [SymbolKind],
) -> Member {
    Member { syntax, summary, names }
}

pub const MEMBERS: &[Member] = &[
    member("vars", "The story's variables", &[Variable]),
    member("player", "The player", &[Attribute]),
    member("room", "The room that the player is in", &[Attribute]),
    member("self", "The owner of the running call", &[Attribute]),
    member("target", "What the command is aimed at", &[Attribute]),
    member("items", "Every item, by id", &[ITEM]),
    member("rooms", "Every room, by id", &[ROOM]),
    member("npcs", "Every character, by id", &[NPC]),
    member("say(text)", "Show text", &[]),
    member("emit(name, …)", "Tell the game to do something", &[]),
    member("call(action, …)", "Run an action, and give its result", &[Action]),
    member("has(item)", "Whether the player carries it", &[ITEM]),
    member("give(item)", "Put it in the inventory", &[ITEM]),
    member("remove(item)", "Take it out of play", &[ITEM, NPC]),
    member("move(thing, place)", "Put it in a room, or give it to a character", &[ITEM, NPC, ROOM]),
    member("teleport(room)", "Move the player", &[ROOM]),
    member("choose{label, …}", "Wait for a choice, and give its number from 1", &[]),
    member("wait(event, …)", "Wait for an event, and give its name and arguments", &[Event]),
    member("win()", "End the story with a win", &[]),
    member("lose()", "End the story with a loss", &[]),
];
