//! What each key of a world's JSON holds, which guides highlighting, completion and the schema.

use Holds::{
    Any, Awaited, Block, Branch, Entity, Expr, Flag, Id, List, Map, Number, Object, OneOf, Params,
    Prose, Text,
};

use super::{ITEMS, NPCS, ROOMS};
use crate::load::SymbolKind::{self, Action, Event, Node};
use crate::world::EntityKind;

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
    /// An object whose other keys are attributes.
    Entity(&'static [&'static [Key]]),
    /// A task in a quest's tree, with the branches under it.
    Branch,
    List(&'static Holds),
    Map(&'static Holds),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub name: &'static str,
    pub holds: Holds,
    pub help: &'static str,
    pub is_required: bool,
    /// A less usual form that its value may take.
    pub other: Option<Holds>,
}

impl Key {
    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    const fn or(self, other: Holds) -> Self {
        Self { other: Some(other), ..self }
    }
}

impl Holds {
    /// The keys that an object in this place may have.
    pub fn keys(self) -> impl Iterator<Item = &'static Key> {
        let groups = match self {
            Object(groups) | Entity(groups) => groups,
            Branch => &[BRANCH],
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
    Key { name, holds, help, is_required: false, other: None }
}

/// A whole file: sections, or a single action.
pub const FILE: Holds = Object(&[SECTIONS, CLASSIC_SECTIONS, ACTION, COMMAND]);
pub const FILE_OF_SECTIONS: Holds = Object(&[SECTIONS, CLASSIC_SECTIONS]);
pub const LONE_ACTION: Holds = Object(&[ACTION, COMMAND]);

const SECTIONS: &[Key] = &[
    key("player", Entity(&[PLAYER]), "Where and how the story starts"),
    key("variables", Map(&Any), "Story-wide variables, with their first values"),
    key("rooms", List(&Entity(&[&[ID], DESCRIPTIONS, ROOM, ENTITY])), "The places"),
    key("items", List(&Entity(&[&[ID], DESCRIPTIONS, ITEM, ENTITY])), "The things"),
    key("npcs", List(&Entity(&[&[ID], DESCRIPTIONS, NPC, ENTITY])), "The characters"),
    key("actions", List(&LONE_ACTION), "Subroutines and commands"),
    key("events", List(&Object(&[EVENT])), "What a game can send").or(List(&Text)),
    key("global_events", List(&Object(&[HANDLER])), "Events that are taken at every wait"),
    key("globalconditions", List(&Object(&[CONDITION])), "Checked after each input"),
    key("clew", Number, "The version of the language"),
];

const ID: Key = key("id", Text, "The name that the rest of the world uses").required();
const IF: Key = key("if", Expr, "Applies only while this holds").or(List(&Expr));
const ONCE: Key = key("once", Flag, "Applies only the first time");
const SEQUENCE: Key = key("sequence", List(&Block), "The blocks to run");
const TEXT_FAIL: Key = key("text_fail", Prose, "Said when the condition does not hold");
const INVENTORY: Key = key("inventory", List(&Id(&[ITEMS])), "The items carried at the start");
const PARAMS: Key = key("params", List(&Text), "Each a name, or name:type");
const TAGS: Key = key("tags", List(&Text), "Passed to the game").or(Any);
const SPEAKER: Key = key("speaker", Text, "Who says it").or(Any);
const LASTING_ID: Key = key("id", Text, "A name that outlasts rewording");
const NOTE: Key = key("help", Text, "What it is for");

const DESCRIPTIONS: &[Key] = &[
    key("short_desc", Prose, "The brief description"),
    key("long_desc", Prose, "What `look` shows"),
];

const PLAYER: &[Key] = &[
    key("start_room", Id(&[ROOMS]), "The first room"),
    key("intro_text", Prose, "Shown before anything else"),
    key("start_action", Id(&[Action]), "Runs at the start").or(List(&Block)),
    key("each_turn", Id(&[Action]), "Runs after every turn").or(List(&Block)),
    INVENTORY,
];

const ENTITY: &[Key] = &[
    key("actions", List(&Object(&[VERB, COMMAND])), "What the player can do with it"),
    key("name", Prose, "What the player calls it"),
    key("aliases", List(&Text), "Other names that the player can type"),
    key("hidden", Flag, "Out of reach until this is unset"),
];

const ROOM: &[Key] = &[
    key("connections", List(&Object(&[EXIT])), "The ways out"),
    key("items", List(&Id(&[ITEMS])), "The items that start here"),
    key("action_on_entry", Id(&[Action]), "Runs when the player comes in").or(List(&Block)),
    key("can_enter", Flag, "False keeps the player out"),
    key("text_no_entry", Prose, "Said when the player is kept out"),
    key("environment", Text, "Decides which commands work here"),
];

const EXIT: &[Key] = &[
    key("direction", OneOf(&["north", "south", "east", "west", "up", "down"]), "The way to go")
        .required(),
    key("to", Id(&[ROOMS]), "The room that it leads to").required(),
    IF,
    TEXT_FAIL,
];

const ITEM: &[Key] = &[
    key("portable", Flag, "Can be taken and dropped"),
    key("in", Id(&[ROOMS, NPCS]), "Where it starts"),
];

const NPC: &[Key] = &[
    key("in", Id(&[ROOMS]), "The room that it starts in"),
    INVENTORY.or(List(&Object(&[&[ITEM_ID]]))),
    key("dialogue", DIALOGUE, "What `talk` starts"),
    key("Quests", List(&Object(&[&[QUEST_NAME, TOPIC]])), "The quests that talking can start"),
    key("Tasks", List(&Object(&[&[TASK_NAME, TOPIC]])), "The tasks that change what it says"),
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
    SPEAKER,
    TAGS,
];

const HANDOVER: &[Key] = &[
    key("action", OneOf(&["GIVE_ITEM", "TAKE_ITEM"]), "Which way the item goes"),
    key("action_id", Id(&[ITEMS]), "The item"),
];

const EDGE: &[Key] = &[
    key("quip", Prose, "What the player says").required(),
    key("from_id", Id(&[Node]), "The node that offers it").required(),
    key("to_id", Id(&[Node]), "The node that it leads to").required(),
    IF,
    NEEDS,
    ONCE,
    LASTING_ID,
    TAGS,
];

const VERB: &[Key] = &[
    key("call", Text, "The verb that the player types"),
    SEQUENCE,
    key("action_id", Id(&[Action]), "The action to run"),
    key("params", Expr, "The action's arguments").or(List(&Any)),
    key("with", Id(&[ITEMS, NPCS]), "The second thing, which becomes `target`"),
    key("action", Text, "The action to run or, with no `call`, the verb"),
    key("text_success", Prose, "Said when it works"),
    NEEDS,
];

const ACTION: &[Key] = &[
    key("id", Text, "A subroutine's name, then its <parameters>"),
    SEQUENCE.required(),
    key("action", Text, "A command's verb"),
];

const COMMAND: &[Key] = &[
    IF,
    TEXT_FAIL,
    key("help", Prose, "Shown by `help`"),
    key("patterns", List(&Text), "What the player types, with <slots>"),
    key("aliases", List(&Text), "Other verbs that mean the same"),
    key("target", Flag, "Takes an item or a character"),
    key("environments", List(&Text), "Where the command works"),
    key("free", Flag, "Takes no turn"),
];

const BLOCK: &[Key] = &[
    key("block", Block, "The block's name").required(),
    key("params", Params, "What follows the name"),
    key("options", List(&Object(&[OPTION])), "What the story waits for"),
    SPEAKER,
    key("cycle", List(&Prose), "Texts said in turn"),
    key("shuffle", List(&Prose), "Texts said in a random order"),
    LASTING_ID,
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
    LASTING_ID,
    TAGS,
];

const EVENT: &[Key] = &[ID, PARAMS, key("examples", List(&Any), "Lists of arguments to try"), NOTE];

const HANDLER: &[Key] = &[
    key("id", Id(&[Event]), "The event").required(),
    key("action", Id(&[Action]), "The action to run"),
    SEQUENCE,
    PARAMS,
    IF,
    ONCE,
    NOTE,
];

const CONDITION: &[Key] = &[
    ID,
    key("conditions", List(&Expr), "All must hold"),
    key("actions", List(&Id(&[Action])), "The actions to run"),
    SEQUENCE,
    key("trigger_once_only", Flag, "Fires only the first time"),
];

const CLASSIC_SECTIONS: &[Key] = &[
    key("GAME", Object(&[GAME]), "chiventure's start and end"),
    key("ROOMS", Map(&Entity(&[DESCRIPTIONS, ROOM, ENTITY])), "chiventure's rooms, by id"),
    key("ITEMS", Map(&Entity(&[DESCRIPTIONS, ITEM, ENTITY])), "chiventure's items, by id"),
    key("NPCS", Map(&Entity(&[DESCRIPTIONS, NPC, ENTITY])), "chiventure's characters, by id"),
    key("QUESTS", List(&Object(&[QUEST, GOAL])), "chiventure's quests"),
    key("CLASSES", Map(&Object(&[DESCRIPTIONS, CLASS])), "chiventure's classes, by id"),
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

const QUESTS: SymbolKind = SymbolKind::Entity(EntityKind::Quest);
const TASKS: SymbolKind = SymbolKind::Entity(EntityKind::Task);
const QUEST_NAME: Key = key("Quest Name", Id(&[QUESTS]), "The quest").required();
const TASK_NAME: Key = key("Task Name", Id(&[TASKS]), "The task").required();
const TOPIC: Key = key("Dialogue", DIALOGUE, "Used in place of the usual dialogue");
const TREE: Key = key("Task Tree", List(&Branch), "What comes next. Finishing one closes the rest");
const BRANCH: &[Key] = &[TASK_NAME, TREE];

const QUEST: &[Key] =
    &[QUEST_NAME, key("Task List", List(&Object(&[TASK, GOAL])), "Defines the tasks"), TREE];

const TASK: &[Key] = &[TASK_NAME, key("Mission", Object(&[MISSION]), "What finishes it")];

const MISSION: &[Key] = &[
    key("Type", OneOf(&["Meet NPC", "Collect Item", "Visit Room"]), "What to do").required(),
    key("Target Name", Id(&[NPCS, ITEMS, ROOMS]), "Who, what or where").required(),
];

const GOAL: &[Key] = &[
    key("Rewards", Object(&[REWARDS]), "Paid when it is finished"),
    key("Prerequisites", Object(&[PREREQUISITES]), "What it waits for"),
];

const REWARDS: &[Key] =
    &[key("XP", Number, "Experience"), key("Item", Id(&[ITEMS]), "Given to the player")];

const PREREQUISITES: &[Key] = &[
    key("Level", Number, "The player's lowest level"),
    key("Quests", List(&Id(&[QUESTS])), "Quests that must be complete"),
    key("Tasks", List(&Id(&[TASKS])), "Tasks that must be complete"),
    key("Health", Number, UNUSED),
];

const CLASS: &[Key] = &[
    key("attributes", Map(&Any), "Given to a player of this class"),
    key(
        "base_stats",
        Map(&Map(&Number)),
        "Each a `current` value, which is given too, and a `max`",
    ),
    key("prefab", Flag, "Names one of chiventure's own classes, which Clew does not have"),
    key("effects", Any, UNUSED),
    key("skill_tree", Any, UNUSED),
    key("starting_skills", Any, UNUSED),
];

const UNUSED: &str = "Accepted, and has no effect";
