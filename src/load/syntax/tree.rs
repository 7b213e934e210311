//! The syntax tree.

use std::ops::Range;

use super::Token;
use crate::source::Code;
use crate::world::{BinaryOp, EntityKind};

/// The syntax of one block, expression or template.
///
/// Ranges are in the parsed text, so an edit elsewhere in the file leaves a tree valid. Every token
/// is a leaf, in order, even after an error. A part that should be there and is not is a
/// [`Kind::Missing`], so each kind of node always has the children that [`Kind`] lists for it.
#[derive(Debug, Default)]
pub struct Tree {
    /// Each node comes after all that is in it.
    pub(super) nodes: Vec<Entry>,
    /// The nodes that have no parent yet. At the end, that is the root.
    pub(super) orphans: Vec<u32>,
    /// The first error. Later ones would mostly follow from it.
    pub error: Option<SyntaxError>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub kind: Kind,
    /// `None` unless it is a leaf.
    pub token: Option<Token>,
    pub is_whole: bool,
    pub start: u32,
    pub end: u32,
    pub first_child: u32,
    pub next_sibling: u32,
}

pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub code: Code,
    pub range: Range<usize>,
    pub message: String,
    pub hint: Option<String>,
    /// The text to replace, and what to put there.
    pub fix: Option<(Range<usize>, String)>,
    /// Whether it only says that something else was expected, so that a block's syntax would help.
    pub is_generic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, an operator, a bracket or a stray character. It is nobody's child.
    Punctuation,
    Number,
    String,
    /// A bare name in an expression.
    Name(Wanted),
    /// A name or a string that can only be of one kind.
    Id(Referent),
    /// Literal text in a template, in which braces are still doubled.
    Prose,
    /// A part that is required, and is not there.
    Missing,
    /// An optional part that is left out.
    Absent,

    /// A child for each [`super::Param`].
    Params,
    /// Any number of expressions.
    Arguments,
    /// Prose and expressions.
    Template,
    /// A template whose closing quote is missing.
    Unclosed,
    /// An expression in parentheses.
    Group,
    /// A term that must come to one of these kinds of entity.
    Entity(Wanted),
    /// `base.name`.
    Member,
    /// `base name`, as in `stat lamp oil`.
    Attribute,
    /// `base[index]`.
    Index,
    Not,
    Negate,
    Binary(BinaryOp),
    /// `test ? then : otherwise`.
    Choose,
    List,
    /// Keys and values, in turn.
    Map,
    /// A function's name, then its arguments.
    Call,
    /// A file, a function or [`Kind::Absent`], then the arguments.
    Lua,
    /// The operator of `stat`, which is `=` if there is none.
    Change(Option<BinaryOp>),
    /// `_` in an event's pattern.
    Wildcard,
}

/// What an id names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// A bare name here may be a local or a variable too.
    Entity(Wanted),
    Action,
    Event,
    /// What `emit` tells the game.
    Message,
    /// A local that is made here.
    Local,
    /// The variable or local that a result goes into.
    Result,
    Attribute,
    /// A key of a map that is written out.
    Key,
    Function,
    LuaFile,
    LuaFunction,
}

/// The kinds of entity that a place suits, which settle a name that several entities share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Any,
    /// What can be moved and carried.
    Thing,
    /// What things are usually in.
    Holder,
    /// What things can be moved to.
    Place,
    Room,
}

impl Wanted {
    /// The first is preferred.
    pub const fn kinds(self) -> &'static [EntityKind] {
        use EntityKind::{Item, Npc, Room};
        match self {
            Self::Any => &[],
            Self::Thing => &[Item, Npc],
            Self::Holder => &[Room, Npc],
            Self::Place => &[Room, Npc, Item],
            Self::Room => &[Room],
        }
    }
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: self.orphans[0] }
    }

    /// Every node, each after all that is in it.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        (0..self.nodes.len() as u32).map(|index| Node { tree: self, index })
    }

    pub fn leaves(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.nodes().filter(|node| node.token().is_some())
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(super) tree: &'t Tree,
    pub(super) index: u32,
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.nodes[self.index as usize]
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// What kind of token it is, if it is a leaf.
    pub fn token(self) -> Option<Token> {
        self.entry().token
    }

    pub fn range(self) -> Range<usize> {
        self.entry().start as usize..self.entry().end as usize
    }

    /// The range, without the quotes of a string.
    pub fn inner_range(self) -> Range<usize> {
        let Range { start, end } = self.range();
        match self.token() {
            Some(Token::Quoted) => start + 1..end - 1,
            Some(Token::Unclosed) => start + 1..end,
            _ => start..end,
        }
    }

    /// False if an error cut it short.
    pub fn is_whole(self) -> bool {
        self.entry().is_whole
    }

    /// The node itself, unless it stands for a part that is not there.
    pub fn present(self) -> Option<Self> {
        (!matches!(self.kind(), Kind::Missing | Kind::Absent)).then_some(self)
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let at = move |index| (index != NONE).then_some(Self { index, ..self });
        std::iter::successors(at(self.entry().first_child), move |it| at(it.entry().next_sibling))
    }

    /// The first children, of which its kind must promise so many.
    pub fn parts<const N: usize>(self) -> [Self; N] {
        let mut children = self.children();
        std::array::from_fn(|_| children.next().unwrap_or(self))
    }

    pub fn parent(self) -> Option<Self> {
        let mut later = self.tree.nodes().skip(self.index as usize + 1);
        later.find(|node| node.children().any(|child| child.index == self.index))
    }
}
