//! Choices: the waits that offer them, and what follows each.

use std::sync::Arc;

use super::weave::{Around, cut};
use super::{Local, Lowerer, Purpose};
use crate::ink::{
    self, Choice, ExprKind, Node, Operator, Part, PartKind, Range, Statement, StatementKind,
};
use crate::load::builder::{Label, OptionDraft};
use crate::load::ink::notes::mention;
use crate::load::{Role, SymbolKind};
use crate::source::{Atom, Digest, Span};
use crate::world::{Clause, Condition, Expr, InkFn, InkWait, LocalId, Op, OptionKind, Stop};

/// A choice, and the statements that follow when it is taken.
struct Branch<'a> {
    statement: &'a Statement,
    choice: &'a Choice,
    body: &'a [Statement],
    /// Its text as written, without tags.
    caption: String,
    id: Option<&'a str>,
    event: Option<(&'a str, &'a Part)>,
    start: Label,
    once: Option<Atom>,
}

/// The text of a tag that has no logic in it.
fn plain_tag(part: &Part) -> Option<&str> {
    let PartKind::Tag(parts) = &part.kind else { return None };
    match &parts[..] {
        [Part { kind: PartKind::Text(text), .. }] => Some(text.trim()),
        _ => None,
    }
}

fn is_tag(part: &Part) -> bool {
    matches!(part.kind, PartKind::Tag(_))
}

/// A choice's text without its brackets and tags. It is taken from the source, so that it is the
/// same in every language.
fn written_caption(source: &str) -> String {
    let (mut caption, mut depth, mut is_in_tag) =
        (String::with_capacity(source.len()), 0_usize, false);
    let mut chars = source.chars();
    while let Some(c) = chars.next() {
        let kept = match c {
            '\\' => chars.next(),
            '[' | ']' | '#' if depth == 0 => {
                is_in_tag = c == '#';
                None
            }
            _ => Some(c),
        };
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        if let Some(c) = kept.filter(|_| !is_in_tag) {
            caption.push(c);
        }
    }
    caption.trim().into()
}

impl Branch<'_> {
    fn offered(&self) -> impl Iterator<Item = &Part> + Clone {
        self.choice.shared.iter().chain(&self.choice.offered)
    }
}

/// Finds `# KEY: VALUE` anywhere on a choice's line.
fn tagged<'a>(choice: &'a Choice, key: &str) -> Option<(&'a str, &'a Part)> {
    choice.shared.iter().chain(&choice.offered).chain(&choice.chosen).find_map(|part| {
        let (found, value) = plain_tag(part)?.split_once(':')?;
        (found.trim_end() == key && !value.trim().is_empty()).then_some((value.trim(), part))
    })
}

impl Lowerer<'_> {
    /// The statements start with a choice of this level, and hold no gather of it.
    pub(super) fn choices(
        &mut self,
        statements: &[Statement],
        level: usize,
        around: Around,
        after: Label,
    ) {
        if self.is_function() || self.purpose != Purpose::Output {
            let message = "only a knot or a stitch can offer choices";
            self.error("ink-syntax", statements[0].range, message);
        }
        let cuts = cut(statements, |_, depth| depth <= level);
        let branches: Vec<_> = cuts.into_iter().filter_map(|it| self.branch(it)).collect();
        // A choice that may change something starts a new wait, so that those before it are
        // gathered first.
        let runs: Vec<_> = branches.chunk_by(|_, next| !self.is_changing(next)).collect();
        for (index, run) in runs.iter().enumerate() {
            self.wait(run, around.stop.filter(|_| index + 1 == runs.len()));
        }
        self.code.go_on_at(after);
        for branch in &branches {
            self.taken(branch, around.gather);
        }
        // What comes next may run out, since there are choices to offer by then.
        self.code.may_have_left = true;
    }

    fn branch<'s>(&mut self, statements: &'s [Statement]) -> Option<Branch<'s>> {
        let (statement, body) = statements.split_first()?;
        let StatementKind::Choice(choice) = &statement.kind else { return None };
        let caption = written_caption(&self.quote(choice.caption));
        let id = tagged(choice, "id").map(|it| it.0).or(choice.label.map(|it| it.text.as_str()));
        let builder = &mut self.code.builder;
        let once = (!choice.is_sticky).then(|| match id {
            Some(id) => builder.shared_mark(id),
            None => builder.mark(&caption[..caption.floor_char_boundary(80)]),
        });
        let (event, start) = (tagged(choice, "event"), builder.label());
        Some(Branch { statement, choice, body, caption, id, event, start, once })
    }

    fn is_changing(&self, branch: &Branch<'_>) -> bool {
        let conditions = branch.choice.conditions.iter().map(Node::Expr);
        branch.offered().map(Node::Part).chain(conditions).any(|node| self.may_change(node))
    }

    fn wait(&mut self, run: &[Branch<'_>], stop: Option<Stop>) {
        self.start_statement(run[0].statement);
        let span = self.code.span;
        let mut tags = Vec::new();
        let outer = std::mem::replace(&mut self.is_in_choice, true);
        let draft = |(index, branch)| self.draft(branch, |list| tags.push((index, list)));
        let drafts: Vec<_> = run.iter().enumerate().map(draft).collect();
        self.is_in_choice = outer;
        run.iter().for_each(|branch| self.code.leads_to(branch.start));
        self.code.flush();
        self.code.span = span;
        let name = self.code.builder.wait_name(None);
        let pc = self.code.builder.wait(name, span, drafts);
        if let Op::Wait(wait) = self.code.builder.op_mut(pc) {
            wait.ink = Some(InkWait { stop, tags: tags.into() });
        }
        self.code.mark(pc);
        self.code.is_reachable &= stop.is_none();
    }

    fn draft<'b>(&mut self, branch: &'b Branch<'_>, tags: impl FnOnce(Expr)) -> OptionDraft<'b> {
        let span = self.first_line(branch.statement.range);
        self.code.span = span;
        let kind = match branch.event {
            Some((name, tag)) => self.event(name, tag.range),
            None if branch.choice.is_fallback => OptionKind::Fallback,
            None => self.caption(branch, tags),
        };
        let end = branch.body.last().unwrap_or(branch.statement).range.end;
        let sequel = self.quote(Range { start: branch.choice.caption.end, end });
        let digest = sequel.split_whitespace().take(64).fold(Digest::default(), Digest::with).0;
        let condition = self.condition(&branch.choice.conditions, &kind);
        let label = branch.event.map_or(&*branch.caption, |event| event.0);
        let draft = OptionDraft::new(kind, label, span, branch.start);
        OptionDraft { id: branch.id, digest, condition, once: branch.once, ..draft }
    }

    fn caption(&mut self, branch: &Branch<'_>, computed_tags: impl FnOnce(Expr)) -> OptionKind {
        let range = branch.choice.caption;
        let may_tag = |node: Node<'_>| match node {
            Node::Part(part) => is_tag(part),
            Node::Expr(ink::Expr { kind: ExprKind::Call(name, _), .. }) => {
                self.story.outline.function(name.text).is_some()
            }
            _ => false,
        };
        let has_plain_tags =
            branch.offered().all(|it| plain_tag(it).is_some() || !Node::Part(it).any(may_tag));
        if !has_plain_tags {
            let text = self.string(branch.offered(), range, Purpose::Caption);
            computed_tags(InkFn::Tags.of([text.clone()]));
            return OptionKind::Text { label: InkFn::Label.of([text]), tags: None };
        }
        let tags: Vec<_> = branch.offered().filter_map(plain_tag).collect();
        let tags = (!tags.is_empty()).then(|| Arc::new(tags.into()));
        let words = branch.offered().filter(|part| !is_tag(part));
        let plain = |part: &'_ Part| match &part.kind {
            PartKind::Text(text) => Some(text.to_string()),
            _ => None,
        };
        let label = match words.clone().map(plain).collect::<Option<String>>() {
            Some(text) => Expr::Const(text.trim_matches([' ', '\t']).into()),
            None => InkFn::Label.of([self.string(words, range, Purpose::Caption)]),
        };
        OptionKind::Text { label, tags }
    }

    /// The parameters of an event that the world declares become temporary variables.
    fn event(&mut self, name: &str, tag: Range) -> OptionKind {
        let span = self.span(tag);
        let Some(id) = self.world.find_event(name) else {
            return OptionKind::Wild {
                name: name.into(),
                args: self.code.builder.hidden_local("args"),
            };
        };
        let event = self.world.event(id);
        let start = tag.of(&self.section.parsed.text).rfind(name).unwrap_or(0) as u32 + span.start;
        let at = Span { start, end: span.end.min(start + name.len() as u32), ..span };
        mention(self.report, SymbolKind::Event, &event.name, at, Role::Read);
        let params =
            event.params.as_ref().or(event.handlers.first().map(|handler| &handler.params));
        let local = |param: &crate::world::Param| {
            let id = self.code.builder.local(&param.name);
            self.locals.entry(Atom::from(&*param.name)).or_insert(Local { id, is_ref: false }).id
        };
        let params = params.into_iter().flatten().map(local).collect();
        OptionKind::Event { event: id, pattern: Vec::new(), params }
    }

    /// Each pair of braces is a clause, and so is each side of an `and`.
    fn condition(&mut self, conditions: &[ink::Expr], kind: &OptionKind) -> Option<Condition> {
        let mut tests = Vec::new();
        conditions.iter().for_each(|condition| conjuncts(condition, &mut tests));
        let last_change = tests.iter().rposition(|test| self.may_change(Node::Expr(test)));
        let clause = |(index, test): (usize, &&ink::Expr)| {
            let expr = self.test(test);
            let expr = if Some(index) < last_change { self.stored(expr, test.range) } else { expr };
            Clause { expr, text: self.quote(test.range).into(), span: self.span(test.range) }
        };
        let clauses: Vec<_> = tests.iter().enumerate().map(clause).collect();
        let params: &[LocalId] =
            if let OptionKind::Event { params, .. } = kind { params } else { &[] };
        let is_param = |expr: &Expr| matches!(expr, Expr::Local(id) if params.contains(id));
        let on_arrival = clauses.iter().any(|clause| clause.expr.any(is_param));
        (!clauses.is_empty()).then_some(Condition { clauses, on_arrival })
    }

    fn taken(&mut self, branch: &Branch<'_>, gather: Option<Label>) {
        self.code.place(branch.start);
        self.code.span = self.first_line(branch.statement.range);
        if let Some(name) = branch.choice.label {
            self.place_label(name, branch.once);
        }
        self.start_statement(branch.statement);
        let is_event = |part: &&Part| branch.event.is_some_and(|(_, tag)| std::ptr::eq(tag, *part));
        let said = branch.choice.shared.iter().chain(&branch.choice.chosen);
        said.filter(|part| !is_event(part)).for_each(|part| self.part(part));
        self.code.end_line();
        let stop = Some(Stop::OutOfContent);
        if !self.lead(branch.body, Around { gather, stop }) {
            self.leave(Around { gather, stop });
        }
    }
}

fn conjuncts<'a>(expr: &'a ink::Expr, found: &mut Vec<&'a ink::Expr>) {
    match &expr.kind {
        ExprKind::Binary(Operator::And, pair) => {
            pair.iter().for_each(|side| conjuncts(side, found))
        }
        _ => found.push(expr),
    }
}
