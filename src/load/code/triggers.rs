//! The options that no input takes: `when`, `after`, and those of a `pick`.

use super::Block;
use super::compiler::Compiler;
use crate::load::builder::{Label, OptionDraft};
use crate::load::json::Json;
use crate::load::keys::{block, option, pick_option, saliency};
use crate::world::{Expr, OptionKind, PickOption, Ticks, Trigger};

impl Compiler<'_> {
    /// The option, if it has a `when` or an `after`. Its `if` is still to be added.
    pub(super) fn triggered_option<'a>(
        &mut self,
        json: Json<'a>,
        start: Label,
    ) -> Option<OptionDraft<'a>> {
        let (value, trigger, condition) = match (json.get(option::WHEN), json.get(option::AFTER)) {
            (None, None) => return None,
            (Some(when), None) => (when, Trigger::When, self.condition(json, option::WHEN)),
            (when, Some(after)) => {
                if let Some(other) = when.or(json.get(option::FOR)) {
                    let message = "an option with `after` cannot have `when` or `for`";
                    self.report.error("conflicting-keys", other.opening(), message);
                    self.report.advise("`if` makes it wait for a condition as well");
                }
                let name = self.builder.unique("after");
                let timer = Expr::Local(self.builder.hidden_local(&name));
                (after, Trigger::After { duration: self.time(after), timer }, None)
            }
        };
        let first = value.items().next().unwrap_or(value);
        let text = first.as_string().unwrap_or_else(|| first.as_written());
        let word = if matches!(trigger, Trigger::When) { "when" } else { "after" };
        let mut draft = OptionDraft::new(OptionKind::Automatic(trigger), "", text.span(), start);
        (draft.label, draft.condition) = (format!("{word} {}", text.as_str()).into(), condition);
        Some(draft)
    }

    pub(super) fn pick_block(&mut self, block: &Block<'_>, list: Json<'_>) {
        let id = block.get(block::ID).and_then(|id| self.report.id(id));
        let name = self.builder.mark(id.as_deref().unwrap_or("pick"));
        let (mut drafts, mut terms, mut sequences) = (Vec::new(), Vec::new(), Vec::new());
        for json in self.report.list(list) {
            let Some(json) = self.report.object(json) else { continue };
            self.report.check_keys(json, pick_option::KEYS);
            let (sequence, start) = (json.get(pick_option::SEQUENCE), self.builder.label());
            let kind = OptionKind::Automatic(Trigger::Pick);
            let mut draft = OptionDraft::new(
                kind,
                sequence.and_then(gist).unwrap_or("nothing"),
                json.opening(),
                start,
            );
            draft.id = self.report.id_at(json, pick_option::ID).map(|id| id.as_str());
            draft.digest = sequence.map_or(0, Json::digest);
            draft.condition = self.condition(json, pick_option::IF);
            let name = self.option_mark(&draft);
            draft.once =
                (self.report.flag_at(json, pick_option::ONCE) == Some(true)).then_some(name);
            terms.push(PickOption {
                name,
                priority: json
                    .get(saliency::PRIORITY)
                    .map_or(Expr::Const(0.into()), |it| self.number(it)),
                cooldown: json.get(saliency::COOLDOWN).map(|it| self.time(it)),
            });
            sequences.push((sequence, start, draft.span));
            drafts.push(draft);
        }
        let end = self.builder.label();
        self.builder.pick(name, block.span, drafts, terms, end);
        self.option_sequences(sequences, end);
    }

    /// A number, or an expression for one.
    fn number(&mut self, json: Json<'_>) -> Expr {
        match json.as_number() {
            Some(number) => Expr::Const(self.report.number(number)),
            None => self.report.text(json).map_or(Expr::NIL, |text| self.whole_expression(text)),
        }
    }

    fn time(&mut self, json: Json<'_>) -> Expr {
        let time = self.number(json);
        if let Expr::Const(value) = &time
            && time != Expr::NIL
            && let Err(why) = Ticks::from_value(value)
        {
            self.report.error("wrong-type", json.span(), why);
        }
        time
    }
}

/// The first thing that a sequence says, or else its first block.
fn gist(sequence: Json<'_>) -> Option<&str> {
    let lines = || {
        sequence
            .items()
            .filter_map(|it| Some(it.get(block::BLOCK).unwrap_or(it).as_string()?.as_str()))
    };
    let said = lines().find_map(|line| line.trim().strip_prefix("say "));
    said.map(|text| text.trim().trim_matches('\'')).or_else(|| lines().next())
}
