//! Collects problems and mentions, and resolves the ids that give rise to both.

use rustc_hash::FxHashSet;

use super::json::{Text, escape};
use super::syntax::Tree;
use super::{Mention, Role, Setting, Symbol, SymbolKind};
use crate::locale::{Texts, Translator};
use crate::source::{Code, Diagnostic, FileId, Fix, Severity, Span, nearest, odd_character};
use crate::world::{Dialect, EntityKind, EntityRef, RoutineId, World, is_plain_name};

/// Each suggestion looks at every candidate, so without a limit a broken world takes quadratic time.
const MAX_SUGGESTIONS: u32 = 100;

#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// `None` unless an index is wanted.
    pub mentions: Option<Vec<Mention>>,
    /// That of the section being read. Classic sections are forgiven more.
    pub dialect: Dialect,
    /// The Lua files that have been named so far.
    pub scripts: FxHashSet<FileId>,
    /// `None` unless a language is chosen, or the texts are wanted.
    pub translator: Option<Translator>,
    /// What the translator was shown, once it has finished.
    pub texts: Texts,
    /// Kept only so that their memory is used again.
    pub spare_trees: Vec<Tree>,
    suggestions: u32,
}

impl Report {
    /// Whether compiling notes more than problems.
    pub fn takes_notes(&self) -> bool {
        self.mentions.is_some() || self.translator.is_some()
    }

    pub fn add(&mut self, severity: Severity, code: Code, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic { severity, ..Diagnostic::error(code, span, message) });
    }

    pub fn error(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.add(Severity::Error, code, span, message);
    }

    pub fn warn(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.add(Severity::Warning, code, span, message);
    }

    /// Adds a second place to the last problem.
    pub fn relate(&mut self, span: Span, label: &str) {
        if let Some(last) = self.diagnostics.last_mut() {
            last.related = Some((span, label.into()));
        }
    }

    /// An error, but only a warning in a classic section, since chiventure may play such a world.
    pub fn strictness(&self) -> Severity {
        match self.dialect {
            Dialect::Modern => Severity::Error,
            Dialect::Classic => Severity::Warning,
        }
    }

    pub fn duplicate(&mut self, severity: Severity, noun: &str, id: Text<'_>, first: Span) {
        let message = format!("the {noun} {id} is defined twice");
        self.add(severity, "duplicate-id", id.span(), message);
        self.relate(first, "first defined here");
    }

    /// Says what to do about the last problem.
    pub fn advise(&mut self, hint: impl Into<String>) {
        if let Some(last) = self.diagnostics.last_mut() {
            last.hint = Some(hint.into());
        }
    }

    /// Gives the last problem an edit that removes it.
    pub fn fix(&mut self, span: Span, replacement: &str) {
        if let Some(last) = self.diagnostics.last_mut() {
            last.fix = Some(Fix { span, replacement: escape(replacement) }.into());
        }
    }

    /// Offers what the unknown name of the last problem was meant to be, if anything is close.
    pub fn suggest<'c>(&mut self, name: Text<'_>, among: impl IntoIterator<Item = &'c str>) {
        if self.suggestions == MAX_SUGGESTIONS {
            return;
        }
        self.suggestions += 1;
        let Some(meant) = nearest(&name.meaning(), among) else {
            return self.name_odd_character(name, None);
        };
        self.advise(format!("did you mean `{meant}`?"));
        self.name_odd_character(name, Some(meant));
        match name.setting {
            Setting::Quoted => self.fix(name.span(), &meant.replace('\'', "''")),
            Setting::Word if !is_plain_name(meant) => {}
            // A name that its file implies is written nowhere.
            _ if name.span().start == name.span().end => {}
            _ => self.fix(name.span(), meant),
        }
    }

    /// A suggestion or, when no candidate is close, other advice.
    pub fn suggest_or<'c>(
        &mut self,
        name: Text<'_>,
        among: impl IntoIterator<Item = &'c str>,
        advice: &str,
    ) {
        self.advise(advice);
        self.suggest(name, among);
    }

    /// Without this, a name and its suggestion could look the same.
    fn name_odd_character(&mut self, name: Text<'_>, meant: Option<&str>) {
        let mut foreign = name.chars().filter(|&c| meant.is_none_or(|meant| !meant.contains(c)));
        if let Some((odd, last)) = foreign.find_map(odd_character).zip(self.diagnostics.last_mut())
        {
            last.message += &format!(", which has {} in it", odd.name);
        }
    }

    /// Notes that `at` names something, and returns the note if one is kept.
    pub fn mention(
        &mut self,
        kind: SymbolKind,
        name: &str,
        at: Text<'_>,
        role: Role,
    ) -> Option<&mut Mention> {
        let mentions = self.mentions.as_mut()?;
        let symbol = Symbol { kind, name: name.into(), scope: None };
        mentions.push(Mention { symbol, span: at.span(), role, setting: at.setting, owner: None });
        mentions.last_mut()
    }

    pub fn mention_in(
        &mut self,
        scope: Span,
        kind: SymbolKind,
        name: &str,
        at: Text<'_>,
        role: Role,
    ) {
        if let Some(mention) = self.mention(kind, name, at, role) {
            mention.symbol.scope = Some(scope);
        }
    }

    pub fn mention_entity(&mut self, entity: EntityRef, at: Text<'_>) {
        self.mention(SymbolKind::Entity(entity.kind), &entity.id, at, Role::Read);
    }

    pub fn mention_attribute(&mut self, owner: Option<EntityRef>, name: Text<'_>, role: Role) {
        if let Some(mention) = self.mention(SymbolKind::Attribute, &name.meaning(), name, role) {
            mention.owner = owner;
        }
    }

    /// Finds an entity of the first of these kinds that has the id.
    pub fn entity(
        &mut self,
        world: &World,
        kinds: &[EntityKind],
        id: Text<'_>,
        severity: Severity,
    ) -> Option<EntityRef> {
        let name = id.meaning();
        let named = world.entities_named(&name);
        if let Some(&found) = kinds.iter().find_map(|&kind| named.iter().find(|e| e.kind == kind)) {
            self.mention_entity(found, id);
            return Some(found);
        }
        let nouns = kinds.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or ");
        self.add(severity, "unknown-id", id.span(), format!("there is no {nouns} {id}"));
        match named.first() {
            Some(other) => self.advise(format!("that is the id of {}", with_article(other.kind))),
            None => {
                let ids = kinds.iter().flat_map(|&kind| world.entity_ids(kind));
                self.suggest_or(id, ids, "define it, or correct the id");
            }
        }
        None
    }

    pub fn action(&mut self, world: &World, id: Text<'_>) -> Option<RoutineId> {
        let Some(found) = world.find_action(&id.meaning()) else {
            self.error("unknown-action", id.span(), format!("there is no action {id}"));
            self.suggest_or(id, world.action_names(), "add it to `actions`");
            return None;
        };
        self.mention(SymbolKind::Action, &world.routine(found).name, id, Role::Read);
        Some(found)
    }
}

pub fn with_article(kind: EntityKind) -> String {
    match kind {
        EntityKind::Player => "the player".into(),
        EntityKind::Item | EntityKind::Npc => format!("an {}", kind.noun()),
        _ => format!("a {}", kind.noun()),
    }
}

/// Errors first, then in order of place.
pub fn put_in_order(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.span));
    diagnostics.dedup();
}
