//! Offers the choices that a [`Gathering`] holds as one wait.

use std::sync::Arc;

use crate::engine::Key;
use crate::engine::eval::Eval;
use crate::engine::state::{BlockFrame, Gathering, Offer, OfferKind};
use crate::world::{InkWait, Value, Wait, WaitOption};

/// A frame at some choices, with the values that are pinned for them.
type Source<'a> = (&'a BlockFrame, &'a [(Key, Value)]);

impl BlockFrame {
    pub(super) fn gathering(&mut self) -> &mut Gathering {
        let gathering = Arc::make_mut(self.ink.get_or_insert_default());
        gathering.merged.take();
        gathering
    }

    /// The frames that ink has set aside in this one.
    pub fn set_aside(&self) -> impl Iterator<Item = &Self> {
        self.ink.iter().flat_map(|gathering| gathering.frames())
    }

    pub fn set_aside_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.ink.iter_mut().flat_map(|gathering| Arc::make_mut(gathering).frames_mut())
    }

    /// If ink waits here with choices from elsewhere too: all of them.
    pub fn merged_wait(&self) -> Option<&Wait> {
        let gathering =
            self.ink.as_ref().filter(|it| it.stop.is_some() && !it.passed.is_empty())?;
        let own = self.routine.wait_at(self.pc)?;
        Some(gathering.merged.get_or_init(|| {
            let (mut options, mut tags) = (Vec::<WaitOption>::new(), Vec::new());
            for wait in self.sources().filter_map(|(frame, _)| frame.routine.wait_at(frame.pc)) {
                let computed = wait.ink.iter().flat_map(|ink| &ink.tags);
                tags.extend(computed.map(|(at, list)| (options.len() + at, list.clone())));
                options.extend_from_slice(&wait.options);
            }
            let ink = Some(InkWait { stop: gathering.stop, tags: tags.into() });
            Wait::new(own.name.clone(), options, ink)
        }))
    }

    fn sources(&self) -> impl Iterator<Item = Source<'_>> {
        let passed = self.ink.iter().flat_map(|gathering| &gathering.passed);
        let passed = passed.filter_map(|it| Some((it.frames.last()?, &it.pinned[..])));
        passed.chain([(self, self.ink.as_ref().map_or(&[][..], |it| &it.pinned))])
    }

    /// For each option of [`Self::wait`]: the position of its source, that source, and its own
    /// position there.
    pub(super) fn option_sources(&self) -> impl Iterator<Item = (usize, Source<'_>, usize)> {
        self.sources().enumerate().flat_map(|(index, source)| {
            let count = source.0.routine.wait_at(source.0.pc).map_or(0, |wait| wait.options.len());
            (0..count).map(move |option| (index, source, option))
        })
    }
}

impl<'a> Eval<'a> {
    /// Where each option of the innermost frame's wait is worked out, in order and without end.
    pub fn per_option(self, wait: &Wait) -> impl Iterator<Item = Self> + use<'a> {
        let frame =
            self.reader.state.top_block().filter(|it| wait.ink.is_some() && it.ink.is_some());
        let sources = frame.into_iter().flat_map(BlockFrame::option_sources);
        let eval = move |(_, (frame, pinned), _): (_, Source<'a>, _)| Self {
            pinned,
            ..self.reader.eval_in(frame)
        };
        sources.map(eval).chain(std::iter::repeat(self))
    }

    pub fn for_option(self, wait: &Wait, option: usize) -> Self {
        self.per_option(wait).nth(option).unwrap_or(self)
    }

    /// A thread can pass one choice several times. Each repeat gets a number as its item, so that
    /// a record can tell them apart.
    pub fn number_repeats(&self, wait: &Wait, offers: &mut [Offer]) {
        if wait.ink.is_none() || self.reader.state.top_block().is_none_or(|it| it.ink.is_none()) {
            return;
        }
        let mut seen = rustc_hash::FxHashMap::<&str, i64>::default();
        for offer in offers.iter_mut().filter(|offer| matches!(offer.kind, OfferKind::Text(_))) {
            let key = &wait.options[offer.option].key;
            let count = seen.entry(key.id.as_ref().unwrap_or(&key.label)).or_default();
            *count += 1;
            offer.item = (*count > 1).then_some(Value::Int(*count));
        }
    }

    /// The tags of an option, if they are worked out in play.
    pub fn computed_tags(self, wait: &Wait, option: usize) -> Option<Arc<serde_json::Value>> {
        let (_, tags) = wait.ink.as_ref()?.tags.iter().find(|(at, _)| *at == option)?;
        let tags = self.for_option(wait, option).value(tags).ok()?;
        (!tags.as_list()?.is_empty()).then(|| crate::engine::to_json(&tags).into())
    }
}
