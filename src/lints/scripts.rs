//! What a world's Lua might call, wait for and set.

use std::slice::from_ref;

use rustc_hash::FxHashSet;

use crate::script::{Effect, Name, Site, effects, summary};
use crate::source::{FileKind, Sources};

pub struct Scripts {
    sites: Vec<Site>,
    /// Every name and string.
    words: FxHashSet<Box<str>>,
}

/// Each method that gives names gives `None` if that could be any name.
impl Scripts {
    pub fn read(sources: &Sources) -> Self {
        let mut words = FxHashSet::default();
        for (_, file) in sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua) {
            words.extend(summary(file).words.iter().map(Box::from));
        }
        Self { sites: effects(sources), words }
    }

    pub fn called(&self) -> Option<Vec<&str>> {
        self.names(|effect| if let Effect::Call(name) = effect { from_ref(name) } else { &[] })
    }

    pub fn entered(&self) -> Option<Vec<&str>> {
        self.names(|effect| if let Effect::Teleport(name) = effect { from_ref(name) } else { &[] })
    }

    pub fn awaited(&self) -> Option<Vec<&str>> {
        self.names(|effect| if let Effect::Wait { events, .. } = effect { events } else { &[] })
    }

    pub fn written_variables(&self) -> Option<Vec<&str>> {
        self.names(|it| if let Effect::WriteVariable(name) = it { from_ref(name) } else { &[] })
    }

    pub fn written_attributes(&self) -> Option<Vec<&str>> {
        self.names(
            |it| if let Effect::WriteAttribute { name, .. } = it { from_ref(name) } else { &[] },
        )
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    fn names(&self, of: fn(&Effect) -> &[Name]) -> Option<Vec<&str>> {
        self.sites.iter().flat_map(|site| of(&site.effect)).map(Name::known).collect()
    }
}
