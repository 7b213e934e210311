//! Every block: its name, its grammar and what it does.
//!
//! Parsing, highlighting, completion, the schema and suggestions all come from this table. The
//! compiler's `block` gives each row its meaning.

use Param::*;

use super::{Referent, Wanted};

/// One part of what follows a block's name. Each makes one child of [`super::Kind::Params`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Param {
    Expression,
    /// An expression that is tested.
    Condition,
    /// A condition, or `ENTITY ATTRIBUTE AMOUNT`.
    Assertion,
    /// An expression, which may follow an `=`.
    Value,
    /// A value, which may be left out after `ENTITY ATTRIBUTE`.
    AssignedValue,
    /// A template in quotes or an expression, and what an error calls it.
    Speech(&'static str),
    /// An expression that ends at a space.
    Argument,
    Arguments,
    /// Arguments, among which may be `_` and `?name`.
    Patterns,
    /// The name of a new local.
    Local,
    /// What is assigned to.
    Target,
    /// A target in which a second name is always an attribute.
    Attribute,
    /// One of `+ - * / =`.
    Change,
    /// What a result goes into.
    Filled,
    /// `-> NAME`, if it is given.
    Result,
    Entity(Wanted),
    /// An entity with nothing after it, so that it can be any expression.
    LastEntity(Wanted),
    /// An id of one or more words, and what an error calls it.
    Id(Referent, &'static str),
    LuaFile,
    /// It may be left out.
    LuaFunction,
    Optional(&'static Param),
    /// A keyword, then this.
    After(&'static str, &'static Param),
}

impl Param {
    /// `NAME in LIST`.
    pub const EACH: &[Self] = &[Local, After("in", &Expression)];
    /// An event that an option awaits.
    pub const AWAITED: &[Self] = &[Id(Referent::Event, "the name of an event"), Patterns];
}

const ACTION: Param = Id(Referent::Action, "the id of an action");
const PROMPT: &[Param] = &[Filled, Argument, Argument, Speech("the question")];

pub struct BlockInfo {
    pub name: &'static str,
    pub params: &'static [Param],
    /// As the manual writes it. A block that has options can only be an object.
    pub syntax: &'static str,
    pub summary: &'static str,
}

impl BlockInfo {
    pub fn has_options(&self) -> bool {
        self.syntax.starts_with('{')
    }
}

impl BlockKind {
    pub fn info(self) -> &'static BlockInfo {
        &BLOCKS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub fn find(name: &str) -> Option<Self> {
        Self::spelt(name).or_else(|| Self::spelt(&crate::source::fold(name)))
    }
}

macro_rules! blocks {
    ($($kind:ident $name:literal $params:expr, $syntax:literal, $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BlockKind {
            $($kind,)*
        }

        pub const BLOCKS: &[BlockInfo] = &[$(BlockInfo {
            name: $name,
            params: $params,
            syntax: $syntax,
            summary: $summary,
        },)*];

        impl BlockKind {
            fn spelt(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

blocks! {
    Say "say" &[Speech("the text")], "say 'TEXT'", "Show text, filling in each {expr}";
    Set "set" &[Target, AssignedValue], "set NAME EXPR",
        "Change a variable, a local, an attribute or an element";
    Let "let" &[Local, Value], "let NAME EXPR", "Make a local of this call";
    Stat "stat" &[Attribute, Change, Value], "stat ENTITY ATTRIBUTE OP EXPR",
        "Change an attribute with + - * / or =";
    GenerateRand "generate_rand" &[Filled, Argument, Argument], "generate_rand NAME LOW HIGH",
        "Roll an integer from LOW to HIGH";
    If "if" &[Condition], "if CONDITION", "Run what follows only if the condition holds";
    ElseIf "elseif" &[Condition], "elseif CONDITION", "Try another condition";
    Else "else" &[], "else", "Run what follows if no condition held";
    EndIf "endif" &[], "endif", "Close an if";
    While "while" &[Condition], "while CONDITION", "Repeat for as long as the condition holds";
    EndWhile "endwhile" &[], "endwhile", "Close a while";
    For "for" Param::EACH, "for NAME in LIST", "Repeat for each item of a list";
    EndFor "endfor" &[], "endfor", "Close a for";
    Break "break" &[], "break", "Leave the innermost loop";
    Assert "assert" &[Assertion], "assert CONDITION",
        "Leave this sequence unless the condition holds";
    Call "call" &[ACTION, Arguments, Result], "call ACTION ARGS… [-> NAME]",
        "Run an action and come back";
    Goto "goto" &[ACTION, Arguments], "goto ACTION ARGS…", "Run an action in place of this one";
    Return "return" &[Optional(&Expression)], "return [EXPR]",
        "Leave this action, with a result if one is given";
    Interrupt "interrupt" &[Optional(&ACTION), Arguments], "interrupt [ACTION ARGS…]",
        "Drop every running call, then run the action";
    Give "give" &[LastEntity(Wanted::Thing)], "give ITEM", "Put an item in the inventory";
    Remove "remove" &[LastEntity(Wanted::Thing)], "remove ITEM", "Take something out of play";
    Move "move" &[Entity(Wanted::Thing), LastEntity(Wanted::Place)], "move THING PLACE",
        "Put an item or an NPC in a room, or an item with an NPC";
    Teleport "teleport" &[LastEntity(Wanted::Room)], "teleport ROOM",
        "Move the player, and run the room's entry";
    Lua "lua" &[LuaFile, LuaFunction, Arguments, Result], "lua 'FILE' ['FUNCTION'] ARGS… [-> NAME]",
        "Run a Lua file, or one of its functions";
    Emit "emit" &[Id(Referent::Message, "a name"), Arguments], "emit NAME ARGS…",
        "Tell the game to do something";
    PromptString "prompt_string" PROMPT, "prompt_string NAME MIN MAX 'TEXT'",
        "Ask for text of MIN to MAX characters";
    PromptInteger "prompt_integer" PROMPT, "prompt_integer NAME MIN MAX 'TEXT'",
        "Ask for an integer from MIN to MAX";
    PromptFloat "prompt_float" PROMPT, "prompt_float NAME MIN MAX 'TEXT'",
        "Ask for a number from MIN to MAX";
    PromptCommand "prompt_command" PROMPT, "prompt_command NAME MIN MAX 'TEXT'",
        "Ask for a line, as a list of its words";
    EventInput "event_input" &[], r#"{"block": "event_input", "options": […]}"#,
        "Wait for a choice or an event";
    PlayerChoice "player_choice" &[], r#"{"block": "player_choice", "options": […]}"#,
        "Wait for the player to choose";
    Pick "pick" &[], r#"{"block": "pick", "options": […]}"#,
        "Run the one option that suits the moment best";
    Start "start" &[ACTION, Arguments], "start ACTION ARGS…",
        "Run an action as a flow, which waits beside the rest of the story";
    Stop "stop" &[ACTION], "stop ACTION", "End the flows that started in an action";
    WinGame "wingame" &[], "wingame", "End the story as won";
    LoseGame "losegame" &[], "losegame", "End the story as lost";
    End "end" &[], "end", "End the story, neither won nor lost";
}
