//! The compiler's state, and how it reads a syntax tree.

use rustc_hash::FxHashSet;

use crate::load::Setting;
use crate::load::builder::{Builder, Label};
use crate::load::json::Text;
use crate::load::report::Report;
use crate::load::syntax::{Grammar, Kind, Node, SyntaxError, Token, parse};
use crate::source::Span;
use crate::world::{LocalId, Pc, Routine, World};

/// Compiles the blocks and expressions of one routine.
///
/// It never stops at a mistake: each is reported, and nil stands for what could not be compiled.
/// A name may be used before the block that makes it a local, so unknown names are reported last.
pub struct Compiler<'w> {
    pub world: &'w World,
    pub report: &'w mut Report,
    pub builder: Builder,
    /// Whether any expression so far has named `target`.
    pub names_target: bool,
    /// The sequence that gave all the code so far, with the sizes of the code and locals after it.
    pub(super) lone_sequence: Option<(LoneSequence, Pc, usize)>,
    /// The locals that have been used, and that no block has declared yet.
    pub(super) undeclared: FxHashSet<LocalId>,
    pub(super) early_uses: Vec<EarlyUse>,
    pub(super) loops: Vec<Loop>,
    /// The end of each sequence that is being compiled.
    pub(super) sequences: Vec<Label>,
}

/// A sequence that is all of a routine's code, with what is needed to compile it again by itself.
#[derive(Clone, Copy)]
pub struct LoneSequence {
    /// Where it starts and ends, counted from the start of the routine.
    pub(super) bytes: [u32; 2],
    pub locals_before: usize,
    /// Whether `target` had been named before it.
    pub has_target: bool,
}

impl LoneSequence {
    pub fn span_in(self, routine: &Routine) -> Span {
        let [start, end] = self.bytes.map(|offset| routine.span.start + offset);
        Span { start, end, ..routine.span }
    }
}

/// A use of a name that is wrong unless a later block declares it as a local.
pub(super) struct EarlyUse {
    pub local: LocalId,
    pub span: Span,
    /// If this other name is wrong too, only that one is reported.
    pub excuse: Option<LocalId>,
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub head: Label,
    pub end: Label,
    /// The locals in which a `for` keeps its place.
    pub state: Option<[LocalId; 2]>,
}

/// A node of a syntax tree, with the text that was parsed.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub node: Node<'a>,
    pub source: &'a Text<'a>,
}

impl<'a> Syntax<'a> {
    pub fn kind(self) -> Kind {
        self.node.kind()
    }

    /// As it is written, but without the quotes of a string.
    pub fn text(self) -> Text<'a> {
        let text = self.source.slice(self.node.inner_range());
        if self.node.token() == Some(Token::Quoted) { text.within(Setting::Quoted) } else { text }
    }

    pub fn written(self) -> Text<'a> {
        self.source.slice(self.node.range())
    }

    /// The text of a part that is there, and is whole.
    pub fn id(self) -> Option<Text<'a>> {
        self.node.present().filter(|node| node.is_whole()).map(|_| self.text())
    }

    pub fn parts<const N: usize>(self) -> [Self; N] {
        self.node.parts().map(|node| Self { node, ..self })
    }

    pub fn first(self) -> Self {
        self.parts::<1>()[0]
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().map(move |node| Self { node, ..self })
    }
}

impl<'w> Compiler<'w> {
    pub fn new(world: &'w World, report: &'w mut Report, builder: Builder) -> Self {
        let (names_target, lone_sequence, undeclared, early_uses, loops, sequences) =
            Default::default();
        Self {
            world,
            report,
            builder,
            names_target,
            lone_sequence,
            undeclared,
            early_uses,
            loops,
            sequences,
        }
    }

    /// `None` unless all the code has come from one sequence.
    pub fn lone_sequence(&self) -> Option<LoneSequence> {
        let (sequence, code, locals) = self.lone_sequence?;
        ((code, locals) == (self.builder.next_pc(), self.routine().locals.len()))
            .then_some(sequence)
    }

    pub fn finish(mut self) -> Builder {
        self.settle_names();
        self.builder
    }

    pub fn routine(&self) -> &Routine {
        self.builder.routine()
    }

    /// Parses a text, lowers its tree, and reports any syntax error.
    pub(super) fn read<T>(
        &mut self,
        text: Text<'_>,
        grammar: Grammar,
        lower: impl FnOnce(&mut Self, Syntax<'_>) -> T,
    ) -> T {
        let mut tree = self.report.spare_trees.pop().unwrap_or_default();
        parse(&mut tree, &text, grammar, self);
        let lowered = lower(self, Syntax { node: tree.root(), source: &text });
        if let Some(SyntaxError { code, range, message, hint, fix, .. }) = tree.error.take() {
            self.report.error(code, text.slice(range).span(), message);
            hint.into_iter().for_each(|hint| self.report.advise(hint));
            fix.into_iter()
                .for_each(|(range, new)| self.report.fix(text.slice(range).span(), &new));
        }
        self.report.spare_trees.push(tree);
        lowered
    }
}
