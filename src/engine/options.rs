//! Works out which of a wait's options are on offer.

use std::borrow::Cow;
use std::sync::Arc;

use super::error::{Locate, RunResult};
use super::eval::Eval;
use super::state::{Offer, OfferKind};
use crate::source::{Atom, Digest};
use crate::world::{ArgPattern, Expr, OptionKind, Value, Wait, WaitOption};

impl WaitOption {
    /// The mark that taking it leaves, if it can be taken only once for this item.
    #[inline]
    pub(super) fn mark(&self, item: Option<&Value>) -> Option<Atom> {
        let mark = self.once?;
        Some(item.filter(|_| self.each.is_some()).map_or(mark, |item| mark_for(mark, item)))
    }

    /// Its label, if it has nothing to work out.
    fn constant_label(&self) -> Option<&Arc<str>> {
        match (&self.kind, &self.condition, &self.each) {
            (OptionKind::Text { label: Expr::Const(Value::Str(label)), .. }, None, None) => {
                Some(label)
            }
            _ => None,
        }
    }

    /// The frame's locals as the option sees them.
    pub(super) fn locals<'a>(&self, locals: &'a [Value], item: Option<&Value>) -> Cow<'a, [Value]> {
        let mut locals = Cow::Borrowed(locals);
        if let (Some((local, _)), Some(item)) = (&self.each, item) {
            locals.to_mut()[local.index()] = item.clone();
        }
        locals
    }

    /// Puts an event's arguments in the locals that the option names.
    pub(super) fn bind(&self, locals: &mut [Value], args: &[Value]) {
        match &self.kind {
            OptionKind::Event { pattern, params, .. } => {
                for (param, arg) in params.iter().zip(args) {
                    locals[param.index()] = arg.clone();
                }
                for (part, arg) in pattern.iter().zip(args) {
                    if let ArgPattern::Bind(local) = part {
                        locals[local.index()] = arg.clone();
                    }
                }
            }
            OptionKind::Wild { args: local, .. } => {
                locals[local.index()] = Value::list(args.to_vec())
            }
            OptionKind::Text { .. } | OptionKind::Fallback | OptionKind::Automatic(_) => {}
        }
    }
}

fn mark_for(mark: Atom, item: &Value) -> Atom {
    const LONGEST: usize = 100;
    let item = item.literal().to_string();
    let item = if item.len() > LONGEST { format!("{:x}", Digest::of(&item)) } else { item };
    format!("{mark} for {item}").into()
}

impl Eval<'_> {
    /// Visits an option once, or once for each item of its `for`, with the locals that it sees.
    pub fn each_case(
        &self,
        option: &WaitOption,
        mut visit: impl FnMut(Eval<'_>, Option<&Value>) -> RunResult<()>,
    ) -> RunResult<()> {
        let Some((_, list)) = &option.each else { return visit(*self, None) };
        for item in self.list(list)?.as_list().unwrap_or_default() {
            self.reader.meter.spend(1)?;
            let locals = option.locals(self.locals, Some(item));
            visit(self.with_locals(&locals, self.names), Some(item))?;
        }
        Ok(())
    }

    pub fn is_on_offer(&self, option: &WaitOption, item: Option<&Value>) -> RunResult<bool> {
        let condition = option.condition.as_ref().filter(|condition| !condition.on_arrival);
        Ok(!self.reader.is_spent(option.mark(item)) && self.holds(condition)?)
    }

    /// The text of an option or a prompt.
    pub fn label(&self, text: &Expr) -> RunResult<Arc<str>> {
        let text = self.text(text)?;
        self.reader.meter.label(text.len()).map(|()| text)
    }

    pub fn offer_kind(&self, option: &WaitOption) -> RunResult<OfferKind> {
        let wanted = |part: &ArgPattern| match part {
            ArgPattern::Equal(value) => self.value(value).map(Some),
            ArgPattern::Bind(_) | ArgPattern::Any => Ok(None),
        };
        Ok(match &option.kind {
            OptionKind::Text { label, .. } => OfferKind::Text(self.label(label)?),
            OptionKind::Event { pattern, .. } => {
                OfferKind::Event(pattern.iter().map(wanted).collect::<RunResult<_>>()?)
            }
            OptionKind::Wild { .. } | OptionKind::Fallback | OptionKind::Automatic(_) => {
                OfferKind::Event(Vec::new())
            }
        })
    }

    /// The options on offer among those that pass a test.
    pub fn offers(
        &self,
        wait: &Wait,
        is_wanted: impl Fn(&WaitOption) -> bool,
    ) -> RunResult<Vec<Offer>> {
        self.reader.meter.forget_labels();
        let mut offers = Vec::with_capacity(wait.options.len());
        // Most waits never need these, since their options are only words.
        let mut evals = None;
        for (index, option) in wait.options.iter().enumerate().filter(|(_, it)| is_wanted(it)) {
            if let Some(label) =
                option.constant_label().filter(|_| !self.reader.is_spent(option.once))
            {
                self.reader.meter.label(label.len()).at(option.span)?;
                offers.push(Offer {
                    option: index,
                    item: None,
                    kind: OfferKind::Text(label.clone()),
                });
                continue;
            }
            let evals = evals.get_or_insert_with(|| self.per_option(wait).enumerate());
            let eval = evals.find(|(at, _)| *at == index).map_or(*self, |(_, eval)| eval);
            eval.add_offers(index, option, &mut offers).at(option.span)?;
        }
        self.number_repeats(wait, &mut offers);
        Ok(offers)
    }

    fn add_offers(
        &self,
        index: usize,
        option: &WaitOption,
        offers: &mut Vec<Offer>,
    ) -> RunResult<()> {
        self.each_case(option, |eval, item| {
            if eval.is_on_offer(option, item)? {
                offers.push(Offer {
                    option: index,
                    item: item.cloned(),
                    kind: eval.offer_kind(option)?,
                });
            }
            Ok(())
        })
    }
}

pub(super) fn is_listed(option: &WaitOption) -> bool {
    !matches!(option.kind, OptionKind::Fallback | OptionKind::Automatic(_))
}
