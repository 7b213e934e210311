//! Lists the options of waiting flows beside the story's own, and finds the one that was chosen.

use std::sync::Arc;

use super::error::{quoted, some_of};
use super::flows::{Flow, time};
use super::menu::Menu;
use super::reader::Reader;
use super::state::Frame;
use super::{Candidate, Change, Choice, Listing, ListingKind, Obstacle, Refusal, RefusalCode};
use crate::source::{Span, fold};
use crate::world::{Ticks, Value};

/// One flow, for the studio to show.
#[derive(Clone, Debug)]
pub struct FlowView {
    /// Its action, then its arguments.
    pub name: Arc<str>,
    /// The wait that it is at. There is none while it runs, or inside Lua.
    pub at: Option<Span>,
    pub is_running: bool,
    /// What is on offer there, then what is hidden.
    pub options: Vec<Listing>,
    /// The time left at each `after`, and where that option is.
    pub timers: Vec<(Ticks, Span)>,
    /// Those of its innermost call.
    pub locals: Vec<(Arc<str>, Value)>,
}

impl Menu<'_> {
    /// A flow's options, each with the choice that takes it if it is one on offer.
    fn of_flow(&self, flow: &Flow, with_hidden: bool) -> Vec<(Candidate, Option<Choice>)> {
        let meter = self.reader.spare_meter();
        let (reader, world) = (self.reader.with_meter(&meter), self.reader.world);
        let mut all: Vec<_> = match flow.alone(reader) {
            Ok(state) => {
                let alone =
                    Menu { reader: Reader { state: &state, ..reader }, lua: &Default::default() };
                let offered = alone.listed_options().into_iter().enumerate();
                let offered =
                    offered.map(|(at, it)| (Candidate::new(it, None), alone.choice_at(at)));
                let hidden = alone
                    .listed()
                    .filter(|_| with_hidden)
                    .map(|wait| alone.hidden_options(wait, &meter));
                offered.chain(hidden.into_iter().flatten().map(|it| (it, None))).collect()
            }
            Err(error) if with_hidden => {
                let listing =
                    Listing::new(ListingKind::Automatic, &*flow.name.text(world), String::new());
                let obstacle = Obstacle::new(format!("its options fault: {}", error.message));
                vec![(
                    Candidate::new(Listing { span: error.span, ..listing }, Some(obstacle)),
                    None,
                )]
            }
            Err(_) => Vec::new(),
        };
        for (candidate, choice) in &mut all {
            candidate.listing.flow = Some(world.routine(flow.name.action).name.clone());
            choice.iter_mut().for_each(|choice| choice.flow = Some(flow.name.text(world)));
        }
        all
    }

    fn listed(&self) -> Option<&crate::world::Wait> {
        self.reader.listed().map(|(wait, _)| wait)
    }

    fn flows(&self) -> impl Iterator<Item = Arc<Flow>> {
        self.reader.all_flows().take_while(|_| self.reader.waiting().is_some())
    }

    /// What the flows offer, numbered on from `own`, which is what the story's own wait offers.
    pub fn flow_options(&self, own: &[Listing]) -> Vec<(Listing, Option<Choice>)> {
        let offered = self.flows().flat_map(|flow| self.of_flow(&flow, false));
        let mut options: Vec<_> = offered.map(|(it, choice)| (it.listing, choice)).collect();
        if options.is_empty() {
            return options;
        }
        let mut uses = rustc_hash::FxHashMap::<String, usize>::default();
        for listing in own.iter().chain(options.iter().map(|(listing, _)| listing)) {
            *uses.entry(listing.label.clone()).or_default() += 1;
        }
        let first = own.iter().filter(|it| it.number.is_some()).count() + 1;
        let choices =
            options.iter_mut().filter_map(|(listing, choice)| Some((listing, choice.as_mut()?)));
        for (number, (listing, choice)) in (first..).zip(choices) {
            choice.number = (choice.number.is_some() || uses[&listing.label] > 1).then_some(number);
            (listing.number, listing.line) =
                (Some(number), Change::Choice(choice.clone()).to_string());
        }
        options
    }

    pub fn hidden_flow_options(&self) -> impl Iterator<Item = Candidate> {
        let all = self.flows().flat_map(|flow| self.of_flow(&flow, true));
        all.map(|(candidate, _)| candidate).filter(|candidate| candidate.obstacle.is_some())
    }

    /// The flow's choice that some text means. `own` is what the text means to the story's own
    /// wait, which wins unless the text is a flow's number or whole label.
    pub fn or_flow_choice(
        &self,
        text: &str,
        own: Result<Change, Refusal>,
    ) -> Result<Change, Refusal> {
        if !self.reader.has_flows()
            || matches!(&own, Ok(Change::Choice(choice)) if *choice.label == *text)
        {
            return own;
        }
        let options = self.flow_options(&self.listed_options());
        let choices: Vec<_> =
            options.into_iter().filter_map(|(it, choice)| Some((it.number?, choice?))).collect();
        let folded = fold(text);
        let may_be_part = !folded.is_empty()
            && own.as_ref().is_err_and(|it| it.code == RefusalCode::NotUnderstood);
        type Test<'a> = &'a dyn Fn(usize, &str) -> bool;
        let tests: [Test; 4] = [
            &|number, _| text.parse() == Ok(number),
            &|_, label| label == text,
            &|_, label| fold(label) == folded,
            &|_, label| may_be_part && fold(label).starts_with(&*folded),
        ];
        for test in tests {
            let found: Vec<_> =
                choices.iter().filter(|(number, choice)| test(*number, &choice.label)).collect();
            match found[..] {
                [] => {}
                [(_, only)] => return Ok(Change::Choice(only.clone())),
                _ => {
                    let labels = some_of(found.iter().map(|(_, choice)| &choice.label));
                    return RefusalCode::Ambiguous.refuse(format!(
                        "{} could be {labels}. Type more, or its number.",
                        quoted(text)
                    ));
                }
            }
        }
        own
    }

    /// Every flow, waiting or running, in load order.
    pub fn flow_views(&self) -> Vec<FlowView> {
        let (reader, world) = (self.reader, self.reader.world);
        let actions = world.flows().all.iter().chain(&reader.state.agenda.unlisted);
        let flows = actions.flat_map(|&action| reader.flows_of(action).0);
        let view = |flow: Arc<Flow>| {
            let frames = flow.frames_in(world);
            let frame = frames.last().and_then(Frame::as_block);
            let locals = frame
                .into_iter()
                .flat_map(|it| it.routine.locals.iter().cloned().zip(it.locals.iter().cloned()));
            FlowView {
                name: flow.name.text(world),
                at: frame.and_then(|frame| Some(frame.instr()?.span)),
                is_running: frames.is_empty(),
                options: self.of_flow(&flow, true).into_iter().map(|(it, _)| it.listing).collect(),
                timers: frame
                    .into_iter()
                    .flat_map(time::timers)
                    .map(|(_, option, left)| (left, option.span))
                    .collect(),
                locals: locals.filter(|(name, _)| !name.starts_with('#')).collect(),
            }
        };
        flows.take_while(|_| reader.state.ending.is_none()).map(view).collect()
    }
}
