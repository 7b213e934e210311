//! Gives texts their ids, records them, and looks them up in the chosen language.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::Catalog;
use super::name::Locale;
use super::pseudo;
use super::text::Text;
use crate::identity::Ids;
use crate::source::Sources;
use crate::world::{Plurals, Translation};

#[derive(Default)]
pub struct Collector {
    pub texts: Vec<Text>,
    pub translation: Translation,
    /// It is empty for the source language and the pseudo-locale, and if its file is broken.
    catalog: Catalog,
    pub is_pseudo: bool,
    ids: FxHashMap<Box<str>, Ids>,
    /// The sources of the texts that are looked up by their wording.
    strings: FxHashSet<Arc<str>>,
}

impl Collector {
    pub fn new(sources: &Sources, locale: Option<&Locale>) -> Self {
        let Some(locale) = locale else { return Self::default() };
        let catalog = locale.file(sources).and_then(|id| Catalog::read(sources, id).ok());
        let (name, plurals) = (locale.name().clone(), Plurals::of(locale.name()));
        Self {
            translation: Translation { locale: Some(name), plurals, ..Translation::default() },
            catalog: catalog.unwrap_or_default(),
            is_pseudo: locale.is_pseudo(),
            ..Self::default()
        }
    }

    pub fn is_translating(&self) -> bool {
        self.translation.locale.is_some()
    }

    pub fn next_id(&mut self, scope: &str, authors_id: Option<&str>, source: &str) -> String {
        let prefix = if scope.is_empty() { "story" } else { scope };
        self.ids.entry(scope.into()).or_insert_with(|| Ids::new(prefix)).next(authors_id, source)
    }

    /// Records a text, and gives its translation if the catalogue has one.
    pub fn add(&mut self, text: Text) -> Option<&str> {
        // gettext ends a text at one of these, and an id at the other.
        if [&text.id, &text.source].iter().any(|it| it.contains(['\0', '\u{4}'])) {
            return None;
        }
        let entry = self.catalog.find(&text.id, &text.source);
        self.texts.push(text);
        self.catalog.translation(entry?)
    }

    /// Records a text that the story holds as a value, and so is looked up whenever it is shown.
    pub fn add_string(&mut self, text: Text) {
        let source = Arc::<str>::from(&*text.source);
        if source.trim().is_empty() || !self.strings.insert(source.clone()) {
            return;
        }
        let translated = self.add(text).map(Arc::from);
        let shown = translated.or_else(|| self.is_pseudo.then(|| pseudo::whole(&source).into()));
        self.translation.strings.extend(shown.map(|shown| (source, shown)));
    }
}
