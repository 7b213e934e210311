//! Builds a translated line from the translator's words and the source's logic.
//!
//! Each `{…}` of the translation is matched with one of the source by its code, and it is the
//! source's node that is kept. What changes the story (a call, a divert) must keep its order, and a
//! sequence must appear once, so that every language takes the same path.

use std::sync::Arc;

use crate::ink::{
    Branch, Expr, ExprKind, Node, Operator, Part, PartKind, Range, StatementKind, parse_section,
};
use crate::locale::text::{Text, TextKind};
use crate::locale::{pseudo, template};
use crate::world::{Piece, Template};

/// A line's parts, or the three lists of a choice.
pub type Unit = [Vec<Part>];

pub fn mistake(text: &Text, translation: &str) -> Option<String> {
    let (written, source) = parse(&text.source, text.kind == TextKind::Option).ok()?;
    translated(&source, &written, Range::default(), translation).err()
}

/// `text` is what the source's ranges count in, and `range` is given to the translator's words.
pub fn translated(
    source: &Unit,
    text: &str,
    range: Range,
    translation: &str,
) -> Result<Vec<Vec<Part>>, String> {
    let mut selections = Vec::new();
    let (written, unit) =
        parse(&with_selections_as_ink(translation, &mut selections, 0)?, source.len() > 1)?;
    let mut arranger = Arranger { text, written: &written, range, selections, printed: Vec::new() };
    let pool: Vec<&Part> = source.iter().flatten().collect();
    let arranged =
        source.iter().zip(&unit).map(|(source, parts)| arranger.parts(source, parts, &pool));
    let mut arranged = arranged.collect::<Result<Vec<_>, _>>()?;
    arranger.require_values(source.iter().flatten())?;
    if let [shared, offered, _] = &arranged[..]
        && shared.is_empty()
        && offered.is_empty()
        && !(source[0].is_empty() && source[1].is_empty())
    {
        return Err("the choice has no label".into());
    }
    keep_edge_spaces(source, &mut arranged, range);
    Ok(arranged)
}

/// Glue comes first, so that the text cannot be taken for a gather, a label or a condition.
fn parse(text: &str, is_choice: bool) -> Result<(String, Vec<Vec<Part>>), String> {
    let written =
        format!("{}<>{}", if is_choice { "*" } else { "" }, text.trim().replace(['\n', '\0'], " "));
    let section = parse_section(&written);
    if let Some(problem) = section.problems.iter().find(|it| it.is_error()) {
        return Err(problem.text());
    }
    let mut unit = match section.body.into_iter().next().map(|statement| statement.kind) {
        Some(StatementKind::Choice(choice)) => vec![choice.shared, choice.offered, choice.chosen],
        Some(StatementKind::Line { parts, .. }) => vec![parts],
        _ => return Err("it is not a line of ink".into()),
    };
    unit[0].remove(0);
    Ok((written, unit))
}

/// The keys of the cases of each `plural` and `select`.
type Selections = Vec<Vec<String>>;

const SELECT: &str = "clew_select";

/// Rewrites `{n, plural, one {A} other {B}}` as `{clew_select(n, 0): {&A|B}}`, which ink can parse.
fn with_selections_as_ink(
    text: &str,
    selections: &mut Selections,
    depth: usize,
) -> Result<String, String> {
    let (mut ink, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('{') {
        ink += before;
        let code = template::closing_brace_of(after, false).map(|end| &after[..end]);
        let selection = code.and_then(template::selection).filter(|_| !before.ends_with('\\'));
        let Some(((subject, is_plural, cases), code)) = selection.zip(code) else {
            ink.push('{');
            rest = after;
            continue;
        };
        template::check_depth(depth)?;
        let (keys, texts): (Vec<_>, Vec<_>) =
            template::cases(cases, is_plural)?.into_iter().unzip();
        let mut items = Vec::new();
        for text in texts {
            let item = with_selections_as_ink(text, selections, depth + 1)?;
            items.push(if is_plural { item.replace('#', &format!("{{{subject}}}")) } else { item });
        }
        ink +=
            &format!("{{{SELECT}({subject}, {}):{{&<>{}}}}}", selections.len(), items.join("|<>"));
        selections.push(keys.into_iter().map(Into::into).collect());
        rest = &after[code.len() + 1..];
    }
    Ok(ink + rest)
}

struct Arranger<'a> {
    text: &'a str,
    /// What the translation's ranges count in.
    written: &'a str,
    range: Range,
    selections: Selections,
    /// The code of each value that the translation shows or selects on.
    printed: Vec<String>,
}

impl Arranger<'_> {
    /// `outer` holds the source's parts around these, of which those without effects may be used.
    fn parts(
        &mut self,
        source: &[Part],
        translated: &[Part],
        outer: &[&Part],
    ) -> Result<Vec<Part>, String> {
        let pool: Vec<&Part> =
            source.iter().chain(outer.iter().copied()).filter(|it| !has_effect(it)).collect();
        let mut due: Vec<&Part> = source.iter().filter(|it| has_effect(it)).collect();
        let mut parts = Vec::new();
        for part in translated {
            if let PartKind::Text(_) | PartKind::Glue = part.kind {
                parts.push(Part { range: self.range, ..part.clone() });
            } else if let Some(selection) = self.selection(part, &pool) {
                parts.push(selection?);
            } else {
                let original = self.original(part, &mut due, &pool)?;
                parts.push(self.with_words_of(original, part, &pool)?);
            }
        }
        // A line's own tags and diverts are no part of its text, and stay at its end.
        let is_outside =
            |part: &Part| self.range != Range::default() && part.range.start >= self.range.end;
        match due.iter().find(|it| !is_outside(it) && !matches!(it.kind, PartKind::Tag(_))) {
            Some(missing) => {
                Err(format!("it lacks the source's `{}`", missing.range.of(self.text).trim()))
            }
            None => Ok(parts.into_iter().chain(due.into_iter().cloned()).collect()),
        }
    }

    fn original<'p>(
        &self,
        part: &Part,
        due: &mut Vec<&'p Part>,
        pool: &[&'p Part],
    ) -> Result<&'p Part, String> {
        let (wanted, written) = (code(part, self.written), part.range.of(self.written).trim());
        let is_same = |other: &&Part| code(other, self.text) == wanted;
        let Some(at) = due.iter().position(is_same) else {
            let hint = if written.starts_with('#') { ": write `\\#` to show a `#`" } else { "" };
            return pool
                .iter()
                .copied()
                .find(is_same)
                .ok_or(format!("`{written}` is not in the source, or not in this place{hint}"));
        };
        match due[..at].iter().find(|earlier| acts(earlier)).filter(|_| acts(due[at])) {
            Some(earlier) => Err(format!(
                "`{written}` must come after `{}`, since both can change the story",
                earlier.range.of(self.text)
            )),
            None => Ok(due.remove(at)),
        }
    }

    fn with_words_of(
        &mut self,
        original: &Part,
        translated: &Part,
        pool: &[&Part],
    ) -> Result<Part, String> {
        let mut part = original.clone();
        match (&mut part.kind, &translated.kind) {
            (PartKind::Print(value), _) => {
                self.printed.push(code(original, self.text));
                *value = shown(value, whole_value());
            }
            (
                PartKind::Conditional { branches, .. },
                PartKind::Conditional { branches: new, .. },
            ) => {
                branches
                    .resize(branches.len().max(new.len()), Branch { test: None, body: Vec::new() });
                for (at, branch) in branches.iter_mut().enumerate() {
                    branch.body =
                        self.parts(&branch.body, new.get(at).map_or(&[], |it| &it.body), pool)?;
                }
            }
            (PartKind::Sequence { items, .. }, PartKind::Sequence { items: new, .. }) => {
                for (item, new) in items.iter_mut().zip(new) {
                    *item = self.parts(item, new, pool)?;
                }
            }
            _ => {}
        }
        Ok(part)
    }

    /// A conditional with a branch for each case, if the part was a `plural` or a `select`.
    fn selection(&mut self, part: &Part, pool: &[&Part]) -> Option<Result<Part, String>> {
        let PartKind::Conditional { branches, .. } = &part.kind else { return None };
        let ExprKind::Call(name, args) = &branches.first()?.test.as_ref()?.kind else {
            return None;
        };
        let (
            [subject, Expr { kind: ExprKind::Int(number), .. }],
            [Part { kind: PartKind::Sequence { items, .. }, .. }],
            SELECT,
        ) = (&args[..], &branches[0].body[..], name.text.as_str())
        else {
            return None;
        };
        let keys = self.selections.get(*number as usize)?.clone();
        let wanted = compact(subject.range.of(self.written));
        let value = pool.iter().find_map(|part| match &part.kind {
            PartKind::Print(value) if code(part, self.text) == wanted => Some(value),
            _ => None,
        });
        let Some(value) = value else {
            return Some(Err(format!("the source shows no `{{{wanted}}}` to select on")));
        };
        self.printed.push(wanted);
        let cases = keys.iter().map(|key| (key.clone(), Template(vec![Piece::Text(key.clone())])));
        let (chosen, range) = (
            shown(value, Template(vec![Piece::Cases { index: 0, cases: cases.collect() }])),
            self.range,
        );
        let branch = |(key, item): (&String, &Vec<Part>)| {
            let key =
                ExprKind::String(vec![Part { kind: PartKind::Text(key.as_str().into()), range }]);
            let kind = ExprKind::Binary(
                Operator::Equal,
                Box::new([chosen.clone(), Expr { kind: key, range }]),
            );
            Ok(Branch {
                test: Some(Expr { kind, range }),
                body: self.parts(&[], item.get(1..).unwrap_or_default(), pool)?,
            })
        };
        let branches = keys.iter().zip(items).map(branch).collect::<Result<_, String>>();
        Some(branches.map(|branches| Part {
            kind: PartKind::Conditional { subject: None, branches },
            range,
        }))
    }

    fn require_values<'p>(&self, source: impl Iterator<Item = &'p Part>) -> Result<(), String> {
        let mut missing = None;
        for part in
            source.filter(|part| !matches!(part.kind, PartKind::Tag(_) | PartKind::Divert(_)))
        {
            each_value(part, &mut |value| {
                if !self.printed.contains(&code(value, self.text)) {
                    missing.get_or_insert(value.range.of(self.text));
                }
            });
        }
        missing.map_or(Ok(()), |it| Err(format!("it lacks the source's `{it}`")))
    }
}

fn each_value(part: &Part, visit: &mut impl FnMut(&Part)) {
    match &part.kind {
        PartKind::Print(_) => visit(part),
        PartKind::Conditional { branches, .. } => {
            branches.iter().flat_map(|it| &it.body).for_each(|it| each_value(it, visit))
        }
        PartKind::Sequence { items, .. } => {
            items.iter().flatten().for_each(|it| each_value(it, visit))
        }
        _ => {}
    }
}

/// What a part is matched by: its logic, without the words in it.
fn code(part: &Part, text: &str) -> String {
    match &part.kind {
        PartKind::Print(value) => compact(value.range.of(text)),
        PartKind::Conditional { branches, .. } => {
            let tests = branches.iter().filter_map(|branch| branch.test.as_ref());
            tests.map(|test| compact(test.range.of(text)) + ":").collect()
        }
        PartKind::Sequence { order, items, .. } => format!("{order:?} {}", items.len()),
        _ => compact(part.range.of(text)),
    }
}

fn compact(code: &str) -> String {
    code.chars().filter(|c| !c.is_whitespace() && *c != '\0').collect()
}

/// Whether running it twice, or not at all, would leave the story in another state.
fn has_effect(part: &Part) -> bool {
    acts(part)
        || Node::Part(part).any(|node| {
            matches!(
                node,
                Node::Part(Part { kind: PartKind::Sequence { .. } | PartKind::Tag(_), .. })
            )
        })
}

fn acts(part: &Part) -> bool {
    Node::Part(part).any(|node| {
        matches!(
            node,
            Node::Part(Part { kind: PartKind::Divert(_), .. })
                | Node::Expr(Expr { kind: ExprKind::Call(..), .. })
        )
    })
}

/// Beside a divert or braces that span lines, the source's space joins this text to the next.
fn keep_edge_spaces(source: &Unit, arranged: &mut Unit, range: Range) {
    let is_text = |part: &&Part| !matches!(part.kind, PartKind::Tag(_) | PartKind::Divert(_));
    let space = || Part { kind: PartKind::Text(" ".into()), range };
    let has_space = |part: Option<&Part>, test: fn(&str) -> bool| matches!(part, Some(Part { kind: PartKind::Text(text), .. }) if test(text));
    let last = if source.len() > 1 && !source[2].iter().any(|it| is_text(&it)) {
        0
    } else {
        source.len() - 1
    };
    if has_space(source[last].iter().rfind(is_text), |it| it.ends_with(' '))
        && (last > 0 || source.get(1).is_none_or(Vec::is_empty))
    {
        let end = arranged[last].iter().rposition(|it| is_text(&it)).map_or(0, |at| at + 1);
        arranged[last].insert(end, space());
    }
    if has_space(source[0].first(), |it| it.starts_with(' ')) {
        arranged[0].insert(0, space());
    }
}

fn whole_value() -> Template {
    Template(vec![Piece::Argument { index: 0, words: Vec::new() }])
}

fn shown(value: &Expr, template: Template) -> Expr {
    Expr {
        kind: ExprKind::Translated(Box::new(value.clone()), Arc::new(template)),
        range: value.range,
    }
}

/// Passes each text through `change`, and has each value looked up when it is shown.
pub fn reword(parts: &mut [Part], change: &dyn Fn(&str) -> String) {
    for part in parts {
        match &mut part.kind {
            PartKind::Text(text) => *text = change(text).into(),
            PartKind::Print(value) => *value = shown(value, whole_value()),
            PartKind::Conditional { branches, .. } => {
                branches.iter_mut().for_each(|it| reword(&mut it.body, change))
            }
            PartKind::Sequence { items, .. } => items.iter_mut().for_each(|it| reword(it, change)),
            _ => {}
        }
    }
}

/// Brackets go inside any glue, and only around what is sure to have words.
pub fn pseudo(unit: &mut Unit, range: Range, closing: &str) {
    for parts in unit {
        reword(parts, &pseudo::accented);
        let has_words =
            |part: &Part| matches!(&part.kind, PartKind::Text(text) if !text.trim().is_empty());
        let is_text = |part: &Part| {
            !matches!(part.kind, PartKind::Tag(_) | PartKind::Divert(_) | PartKind::Glue)
        };
        let ends = parts.iter().position(is_text).zip(parts.iter().rposition(is_text));
        if let Some((first, last)) = ends.filter(|_| parts.iter().any(has_words)) {
            let text = |text: &str| Part { kind: PartKind::Text(text.into()), range };
            parts.insert(last + 1, text(closing));
            parts.insert(first, text(pseudo::OPENING));
        }
    }
}
