//! The functions that only ink has.

use crate::world::BinaryOp;

/// A calculation by ink's rules. None has any effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InkFn {
    /// Never `and` or `or`, which are the machine's own, on [`Self::Truth`]s.
    Binary(BinaryOp),
    Intersect,
    Negate,
    /// False for 0, an empty string and an empty list.
    Truth,
    Min,
    Max,
    Pow,
    Floor,
    Ceiling,
    Int,
    Float,
    ListValue,
    ListCount,
    ListMin,
    ListMax,
    ListAll,
    ListInvert,
    ListRange,
    /// The item of a list that has a value.
    ListItem,
    /// The item at a position in a list, from 1.
    ListNth,
    /// The first argument, which is about to replace the second. An empty list takes its origins.
    KeepOrigins,
    /// Of a place that is only known in play. Otherwise these two are an `Expr::Count`.
    ReadCount,
    TurnsSince,
    ChoiceCount,
    /// Its argument is a variable or a local, which is not read.
    Reference,
    /// What a `ref` parameter stands for. It can be assigned to.
    Dereference,
    /// Its arguments, written one after another.
    Text,
    Glue,
    Tag,
    /// The first argument says which of the others to write, from 0.
    Pick,
    /// The words of a choice's text.
    Label,
    /// The list of the tags in a choice's text.
    Tags,
}

impl InkFn {
    /// Those that an author calls by name, each with how many arguments it takes.
    pub const NAMED: [(&str, Self, usize); 17] = [
        ("MIN", Self::Min, 2),
        ("MAX", Self::Max, 2),
        ("POW", Self::Pow, 2),
        ("FLOOR", Self::Floor, 1),
        ("CEILING", Self::Ceiling, 1),
        ("INT", Self::Int, 1),
        ("FLOAT", Self::Float, 1),
        ("LIST_VALUE", Self::ListValue, 1),
        ("LIST_COUNT", Self::ListCount, 1),
        ("LIST_MIN", Self::ListMin, 1),
        ("LIST_MAX", Self::ListMax, 1),
        ("LIST_ALL", Self::ListAll, 1),
        ("LIST_INVERT", Self::ListInvert, 1),
        ("LIST_RANGE", Self::ListRange, 3),
        ("READ_COUNT", Self::ReadCount, 1),
        ("TURNS_SINCE", Self::TurnsSince, 1),
        ("CHOICE_COUNT", Self::ChoiceCount, 0),
    ];

    /// As an author writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Binary(BinaryOp::Has) => "?",
            Self::Binary(op) => op.symbol(),
            Self::Intersect => "^",
            Self::Negate => "-",
            Self::ListNth => "LIST_RANDOM",
            _ => Self::NAMED.iter().find(|it| it.1 == self).map_or("this", |it| it.0),
        }
    }
}
