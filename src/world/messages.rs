//! The one table of what the engine says to a player.

use std::collections::BTreeMap;

use super::Expr;

/// The messages that a world has reworded. A template's locals are its message's parameters.
#[derive(Clone, Debug, Default, Hash)]
pub struct Messages {
    pub reworded: BTreeMap<Message, Expr>,
}

macro_rules! messages {
    ($($variant:ident $id:literal [$($param:ident),*] $text:literal;)*) => {
        /// A whole sentence, or a word from which lists and names are made.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Message {
            $($variant,)*
        }

        impl Message {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its key in a world's `messages`.
            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$variant => $id,)*
                }
            }

            pub fn params(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &[$(stringify!($param)),*],)*
                }
            }

            /// The built-in wording, with `{PARAM}` where each parameter goes.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

messages! {
    // Refusals
    NoCommand "no_command" [] "Type a command.";
    UnknownVerb "unknown_verb" [] "That is not something you can do here.";
    NotInSight "not_in_sight" [] "You can't see any such thing.";
    Gone "gone" [thing] "You can't see {thing} now.";
    UnknownPronoun "unknown_pronoun" [word] "It is not clear what you mean by \"{word}\".";
    CannotDo "cannot_do" [] "You can't do that.";
    Incomplete "incomplete" [] "You will have to say a little more.";
    What "what" [command] "What do you want to {command}?";
    Where "where" [] "Which way do you want to go?";
    Which "which" [things] "Which do you mean, {things}?";
    NoExit "no_exit" [] "You can't go that way.";
    NothingForAll "nothing_for_all" [] "There is nothing here to do that with.";
    NothingToRepeat "nothing_to_repeat" [] "There is nothing to repeat.";
    NothingToCorrect "nothing_to_correct" [] "There is nothing to correct.";
    TooManyCommands "too_many_commands" [most] "A line may hold {most} commands at most.";
    NotAnOption "not_an_option" [text, options] "{text} is not an option. The options are {options}.";
    NoOptions "no_options" [] "There is nothing to type just now.";
    WhichOption "which_option" [text, options] "{text} could be {options}. Type more, or its number.";
    WantsInteger "wants_integer" [min, max] "The answer must be a whole number from {min} to {max}.";
    WantsNumber "wants_number" [min, max] "The answer must be a number from {min} to {max}.";
    WantsText "wants_text" [min, max] "The answer must be from {min} to {max} characters.";
    Over "over" [] "The story is over.";

    // Replies
    BlockedExit "blocked_exit" [] "You can't go that way.";
    BlockedCommand "blocked_command" [] "You can't do that now.";
    Heading "heading" [name] "{name}:";
    Taken "taken" [name] "Taken: {name}.";
    Dropped "dropped" [name] "Dropped: {name}.";
    AlreadyHeld "already_held" [] "You already have that.";
    NothingSpecial "nothing_special" [] "You see nothing special.";
    LookSelf "look_self" [] "You look much as usual.";
    NothingToSay "nothing_to_say" [name] "{name} has nothing to say.";
    Carrying "carrying" [things] "You are carrying {things}.";
    SeeHere "see_here" [things] "You see {things} here.";
    NoQuests "no_quests" [] "You have no quests.";
    TimePasses "time_passes" [] "Time passes.";
    Help "help" [] "You can go DIRECTION, look, look at THING, take THING, drop THING, talk to NPC, and check your inventory.";

    // The standard library
    StandardHelp "standard_help" [] "Type what you want to do, such as: north (n), look (l), examine THING (x), take THING, drop THING, open THING, put THING in THING, wear THING, read THING, talk to PERSON, ask PERSON about TOPIC, give THING to PERSON, inventory (i), exits, score, wait (z) or again (g).";
    Darkness "darkness" [] "It is pitch dark.";
    NowDark "now_dark" [] "It is now pitch dark.";
    PeopleHere "people_here" [people, is] "{people} {is} here.";
    ThingsOn "things_on" [holder, is, things] "On {holder} {is} {things}.";
    ThingsIn "things_in" [holder, is, things] "In {holder} {is} {things}.";
    NothingOn "nothing_on" [holder] "You find nothing on {holder}.";
    NothingIn "nothing_in" [holder] "You find nothing in {holder}.";
    Wearing "wearing" [things] "You are wearing {things}.";
    IsOpen "is_open" [thing, is] "{thing} {is} open.";
    IsClosed "is_closed" [thing, is] "{thing} {is} closed.";
    IsOn "is_on" [thing, is] "{thing} {is} switched on.";
    IsOff "is_off" [thing, is] "{thing} {is} switched off.";
    Exits "exits" [directions] "You can go {directions}.";
    NoExits "no_exits" [] "You see no way out.";
    Score "score" [score] "Your score is {score}.";
    ScoreOutOf "score_out_of" [score, most] "Your score is {score} out of {most}.";
    ScoreUp "score_up" [points] "[Your score goes up by {points}.]";
    ScoreDown "score_down" [points] "[Your score goes down by {points}.]";
    NpcGoes "npc_goes" [npc, direction] "{npc} goes {direction}.";
    NpcLeaves "npc_leaves" [npc] "{npc} leaves.";
    NpcArrives "npc_arrives" [npc] "{npc} arrives.";

    // Words
    Nothing "nothing" [] "nothing";
    Nobody "nobody" [] "nobody";
    Yourself "yourself" [] "yourself";
    Is "is" [] "is";
    Are "are" [] "are";
    Comma "comma" [] ", ";
    And "and" [others, last] "{others} and {last}";
    Or "or" [others, last] "{others} or {last}";
    The "the" [name] "the {name}";
    A "a" [name] "a {name}";
    An "an" [name] "an {name}";
    Some "some" [name] "some {name}";
}

impl Message {
    pub fn named(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|message| message.id() == id)
    }
}
