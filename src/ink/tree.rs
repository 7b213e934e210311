//! The syntax tree of one section of ink.

use std::sync::Arc;

use crate::source::{Atom, Diagnostic, FileId, Span};

/// Bytes, counted from the start of the section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// Its place in a file, given the span of its section.
    pub fn within(self, section: Span) -> Span {
        Span { start: section.start + self.start, end: section.start + self.end, ..section }
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize).unwrap_or_default()
    }

    /// As the span of a problem in [`Section::problems`].
    pub(super) fn relative(self) -> Span {
        Span { file: FileId(0), start: self.start, end: self.end }
    }
}

/// A knot up to its first stitch, a stitch, a function, or the top of a file.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub header: Option<Header>,
    pub body: Vec<Statement>,
    /// These are global wherever they stand.
    pub declarations: Vec<Declaration>,
    /// Their spans count from the start of the section.
    pub problems: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: Atom,
    pub range: Range,
}

/// Names joined by dots. There is at least one.
#[derive(Clone, Debug)]
pub struct Path {
    pub names: Vec<Name>,
    pub range: Range,
}

impl Path {
    pub fn single(&self) -> Option<Name> {
        if let [name] = self.names[..] { Some(name) } else { None }
    }

    pub fn text(&self) -> String {
        self.names.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub kind: HeaderKind,
    pub name: Name,
    pub params: Vec<Param>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HeaderKind {
    Knot,
    Stitch,
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Param {
    pub name: Name,
    pub is_ref: bool,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Name,
    pub kind: DeclarationKind,
}

#[derive(Clone, Debug)]
pub enum DeclarationKind {
    Var(Expr),
    Const(Expr),
    List(Vec<ListItem>),
    External(Vec<Param>),
}

#[derive(Clone, Copy, Debug)]
pub struct ListItem {
    pub name: Name,
    pub value: i32,
    /// It is in brackets, so the list starts with it.
    pub is_on: bool,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub range: Range,
}

/// A weave is flat here: the depths of its choices and gathers give its shape.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// `ends_line` is false for a line of only tags or only diverts.
    Line {
        parts: Vec<Part>,
        ends_line: bool,
    },
    /// `x += 1` and `x++` have an operator.
    Assign {
        target: Name,
        operator: Option<Operator>,
        value: Expr,
        is_temp: bool,
    },
    Call(Expr),
    Return(Option<Expr>),
    Choice(Box<Choice>),
    Gather {
        depth: usize,
        label: Option<Name>,
    },
    /// The range of the path.
    Include(Range),
    /// The range of the note.
    Todo(Range),
}

/// `* (label) {condition} shared[offered]chosen`.
#[derive(Clone, Debug)]
pub struct Choice {
    pub depth: usize,
    pub is_sticky: bool,
    pub label: Option<Name>,
    pub conditions: Vec<Expr>,
    pub shared: Vec<Part>,
    pub offered: Vec<Part>,
    /// With the diverts at the end of the line.
    pub chosen: Vec<Part>,
    /// It has no text, so it is taken when nothing else is on offer.
    pub is_fallback: bool,
    /// From the start of `shared` to the diverts.
    pub content: Range,
    /// From the start of `shared` to the end of `offered`, with its bracket.
    pub caption: Range,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub kind: PartKind,
    pub range: Range,
}

#[derive(Clone, Debug)]
pub enum PartKind {
    /// Without its escapes and comments.
    Text(Arc<str>),
    Glue,
    Tag(Vec<Part>),
    Print(Expr),
    /// With a subject, each branch's test is a value to compare it with.
    Conditional {
        subject: Option<Expr>,
        branches: Vec<Branch>,
    },
    Sequence {
        order: Order,
        items: Vec<Vec<Part>>,
        /// Its items only show words and variables. A translation keeps this, whatever it adds.
        is_words: bool,
    },
    /// The lines of one branch or item in the form that spans several lines.
    Block(Vec<Statement>),
    Divert(Divert),
}

#[derive(Clone, Debug)]
pub struct Branch {
    /// `else` has none.
    pub test: Option<Expr>,
    pub body: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub is_shuffled: bool,
    pub repeat: Repeat,
}

/// What a sequence does after its last item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Last,
    All,
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Divert {
    pub kind: DivertKind,
    /// Only a plain `->->` has none.
    pub target: Option<Path>,
    pub args: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DivertKind {
    Go,
    Tunnel,
    Thread,
    /// `->->`.
    Leave,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub range: Range,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Bool(bool),
    Int(i32),
    Float(f32),
    String(Vec<Part>),
    Name(Path),
    /// `-> knot`, as a value.
    Target(Path),
    List(Vec<Path>),
    Call(Name, Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// The words that a translation makes of a value. It is never parsed.
    Translated(Box<Expr>, Arc<crate::world::Template>),
    /// It could not be read, and has been reported.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Has,
    Lacks,
    Intersect,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}
