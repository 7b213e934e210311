//! Every key of a world's JSON: its name, the type of its value and what it is for.
//!
//! There is a module for each kind of object. The loader reads keys only through these constants,
//! and the check for unknown keys, suggestions, highlighting, completion and the schema all come
//! from the same rows.

use std::ops::Deref;

use Type::*;

use super::SymbolKind::{self, Action, Event, Node};
use super::syntax::{Grammar, Param};
use crate::world::EntityKind;

pub const ROOM: SymbolKind = SymbolKind::Entity(EntityKind::Room);
pub const ITEM: SymbolKind = SymbolKind::Entity(EntityKind::Item);
pub const NPC: SymbolKind = SymbolKind::Entity(EntityKind::Npc);
const QUEST: SymbolKind = SymbolKind::Entity(EntityKind::Quest);
const TASK: SymbolKind = SymbolKind::Entity(EntityKind::Task);

/// What a key's value is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Any,
    Text,
    /// Text for the player, which may have `{expr}` in it.
    Prose,
    Expr,
    /// A block as a string, or as an object.
    Block,
    /// What follows the name of a block.
    Params,
    /// A line with a grammar of its own.
    Line(&'static [Param]),
    Flag,
    Number,
    Id(&'static [SymbolKind]),
    OneOf(&'static [&'static str]),
    Object(Keys),
    /// An object whose other keys are attributes.
    Entity(Keys),
    /// A task in a quest's tree, with the branches under it.
    Branch,
    List(&'static Type),
    Map(&'static Type),
}

#[derive(Debug, PartialEq)]
pub struct Key {
    pub name: &'static str,
    pub value: Type,
    /// A less usual type that its value may have.
    pub other: Option<Type>,
    pub help: &'static str,
    pub is_required: bool,
}

/// The keys of one kind of object, in groups that several kinds share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keys(&'static [&'static [&'static Key]]);

const fn key(name: &'static str, value: Type, help: &'static str) -> Key {
    Key { name, value, other: None, help, is_required: false }
}

impl Key {
    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    const fn or(self, other: Type) -> Self {
        Self { other: Some(other), ..self }
    }

    pub fn is(&self, name: &str) -> bool {
        self.name == name
    }
}

/// A key stands for its name, so that it can be looked up in an object.
impl Deref for Key {
    type Target = str;

    fn deref(&self) -> &str {
        self.name
    }
}

impl Keys {
    pub fn iter(self) -> impl Iterator<Item = &'static Key> + Clone {
        self.0.iter().copied().flatten().copied()
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.iter().map(|key| key.name)
    }

    pub fn find(self, name: &str) -> Option<&'static Key> {
        self.0.iter().find_map(|group| group.iter().copied().find(|key| key.is(name)))
    }

    pub fn has(self, name: &str) -> bool {
        self.find(name).is_some()
    }
}

impl Type {
    /// The keys that an object in this place may have.
    pub fn keys(self) -> Keys {
        match self {
            Object(keys) | Entity(keys) => keys,
            Branch => branch::KEYS,
            Block => any_block::KEYS,
            _ => Keys(&[]),
        }
    }

    pub fn member(self, name: &str) -> Self {
        if let Map(values) = self {
            return *values;
        }
        // A stray bracket loses the place, but these keys mean the same wherever they are.
        let anywhere = [&SEQUENCE, &IF].into_iter().chain(described::KEYS.iter());
        self.keys().iter().chain(anywhere).find(|key| key.is(name)).map_or(Any, |key| key.value)
    }

    /// How a string of this type is parsed, if it is code.
    pub fn grammar(self) -> Option<Grammar> {
        match self {
            Expr | Params => Some(Grammar::Expression),
            Prose => Some(Grammar::Template),
            Line(params) => Some(Grammar::Params(params)),
            _ => None,
        }
    }

    pub fn element(self) -> Self {
        if let List(element) = self { *element } else { Any }
    }
}

/// The keys of an entity that are not attributes.
pub fn structure(kind: EntityKind) -> Keys {
    match kind {
        EntityKind::Room => room_structure::KEYS,
        EntityKind::Item => item_structure::KEYS,
        EntityKind::Npc => npc_structure::KEYS,
        _ => player::KEYS,
    }
}

/// The attributes that the engine gives a meaning to.
pub fn engine_attributes() -> impl Iterator<Item = &'static str> + Clone {
    ["id", "location", "contents"].into_iter().chain(attribute::KEYS.names())
}

pub fn is_engine_attribute(name: &str) -> bool {
    engine_attributes().any(|known| known == name)
}

/// Declares a module for each object, with a constant for each of its own keys and `KEYS` for all
/// that it takes. After `+` comes another object whose own keys it takes too.
macro_rules! objects {
    ($($(#[$doc:meta])* $object:ident $(+ $group:ident)* { $($key:ident = $row:expr;)* })*) => {$(
        $(#[$doc])*
        pub mod $object {
            use super::*;

            $(pub const $key: &Key = &$row;)*
            pub const KEYS: Keys = Keys(&[&[$($key),*], $($group::KEYS.0[0]),*]);
        }
    )*};
}

const ID: Key = key("id", Text, "The name that the rest of the world uses").required();
const LASTING_ID: Key = key("id", Text, "A name that outlasts rewording");
const IF: Key = key("if", Expr, "Applies only while this holds").or(List(&Expr));
const ONCE: Key = key("once", Flag, "Applies only the first time");
const SEQUENCE: Key = key("sequence", List(&Block), "The blocks to run");
const TEXT_FAIL: Key = key("text_fail", Prose, "Said when the condition does not hold");
const INVENTORY: Key = key("inventory", List(&Id(&[ITEM])), "The items carried at the start");
const PARAMS: Key = key("params", List(&Text), "Each a name, or name:type");
const TAGS: Key = key("tags", List(&Text), "Passed to the game").or(Any);
const SPEAKER: Key = key("speaker", Text, "Who says it").or(Any);
const NOTE: Key = key("help", Text, "What it is for");
const RULES: Key = key("rules", List(&Object(rule::KEYS)), "Changes to the standard verbs").or(Any);
const NEEDS: Key = key("conditions", List(&Object(need::KEYS)), "Items that the player must hold");
const ITEM_ID: Key = key("item_id", Id(&[ITEM]), "The item");
const QUEST_NAME: Key = key("Quest Name", Id(&[QUEST]), "The quest").required();
const TASK_NAME: Key = key("Task Name", Id(&[TASK]), "The task").required();
const TOPIC: Key = key("Dialogue", Object(dialogue::KEYS), "Used in place of the usual dialogue");
const TREE: Key = key("Task Tree", List(&Branch), "What comes next. Finishing one closes the rest");
const UNUSED: &str = "Accepted, and has no effect";

/// The id of an action, or a sequence of its own.
const fn hook(name: &'static str, help: &'static str) -> Key {
    key(name, Id(&[Action]), help).or(List(&Block))
}

/// An attribute of the standard library. Other worlds may give it any value.
const fn property(name: &'static str, value: Type, help: &'static str) -> Key {
    key(name, value, help).or(Any)
}

const fn stage(name: &'static str, help: &'static str) -> Key {
    key(name, Text, help).or(List(&Text))
}

objects! {
    /// A whole file: sections, or a single action.
    file + sections + added_sections + classic_sections + action + command {}
    file_of_sections + sections + added_sections + classic_sections {}
    sections {
        PLAYER = key("player", Entity(player_entity::KEYS), "Where and how the story starts");
        VARIABLES = key("variables", Map(&Any), "Story-wide variables, with their first values");
        ROOMS = key("rooms", List(&Entity(room::KEYS)), "The places");
        ITEMS = key("items", List(&Entity(item::KEYS)), "The things");
        NPCS = key("npcs", List(&Entity(npc::KEYS)), "The characters");
        ACTIONS = key("actions", List(&Object(action::KEYS)), "Subroutines and commands");
        EVENTS = key("events", List(&Object(event::KEYS)), "What a game can send").or(List(&Text));
        HANDLERS = key("global_events", List(&Object(handler::KEYS)),
            "Events that are taken at every wait");
        CONDITIONS = key("globalconditions", List(&Object(global_condition::KEYS)),
            "Checked after each input");
        VERSION = key("clew", Number, "The version of the language");
    }
    /// Files written before these existed may use their names for something else.
    added_sections {
        INK = key("ink", List(&Text), "The ink files that are part of the world");
        EXTERNALS = key("externals", Map(&Block), "The Lua or action that each EXTERNAL of ink runs");
        USES = key("uses", List(&OneOf(&["standard"])), "The libraries that the world uses");
        MESSAGES = key("messages", Map(&Prose), "New wordings of built-in messages, by id");
        RULES = super::RULES;
        SPEAKERS = key("speakers", List(&Text), "Everyone who may be a `speaker`");
    }

    player {
        START_ROOM = key("start_room", Id(&[ROOM]), "The first room");
        INTRO = key("intro_text", Prose, "Shown before anything else");
        START_ACTION = hook("start_action", "Runs at the start");
        EACH_TURN = hook("each_turn", "Runs after every turn");
        INVENTORY = super::INVENTORY;
    }
    player_entity + player + standard_player {}
    room + identified + described + room_structure + room_attributes + entity + named
        + standard_room + standard {}
    item + identified + described + item_structure + item_attributes + entity + named
        + standard_thing + standard {}
    npc + identified + described + npc_structure + entity + named + standard_thing + standard {}
    identified { ID = super::ID; }
    entity {
        ACTIONS = key("actions", List(&Object(verb::KEYS)), "What the player can do with it");
    }
    room_structure + identified + entity {
        EXITS = key("connections", List(&Object(exit::KEYS)), "The ways out");
        ITEMS = key("items", List(&Id(&[ITEM])), "The items that start here");
        ON_ENTRY = hook("action_on_entry", "Runs when the player comes in");
    }
    item_structure + identified + entity {
        IN = key("in", Id(&[ROOM, NPC]), "Where it starts");
    }
    npc_structure + identified + entity {
        IN = key("in", Id(&[ROOM]), "The room that it starts in");
        INVENTORY = super::INVENTORY.or(List(&Object(stock::KEYS)));
        DIALOGUE = key("dialogue", Object(dialogue::KEYS), "What `talk` starts").or(Id(&[Action]));
        QUESTS = key("Quests", List(&Object(quest_topic::KEYS)), "Quests that talking can start");
        TASKS = key("Tasks", List(&Object(task_topic::KEYS)), "Tasks that change what it says");
    }
    exit {
        DIRECTION = key("direction", OneOf(&["north", "south", "east", "west", "up", "down"]),
            "The way to go").required();
        TO = key("to", Id(&[ROOM]), "The room that it leads to").required();
        IF = super::IF;
        TEXT_FAIL = super::TEXT_FAIL;
        DOOR = key("door", Id(&[ITEM]), "The item that must be open, with the standard library");
    }

    /// The attributes that the engine reads, on whatever entity they are.
    attribute + described + named + room_attributes + item_attributes {}
    described {
        SHORT = key("short_desc", Prose, "The brief description");
        LONG = key("long_desc", Prose, "What `look` shows");
    }
    named {
        NAME = key("name", Text, "What the player calls it");
        ALIASES = key("aliases", List(&Text), "Other names that the player can type");
        HIDDEN = key("hidden", Flag, "Out of reach until this is unset");
    }
    room_attributes {
        CAN_ENTER = key("can_enter", Flag, "False keeps the player out");
        NO_ENTRY = key("text_no_entry", Prose, "Said when the player is kept out");
        ENVIRONMENT = key("environment", Text, "Decides which commands work here");
    }
    item_attributes { PORTABLE = key("portable", Flag, "Can be taken and dropped"); }

    /// The attributes that the standard library reads or sets.
    standard_attribute + standard_thing + standard_room + standard_player {}
    standard { RULES = super::RULES; }
    standard_room { DARK = property("dark", Flag, "Nothing can be seen here without a light"); }
    standard_player {
        SCORE = property("score", Number, "The points earned so far");
        MAX_SCORE = property("max_score", Number, "The most points that can be earned");
        IN_DARK = property("in_dark", Flag, "Set while the player cannot see");
    }
    standard_thing {
        CONTAINER = property("container", Flag, "Things can be put in it");
        SUPPORTER = property("supporter", Flag, "Things can be put on it");
        CAPACITY = property("capacity", Number, "How many things fit in or on it");
        OPENABLE = property("openable", Flag, "Can be opened and closed");
        OPEN = property("open", Flag, "Is open");
        LOCKED = property("locked", Flag, "Is locked");
        KEY = property("key", Id(&[ITEM]), "The item that locks and unlocks it");
        TRANSPARENT = property("transparent", Flag, "Shows what is in it while closed");
        SCENERY = property("scenery", Flag, "Is not listed");
        WEARABLE = property("wearable", Flag, "Can be worn");
        WORN = property("worn", Flag, "Is being worn");
        LIGHT = property("light", Flag, "Gives light");
        SWITCHABLE = property("switchable", Flag, "Can be switched on and off");
        ON = property("on", Flag, "Is switched on");
        EDIBLE = property("edible", Flag, "Can be eaten");
        PROPER = property("proper", Flag, "Its name takes no article");
        PLURAL = property("plural", Flag, "Its name is plural");
        ARTICLE = property("article", Text, "Used in place of `a` or `an`");
        PRONOUN = property("pronoun", Text, "What the player can call it next");
        TEXT = property("text", Prose, "What `read` shows");
        INITIAL = property("initial_desc", Prose, "Its line in the room, until it is moved");
        POINTS = property("points", Number, "What it adds to the score");
        TIMER = property("timer", Number, "The turns left on its timer");
        ROUTE = property("route", List(&Id(&[ROOM])), "The rooms that it walks through");
        ROUTE_STEP = property("route_step", Number, "How far along its route it is");
    }
    rule {
        ID = LASTING_ID;
        BEFORE = stage("before", "The verbs that it runs before");
        INSTEAD = stage("instead", "The verbs that it replaces");
        REPORT = stage("report", "The verbs whose message it replaces");
        AFTER = stage("after", "The verbs that it runs after");
        NOUN = key("noun", Id(&[ITEM, NPC]), "The thing acted on").or(List(&Id(&[ITEM, NPC])));
        SECOND = key("second", Id(&[ITEM, NPC]), "The second thing").or(List(&Id(&[ITEM, NPC])));
        TOPIC = key("topic", Text, "What is asked or told about").or(List(&Text));
        IF = super::IF;
        SAY = key("say", Prose, "What is said");
        SEQUENCE = super::SEQUENCE;
    }

    dialogue {
        NODES = key("nodes", List(&Object(node::KEYS)), "What the character says, from the first");
        EDGES = key("edges", List(&Object(edge::KEYS)), "What the player can answer");
    }
    node {
        ID = super::ID;
        LINE = key("npc_dialogue", Prose, "What the character says");
        SEQUENCE = super::SEQUENCE;
        ACTIONS = key("actions", List(&Object(handover::KEYS)), "Items that change hands");
        SPEAKER = super::SPEAKER;
        TAGS = super::TAGS;
    }
    edge {
        QUIP = key("quip", Prose, "What the player says").required();
        FROM = key("from_id", Id(&[Node]), "The node that offers it").required();
        TO = key("to_id", Id(&[Node]), "The node that it leads to").required();
        IF = super::IF;
        NEEDS = super::NEEDS;
        ONCE = super::ONCE;
        ID = LASTING_ID;
        TAGS = super::TAGS;
    }

    action + command {
        ID = key("id", Text, "A subroutine's name, then its <parameters>");
        SEQUENCE = super::SEQUENCE.required();
        VERB = key("action", Text, "A command's verb");
    }
    /// An action with no verb.
    subroutine + action { HELP = NOTE; }
    /// An entry in an entity's `actions`.
    verb + command {
        CALL = key("call", Text, "The verb that the player types");
        SEQUENCE = super::SEQUENCE;
        ACTION_ID = key("action_id", Id(&[Action]), "The action to run");
        PARAMS = key("params", Line(&[Param::Arguments]), "The action's arguments").or(List(&Any));
        WITH = key("with", Id(&[ITEM, NPC]), "The second thing, which becomes `target`");
        ACTION = key("action", Text, "The action to run or, with no `call`, the verb");
        SUCCESS = key("text_success", Prose, "Said when it works");
        NEEDS = super::NEEDS;
    }
    command {
        IF = super::IF;
        TEXT_FAIL = super::TEXT_FAIL;
        HELP = key("help", Text, "Shown by `help`");
        PATTERNS = key("patterns", List(&Text), "What the player types, with <slots>");
        ALIASES = key("aliases", List(&Text), "Other verbs that mean the same");
        TARGET = key("target", Flag, "Takes an item or a character");
        ENVIRONMENTS = key("environments", List(&Text), "Where the command works");
        FREE = key("free", Flag, "Takes no turn");
    }

    any_block + block + wait + say {}
    block {
        BLOCK = key("block", Block, "The block's name").required();
        PARAMS = key("params", Params, "What follows the name");
        ID = LASTING_ID;
    }
    say + block {
        SPEAKER = super::SPEAKER;
        CYCLE = key("cycle", List(&Prose), "Texts said in turn");
        SHUFFLE = key("shuffle", List(&Prose), "Texts said in a random order");
        TAGS = super::TAGS;
    }
    wait + block {
        OPTIONS = key("options", List(&Object(any_option::KEYS)), "What the story waits for");
    }
    any_option + option + saliency {}
    pick_option + saliency {
        SEQUENCE = super::SEQUENCE;
        IF = super::IF;
        ONCE = super::ONCE;
        ID = LASTING_ID;
    }
    saliency {
        PRIORITY = key("priority", Number, "In a pick, the highest wins").or(Expr);
        COOLDOWN = key("cooldown", Number, "In a pick, how long it rests after it runs").or(Expr);
    }
    option {
        OPTION = key("option", Prose, "A choice shown to the player");
        SEQUENCE = super::SEQUENCE;
        EVENT = key("event", Line(Param::AWAITED), "A declared event, then patterns for its values");
        WILD = key("wild", Text, "An event that needs no declaration");
        IF = super::IF;
        ONCE = super::ONCE;
        FOR = key("for", Line(Param::EACH), "NAME in LIST: one option for each");
        WHEN = key("when", Expr, "Taken as soon as this holds").or(List(&Expr));
        AFTER = key("after", Number, "Taken once the wait has lasted this long").or(Expr);
        FALLBACK = key("fallback", Flag, "Runs when nothing else is on offer");
        ID = LASTING_ID;
        TAGS = super::TAGS;
    }

    event {
        ID = super::ID;
        PARAMS = super::PARAMS;
        EXAMPLES = key("examples", List(&Any), "Lists of arguments to try");
        HELP = NOTE;
    }
    handler {
        ID = key("id", Id(&[Event]), "The event").required();
        ACTION = key("action", Id(&[Action]), "The action to run");
        SEQUENCE = super::SEQUENCE;
        PARAMS = super::PARAMS;
        IF = super::IF;
        ONCE = super::ONCE;
        HELP = NOTE;
    }
    global_condition {
        ID = super::ID;
        CONDITIONS = key("conditions", List(&Expr), "All must hold").or(Expr);
        ACTIONS = key("actions", List(&Id(&[Action])), "The actions to run");
        SEQUENCE = super::SEQUENCE;
        ONCE = key("trigger_once_only", Flag, "Fires only the first time");
    }

    classic_sections {
        GAME = key("GAME", Object(game::KEYS), "chiventure's start and end");
        ROOMS = key("ROOMS", Map(&Entity(classic_room::KEYS)), "chiventure's rooms, by id");
        ITEMS = key("ITEMS", Map(&Entity(classic_item::KEYS)), "chiventure's items, by id");
        NPCS = key("NPCS", Map(&Entity(classic_npc::KEYS)), "chiventure's characters, by id");
        QUESTS = key("QUESTS", List(&Object(quest::KEYS)), "chiventure's quests");
        CLASSES = key("CLASSES", Map(&Object(class::KEYS)), "chiventure's classes, by id");
    }
    classic_room + described + room_structure + room_attributes + entity + named {}
    classic_item + described + item_structure + item_attributes + entity + named {}
    classic_npc + described + npc_structure + entity + named {}
    game {
        START = key("start", Id(&[ROOM]), "The first room");
        INTRO = key("intro", Prose, "Shown before anything else");
        END = key("end", Object(ending::KEYS), "How to win");
    }
    ending { ROOM = key("in_room", Id(&[super::ROOM]), "Reaching it wins"); }
    stock { ITEM = ITEM_ID; }
    need {
        TYPE = key("type", OneOf(&["INVENTORY"]), "The kind of condition");
        ITEM = ITEM_ID;
    }
    handover {
        KIND = key("action", OneOf(&["GIVE_ITEM", "TAKE_ITEM"]), "Which way the item goes");
        ITEM = key("action_id", Id(&[super::ITEM]), "The item");
    }
    quest_topic + topic { NAME = QUEST_NAME; }
    task_topic + topic { NAME = TASK_NAME; }
    topic { DIALOGUE = TOPIC; }
    quest + goal {
        NAME = QUEST_NAME;
        TASKS = key("Task List", List(&Object(task::KEYS)), "Defines the tasks");
        TREE = super::TREE;
    }
    task + goal {
        NAME = TASK_NAME;
        MISSION = key("Mission", Object(mission::KEYS), "What finishes it");
    }
    branch {
        NAME = TASK_NAME;
        TREE = super::TREE;
    }
    mission {
        TYPE = key("Type", OneOf(&["Meet NPC", "Collect Item", "Visit Room"]), "What to do")
            .required();
        TARGET = key("Target Name", Id(&[NPC, ITEM, ROOM]), "Who, what or where").required();
    }
    goal {
        REWARDS = key("Rewards", Object(rewards::KEYS), "Paid when it is finished");
        NEEDS = key("Prerequisites", Object(prerequisites::KEYS), "What it waits for");
    }
    rewards {
        XP = key("XP", Number, "Experience");
        ITEM = key("Item", Id(&[super::ITEM]), "Given to the player");
    }
    prerequisites {
        LEVEL = key("Level", Number, "The player's lowest level");
        QUESTS = key("Quests", List(&Id(&[QUEST])), "Quests that must be complete");
        TASKS = key("Tasks", List(&Id(&[TASK])), "Tasks that must be complete");
        HEALTH = key("Health", Number, UNUSED);
    }
    class + described {
        ATTRIBUTES = key("attributes", Map(&Any), "Given to a player of this class");
        STATS = key("base_stats", Map(&Map(&Number)), "Each a `current`, given too, and a `max`");
        PREFAB = key("prefab", Flag, "Names one of chiventure's own classes, which Clew lacks");
        EFFECTS = key("effects", Any, UNUSED);
        SKILL_TREE = key("skill_tree", Any, UNUSED);
        STARTING_SKILLS = key("starting_skills", Any, UNUSED);
    }
}
