//! What the rules would make of an action, judged from their conditions without running them.

use std::sync::Arc;

use crate::engine::eval::Eval;
use crate::engine::reader::Reader;
use crate::engine::state::Context;
use crate::world::{
    ATTR, BinaryOp, EntityId, Expr, Library, LocalId, Rule, Stage, StandardFunction, Value,
};

/// One of the library's actions, with what it is aimed at.
pub(in crate::engine) struct Attempt<'a> {
    reader: Reader<'a>,
    library: &'a Library,
    verb: &'a str,
    /// The values of [`Rule::LOCALS`].
    locals: [Value; 3],
}

impl<'a> Attempt<'a> {
    /// `slots` starts with the noun and the second.
    pub fn new(
        reader: Reader<'a>,
        library: &'a Library,
        verb: &'a Arc<str>,
        slots: &[Value],
    ) -> Self {
        let slot = |at: usize| slots.get(at).cloned().unwrap_or_default();
        Self { reader, library, verb, locals: [Value::Str(verb.clone()), slot(0), slot(1)] }
    }

    /// Whether the action would do more than be refused. `is_inert` is that of its wrapper.
    pub fn is_promising(&self, is_inert: bool) -> bool {
        let applies = |rule: &&Rule| self.fits(rule) && self.holds(rule);
        let own =
            |stage| self.rules(self.verb).filter(move |it| !it.is_builtin && it.stage == stage);
        if own(Stage::Before).any(|rule| applies(&rule)) {
            return true;
        }
        if let Some(rule) = own(Stage::Instead).find(applies) {
            return is_inert || !rule.only_says;
        }
        let has_effect =
            || !is_inert || own(Stage::Report).chain(own(Stage::After)).any(|rule| applies(&rule));
        has_effect() && !self.checks().any(|check| self.holds(check))
    }

    /// Whether the action is pointless whatever fills the slot at this position, unless that has
    /// a rule of its own.
    pub fn is_pointless_whatever(&self, slot: usize, is_inert: bool) -> bool {
        let is_slot = |expr: &Expr| *expr == Expr::Local(LocalId(slot as u32 + 1));
        !self.has_own_rules()
            && (is_inert
                || self.checks().any(|check| !mentions(check, is_slot) && self.holds(check)))
    }

    pub fn has_own_rules(&self) -> bool {
        self.rules(self.verb).any(|rule| !rule.is_builtin)
    }

    /// Whether any of the world's own rules at these stages might see this action.
    pub fn is_seen_by_own_rule(&self, stages: &[Stage]) -> bool {
        let mut rules = self.rules(self.verb).chain(self.rules(Rule::ANY));
        rules.any(|rule| !rule.is_builtin && stages.contains(&rule.stage) && self.fits(rule))
    }

    /// Whether a check that reads only attributes stops the action. The others would tie the
    /// answer to where things are.
    pub fn fails_plain_check(&self) -> bool {
        use StandardFunction::{CanTalk, IsClosed, IsNpc, IsPortable};
        let looks_further = |expr: &Expr| match expr {
            Expr::Standard(function, _) => {
                ![CanTalk, IsClosed, IsNpc, IsPortable].contains(function)
            }
            Expr::Attr(base, name) => *name == ATTR.location || !matches!(**base, Expr::Local(_)),
            _ => matches!(expr, Expr::Binary(BinaryOp::Has, _)),
        };
        self.checks().any(|check| !mentions(check, looks_further) && self.holds(check))
    }

    /// The topics that the world's rules know for this verb and noun, each as its list of phrases.
    pub fn topics(&self) -> Vec<&'a [Arc<str>]> {
        let is_for_noun = |rule: &&Rule| {
            rule.topics.first().is_some_and(|topic| {
                let [verb, noun, _] = self.locals.clone();
                let locals = [verb, noun, Value::Str(topic.clone())];
                Self { locals, ..*self }.fits(rule)
            })
        };
        self.rules(self.verb).filter(is_for_noun).map(|rule| &rule.topics[..]).collect()
    }

    fn checks(&self) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let rules = self.library.rules_of(None, self.verb);
        rules.filter(|rule| rule.is_builtin && rule.stage == Stage::Instead)
    }

    /// Those of the noun, the second, the room and the world.
    fn rules<'v>(&self, verb: &'v str) -> impl Iterator<Item = &'a Rule> + use<'a, 'v> {
        let thing = |value: &Value| value.as_entity().map(|thing| thing.index);
        let room = self.reader.room().map(|room| room.index);
        let owners: [Option<EntityId>; 3] = [thing(&self.locals[1]), thing(&self.locals[2]), room];
        let library = self.library;
        let owners = owners.into_iter().flatten().map(Some).chain([None]);
        owners.flat_map(move |owner| library.rules_of(owner, verb))
    }

    fn eval(&self, rule: &Rule) -> Eval<'_> {
        let this = self.reader.entity_ref(rule.owner.unwrap_or(EntityId::PLAYER));
        self.reader.eval_for(Context::of(this)).with_locals(&self.locals, &[])
    }

    fn fits(&self, rule: &Rule) -> bool {
        self.eval(rule).value(&rule.filter).is_ok_and(|fits| fits.is_truthy())
    }

    /// A condition that faults stops nothing here, so that the action is tried and the fault is met.
    fn holds(&self, rule: &Rule) -> bool {
        self.eval(rule).holds(rule.condition.as_ref()).unwrap_or(false)
    }
}

fn mentions(rule: &Rule, test: impl Fn(&Expr) -> bool) -> bool {
    rule.condition.iter().flat_map(|it| &it.clauses).any(|clause| clause.expr.any(&test))
}
