//! What each key of a world's JSON holds, which guides highlighting and completion.

use Holds::{
    Any, Awaited, Block, Expr, Flag, Id, List, Map, Number, Object, OneOf, Params, Prose, Text,
};

use super::{ITEMS, NPCS, ROOMS};
use crate::load::SymbolKind::{self, Action, Event, Node};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holds {
    Any,
    Text,
    /// Text for the player, which may have `{expr}` in it.
    Prose,
    Expr,
    /// A block as a string, or as an object.
    Block,
    /// What follows the name of a block.
    Params,
    /// An event's name, then patterns for its arguments.
    Awaited,
    Flag,
    Number,
    Id(&'static [SymbolKind]),
    OneOf(&'static [&'static str]),
    /// The keys come in groups, as several kinds of object share some.
    Object(&'static [&'static [Key]]),
    List(&'static Holds),
    Map(&'static Holds),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub name: &'static str,
    pub holds: Holds,
    pub help: &'static str,
}

impl Holds {
    /// The keys that an object in this place may have.
    pub fn keys(self) -> impl Iterator<Item = &'static Key> {
        let groups = match self {
            Object(groups) => groups,
            Block => &[BLOCK],
            _ => &[],
        };
        groups.iter().copied().flatten()
    }

    pub fn member(self, name: &str) -> Self {
        if let Map(values) = self {
            return *values;
        }
        // A stray bracket loses the place, but these keys mean the same wherever they are.
        let mut known = self.keys().chain(&[SEQUENCE, IF]).chain(DESCRIPTIONS);
        known.find(|key| key.name == name).map_or(Any, |key| key.holds)
    }

    pub fn element(self) -> Self {
        if let List(element) = self { *element } else { Any }
    }
}

/// The attributes that the engine gives a meaning to.
pub const ENGINE_ATTRIBUTES: [&str; 12] = [
    "id",
    "name",
    "location",
    "contents",
    "hidden",
    "short_desc",
    "long_desc",
    "aliases",
    "portable",
    "can_enter",
    "text_no_entry",
    "environment",
];

const fn key(name: &'static str, holds: Holds, help: &'static str) -> Key {
    Key { name, holds, help }
}

/// A whole file: sections, or a single action.
pub const FILE: Holds = Object(&[SECTIONS, CLASSIC_SECTIONS, ACTION]);

const SECTIONS: &[Key] = &[
    key("player", Object(&[PLAYER]), "Where and how the story starts"),
    key("variables", Map(&Any), "Story-wide variables, with their first values"),
    key("rooms", List(&Object(&[&[ID], DESCRIPTIONS, ROOM, ENTITY])), "The places"),
    key("items", List(&Object(&[&[ID], DESCRIPTIONS, ITEM, ENTITY])), "The things"),
    key("npcs", List(&Object(&[&[ID], DESCRIPTIONS, NPC, ENTITY])), "The characters"),
    key("actions", List(&Object(&[ACTION])), "Subroutines and commands"),
    key("events", List(&Object(&[EVENT])), "What a game can send"),
    key("global_events", List(&Object(&[HANDLER])), "Events that are taken at every wait"),
    key("globalconditions", List(&Object(&[CONDITION])), "Checked after each input"),
    key("clew", Number, "The version of the language"),
];

const ID: Key = key("id", Text, "The name that the rest of the world uses");
const IF: Key = key("if", Expr, "Applies only while this holds");
const ONCE: Key = key("once", Flag, "Applies only the first time");
const SEQUENCE: Key = key("sequence", List(&Block), "The blocks to run");
const TEXT_FAIL: Key = key("text_fail", Prose, "Said when the condition does not hold");
const INVENTORY: Key = key("inventory", List(&Id(&[ITEMS])), "The items carried at the start");
const PARAMS: Key = key("params", List(&Text), "Each a name, or name:type");
const FREE: Key = key("free", Flag, "Takes no turn");
const TAGS: Key = key("tags", List(&Text), "Passed to the game");

const DESCRIPTIONS: &[Key] = &[
    key("short_desc", Prose, "The brief description"),
    key("long_desc", Prose, "What `look` shows"),
];

const PLAYER: &[Key] = &[
    key("start_room", Id(&[ROOMS]), "The first room"),
    key("intro_text", Prose, "Shown before anything else"),
    key("start_action", Id(&[Action]), "Runs at the start"),
    key("each_turn", Id(&[Action]), "Runs after every turn"),
    INVENTORY,
];

const ENTITY: &[Key] = &[
    key("actions", List(&Object(&[VERB])), "What the player can do with it"),
    key("name", Prose, "What the player calls it"),
    key("aliases", List(&Text), "Other names that the player can type"),
    key("hidden", Flag, "Out of reach until this is unset"),
];

const ROOM: &[Key] = &[
    key("connections", List(&Object(&[EXIT])), "The ways out"),
    key("items", List(&Id(&[ITEMS])), "The items that start here"),
    key("action_on_entry", Id(&[Action]), "Runs when the player comes in"),
    key("can_enter", Flag, "False keeps the player out"),
    key("text_no_entry", Prose, "Said when the player is kept out"),
    key("environment", Text, "Decides which commands work here"),
];

const EXIT: &[Key] = &[
    key("direction", OneOf(&["north", "south", "east", "west", "up", "down"]), "The way to go"),
    key("to", Id(&[ROOMS]), "The room that it leads to"),
    IF,
    TEXT_FAIL,
];

const ITEM: &[Key] = &[key("portable", Flag, "Can be taken and dropped")];

const NPC: &[Key] = &[
    key("in", Id(&[ROOMS]), "The room that it starts in"),
    INVENTORY,
    key("dialogue", DIALOGUE, "What `talk` starts"),
];

const DIALOGUE: Holds = Object(&[&[
    key("nodes", List(&Object(&[NODE])), "What the character says, starting with the first"),
    key("edges", List(&Object(&[EDGE])), "What the player can answer"),
]]);

const NODE: &[Key] = &[
    ID,
    key("npc_dialogue", Prose, "What the character says"),
    SEQUENCE,
    key("actions", List(&Object(&[HANDOVER])), "Items that change hands"),
];

const HANDOVER: &[Key] = &[
    key("action", OneOf(&["GIVE_ITEM", "TAKE_ITEM"]), "Which way the item goes"),
    key("action_id", Id(&[ITEMS]), "The item"),
];

const EDGE: &[Key] = &[
    key("quip", Prose, "What the player says"),
    key("from_id", Id(&[Node]), "The node that offers it"),
    key("to_id", Id(&[Node]), "The node that it leads to"),
    IF,
    NEEDS,
];

const VERB: &[Key] = &[
    key("call", Text, "The verb that the player types"),
    SEQUENCE,
    key("action_id", Id(&[Action]), "The action to run"),
    key("params", Expr, "The action's arguments"),
    key("with", Id(&[ITEMS, NPCS]), "The second thing, which becomes `target`"),
    IF,
    TEXT_FAIL,
    FREE,
];

const ACTION: &[Key] = &[
    key("id", Text, "A subroutine's name, then its <parameters>"),
    SEQUENCE,
    key("action", Text, "A command's verb"),
    key("help", Prose, "Shown by `help`"),
    key("patterns", List(&Text), "What the player types, with <slots>"),
    key("target", Flag, "Takes an item or a character"),
    key("environments", List(&Text), "Where the command works"),
    FREE,
];

const BLOCK: &[Key] = &[
    key("block", Block, "The block's name"),
    key("params", Params, "What follows the name"),
    key("options", List(&Object(&[OPTION])), "What the story waits for"),
    key("speaker", Text, "Who says it"),
    key("cycle", List(&Prose), "Texts said in turn"),
    key("shuffle", List(&Prose), "Texts said in a random order"),
    key("id", Text, "A name that outlasts rewording"),
    TAGS,
];

const OPTION: &[Key] = &[
    key("option", Prose, "A choice shown to the player"),
    SEQUENCE,
    key("event", Awaited, "A declared event, then what its arguments must be"),
    key("wild", Text, "An event that needs no declaration"),
    IF,
    ONCE,
    key("for", Expr, "NAME in LIST: one option for each"),
    key("fallback", Flag, "Runs when nothing else is on offer"),
    key("id", Text, "A name that outlasts rewording"),
    TAGS,
];

const EVENT: &[Key] = &[ID, PARAMS, key("examples", List(&Any), "Lists of arguments to try")];

const HANDLER: &[Key] = &[
    key("id", Id(&[Event]), "The event"),
    key("action", Id(&[Action]), "The action to run"),
    SEQUENCE,
    PARAMS,
    IF,
    ONCE,
];

const CONDITION: &[Key] = &[
    ID,
    key("conditions", List(&Expr), "All must hold"),
    key("actions", List(&Id(&[Action])), "The actions to run"),
    key("trigger_once_only", Flag, "Fires only the first time"),
];

const CLASSIC_SECTIONS: &[Key] = &[
    key("GAME", Object(&[GAME]), "chiventure's start and end"),
    key("ROOMS", Map(&Object(&[DESCRIPTIONS, ROOM])), "chiventure's rooms, by id"),
    key("ITEMS", Map(&Object(&[DESCRIPTIONS, CLASSIC_ITEM])), "chiventure's items, by id"),
    key("NPCS", Map(&Object(&[DESCRIPTIONS, CLASSIC_NPC])), "chiventure's characters, by id"),
    key("QUESTS", List(&Any), "chiventure's quests"),
    key("CLASSES", Map(&Any), "chiventure's classes, by id"),
];

const GAME: &[Key] = &[
    key("start", Id(&[ROOMS]), "The first room"),
    key("intro", Prose, "Shown before anything else"),
    key("end", Object(&[&[key("in_room", Id(&[ROOMS]), "Reaching it wins")]]), "How to win"),
];

const ITEM_ID: Key = key("item_id", Id(&[ITEMS]), "The item");
const NEEDS: Key = key(
    "conditions",
    List(&Object(&[&[key("type", OneOf(&["INVENTORY"]), "The kind of condition"), ITEM_ID]])),
    "Items that the player must hold",
);

const CLASSIC_ITEM: &[Key] = &[
    key("in", Id(&[ROOMS]), "The room that it starts in"),
    key("actions", List(&Object(&[CLASSIC_VERB])), "What the player can do with it"),
];

const CLASSIC_VERB: &[Key] = &[
    key("action", Text, "The verb that the player types"),
    key("text_success", Prose, "Said when it works"),
    TEXT_FAIL,
    NEEDS,
    SEQUENCE,
];

const CLASSIC_NPC: &[Key] = &[
    key("in", Id(&[ROOMS]), "The room that it starts in"),
    key("inventory", List(&Object(&[&[ITEM_ID]])), "Its stock"),
    key("dialogue", DIALOGUE, "What `talk` starts"),
];
