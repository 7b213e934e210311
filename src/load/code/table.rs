//! Every block, with its syntax and what it does.

pub struct BlockInfo {
    pub name: &'static str,
    pub syntax: &'static str,
    pub summary: &'static str,
}

const fn block(name: &'static str, syntax: &'static str, summary: &'static str) -> BlockInfo {
    BlockInfo { name, syntax, summary }
}

#[rustfmt::skip]
pub const BLOCKS: &[BlockInfo] = &[
    block("say", "say 'TEXT'", "Show text, filling in each {expr}"),
    block("set", "set NAME EXPR", "Change a variable, a local, an attribute or an element"),
    block("let", "let NAME EXPR", "Make a local of this call"),
    block("stat", "stat ENTITY ATTRIBUTE OP EXPR", "Change an attribute with + - * / or ="),
    block("generate_rand", "generate_rand NAME LOW HIGH", "Roll an integer from LOW to HIGH"),
    block("if", "if CONDITION", "Run what follows only if the condition holds"),
    block("elseif", "elseif CONDITION", "Try another condition"),
    block("else", "else", "Run what follows if no condition held"),
    block("endif", "endif", "Close an if"),
    block("while", "while CONDITION", "Repeat for as long as the condition holds"),
    block("endwhile", "endwhile", "Close a while"),
    block("for", "for NAME in LIST", "Repeat for each item of a list"),
    block("endfor", "endfor", "Close a for"),
    block("break", "break", "Leave the innermost loop"),
    block("assert", "assert CONDITION", "Leave this sequence unless the condition holds"),
    block("call", "call ACTION ARGS… [-> NAME]", "Run an action and come back"),
    block("goto", "goto ACTION ARGS…", "Run an action in place of this one"),
    block("return", "return [EXPR]", "Leave this action, with a result if one is given"),
    block("interrupt", "interrupt [ACTION ARGS…]", "Drop every running call, then run the action"),
    block("give", "give ITEM", "Put an item in the inventory"),
    block("remove", "remove ITEM", "Take something out of play"),
    block("move", "move THING PLACE", "Put an item or an NPC in a room, or an item with an NPC"),
    block("teleport", "teleport ROOM", "Move the player, and run the room's entry"),
    block("lua", "lua 'FILE' ['FUNCTION'] ARGS… [-> NAME]", "Run a Lua file, or one of its functions"),
    block("emit", "emit NAME ARGS…", "Tell the game to do something"),
    block("prompt_string", "prompt_string NAME MIN MAX 'TEXT'", "Ask for text of MIN to MAX characters"),
    block("prompt_integer", "prompt_integer NAME MIN MAX 'TEXT'", "Ask for an integer from MIN to MAX"),
    block("prompt_float", "prompt_float NAME MIN MAX 'TEXT'", "Ask for a number from MIN to MAX"),
    block("prompt_command", "prompt_command NAME MIN MAX 'TEXT'", "Ask for a line, as a list of its words"),
    block("event_input", r#"{"block": "event_input", "options": […]}"#, "Wait for a choice or an event"),
    block("player_choice", r#"{"block": "player_choice", "options": […]}"#, "Wait for the player to choose"),
    block("wingame", "wingame", "End the story as won"),
    block("losegame", "losegame", "End the story as lost"),
    block("end", "end", "End the story, neither won nor lost"),
];
