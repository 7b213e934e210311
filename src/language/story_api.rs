//! The `story` table that Lua scripts are given.

use super::{ITEMS, NPCS, ROOMS};
use crate::load::SymbolKind::{self, Action, Attribute, Event, Variable};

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
    member("items", "Every item, by id", &[ITEMS]),
    member("rooms", "Every room, by id", &[ROOMS]),
    member("npcs", "Every character, by id", &[NPCS]),
    member("say(text)", "Show text", &[]),
    member("emit(name, …)", "Tell the game to do something", &[]),
    member("call(action, …)", "Run an action, and give its result", &[Action]),
    member("has(item)", "Whether the player carries it", &[ITEMS]),
    member("give(item)", "Put it in the inventory", &[ITEMS]),
    member("remove(item)", "Take it out of play", &[ITEMS, NPCS]),
    member(
        "move(thing, place)",
        "Put it in a room, or give it to a character",
        &[ITEMS, NPCS, ROOMS],
    ),
    member("teleport(room)", "Move the player", &[ROOMS]),
    member("choose{label, …}", "Wait for a choice, and give its number from 1", &[]),
    member("wait(event, …)", "Wait for an event, and give its name and arguments", &[Event]),
    member("win()", "End the story with a win", &[]),
    member("lose()", "End the story with a loss", &[]),
];
