//! Expressions with every name resolved.

use std::sync::Arc;

use super::{BinaryOp, EntityKind, InkFn, StandardFunction, Template, Value};
use crate::source::{Atom, FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(pub u32);

/// A position among a routine's locals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub u32);

impl LocalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Expr {
    Const(Value),
    Local(LocalId),
    Var(VarId),
    Builtin(Builtin),
    /// An attribute of an entity, or a field of a map.
    Attr(Box<Expr>, Atom),
    Index(Box<[Expr; 2]>),
    /// `items[EXPR]`, where the id is only known when it runs.
    Lookup(EntityKind, Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// `C ? A : B`.
    Choose(Box<[Expr; 3]>),
    List(Box<[Expr]>),
    Map(Box<[(Arc<str>, Expr)]>),
    /// The parts, shown one after another.
    Text(Box<[Expr]>),
    Function(Function, Box<[Expr]>),
    Standard(StandardFunction, Box<[Expr]>),
    Translated(Box<Translated>),
    Lua(Box<LuaCall>),
    /// One of ink's counters, such as a read count.
    Count(Atom),
    Ink(InkFn, Box<[Expr]>),
}

impl Expr {
    pub const NIL: Self = Self::Const(Value::Nil);

    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        Self::Binary(op, Box::new([left, right]))
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (items, entries): (&[Expr], &[(Arc<str>, Expr)]) = match self {
            Self::Const(_) | Self::Local(_) | Self::Var(_) | Self::Builtin(_) | Self::Count(_) => {
                (&[], &[])
            }
            Self::Attr(inner, _)
            | Self::Lookup(_, inner)
            | Self::Not(inner)
            | Self::Negate(inner) => (std::slice::from_ref(inner), &[]),
            Self::Index(pair) | Self::Binary(_, pair) => (&**pair, &[]),
            Self::Choose(parts) => (&**parts, &[]),
            Self::List(items)
            | Self::Text(items)
            | Self::Function(_, items)
            | Self::Ink(_, items)
            | Self::Standard(_, items) => (items, &[]),
            Self::Translated(text) => (&text.args, &[]),
            Self::Lua(call) => (&call.args, &[]),
            Self::Map(entries) => (&[], entries),
        };
        items.iter().chain(entries.iter().map(|(_, value)| value))
    }

    /// Visits this expression and then, depth first, all that are inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().for_each(|child| child.walk(visit));
    }

    /// Whether this expression, or any inside it, passes a test.
    pub fn any(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |expr| found = found || test(expr));
        found
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    This,
    Target,
    Room,
    Inventory,
    Turns,
    LastChoiceIndex,
}

impl Builtin {
    pub const NAMED: [(&str, Self); 6] = [
        ("self", Self::This),
        ("target", Self::Target),
        ("room", Self::Room),
        ("inventory", Self::Inventory),
        ("turns", Self::Turns),
        ("last_choice_index", Self::LastChoiceIndex),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Len,
    Min,
    Max,
    Abs,
    Visited,
    Round,
    Floor,
    Ceil,
    Int,
    Running,
    Clock,
}

impl Function {
    pub const NAMED: [(&str, Self); 11] = [
        ("len", Self::Len),
        ("min", Self::Min),
        ("max", Self::Max),
        ("abs", Self::Abs),
        ("visited", Self::Visited),
        ("round", Self::Round),
        ("floor", Self::Floor),
        ("ceil", Self::Ceil),
        ("int", Self::Int),
        ("running", Self::Running),
        ("clock", Self::Clock),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// How many arguments it takes.
    pub fn arity(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Min | Self::Max => 1..=usize::MAX,
            Self::Round => 1..=2,
            Self::Clock => 0..=0,
            Self::Running => 1..=1,
            Self::Len | Self::Abs | Self::Visited | Self::Floor | Self::Ceil | Self::Int => 1..=1,
        }
    }
}

/// A text in another language, with the expressions of its source's placeholders.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Translated {
    pub args: Box<[Expr]>,
    pub template: Arc<Template>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct LuaCall {
    pub callee: Callee,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Callee {
    File(FileId),
    Function(FileId, Arc<str>),
    /// Code typed into the debugger.
    Snippet(Arc<str>),
}

/// An `if`, split at its outermost `and`s so that `why` can name the part that fails.
#[derive(Clone, Debug, Default, Hash)]
pub struct Condition {
    pub clauses: Vec<Clause>,
    /// It reads an event's arguments, so it cannot be tested until the event arrives.
    pub on_arrival: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct Clause {
    pub expr: Expr,
    /// As written.
    pub text: Box<str>,
    pub span: Span,
}
