//! What a world needs in order to show its texts in another language.
//!
//! A translation never computes anything. The source's own placeholders are worked out, once each
//! and in their order, and a [`Template`] only arranges the results. Strings in the story's state
//! stay in the source language, and are looked up when they are shown. So the language cannot
//! change what a story does, or what a save holds.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use intl_pluralrules::{PluralCategory, PluralRuleType, PluralRules};
use unic_langid::LanguageIdentifier;

use super::Value;

/// The default is the source language.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Translation {
    pub locale: Option<Arc<str>>,
    pub plurals: Plurals,
    /// Names and other strings that are shown as they are, by their source text.
    pub strings: BTreeMap<Arc<str>, Arc<str>>,
}

impl Translation {
    /// A string of the story, as the player sees it.
    pub fn show(&self, text: &Arc<str>) -> Arc<str> {
        self.strings.get(text).unwrap_or(text).clone()
    }

    pub fn show_str<'a>(&'a self, text: &'a str) -> &'a str {
        self.strings.get(text).map_or(text, |shown| shown)
    }
}

/// A translated text. An argument is a position among the source's placeholders.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Piece {
    Text(String),
    Argument {
        index: usize,
        /// The words that the placeholder chooses among, each with its translation.
        words: Vec<(String, String)>,
    },
    /// The first case that has the argument's value, or else its plural category, or else `other`.
    Cases {
        index: usize,
        cases: Vec<(String, Template)>,
    },
}

impl Template {
    pub fn render(&self, arguments: &[Value], translation: &Translation) -> String {
        let mut text = String::new();
        self.write(&mut text, arguments, translation);
        text
    }

    fn write(&self, text: &mut String, arguments: &[Value], translation: &Translation) {
        let source =
            |index: &usize| arguments.get(*index).map(Value::to_string).unwrap_or_default();
        for piece in &self.0 {
            match piece {
                Piece::Text(words) => text.push_str(words),
                Piece::Argument { index, words } => {
                    let source = source(index);
                    let word = words.iter().find(|(word, _)| *word == source);
                    text.push_str(word.map_or(translation.show_str(&source), |(_, shown)| shown));
                }
                Piece::Cases { index, cases } => {
                    let source = source(index);
                    let case = |key: &str| cases.iter().find(|(other, _)| other == key);
                    let category = || case(translation.plurals.category(&source)?);
                    if let Some((_, case)) =
                        case(&source).or_else(category).or_else(|| case("other"))
                    {
                        case.write(text, arguments, translation);
                    }
                }
            }
        }
    }
}

/// A language's plural rules, from Unicode's CLDR. One that it lacks has only `other`.
#[derive(Clone, Default)]
pub struct Plurals(Option<PluralRules>);

impl Plurals {
    pub fn of(locale: &str) -> Self {
        let rules = |id| PluralRules::create(id, PluralRuleType::CARDINAL).ok();
        let id = locale.parse::<LanguageIdentifier>().unwrap_or_default();
        let language = LanguageIdentifier::from_parts(id.language, None, None, &[]);
        Self(rules(id).or_else(|| rules(language)))
    }

    /// The category of a number as it is written.
    pub fn category(&self, number: &str) -> Option<&'static str> {
        Some(match self.0.as_ref()?.select(number).ok()? {
            PluralCategory::ZERO => "zero",
            PluralCategory::ONE => "one",
            PluralCategory::TWO => "two",
            PluralCategory::FEW => "few",
            PluralCategory::MANY => "many",
            PluralCategory::OTHER => "other",
        })
    }

    fn language(&self) -> Option<&LanguageIdentifier> {
        self.0.as_ref().map(PluralRules::get_locale)
    }
}

impl PartialEq for Plurals {
    fn eq(&self, other: &Self) -> bool {
        self.language() == other.language()
    }
}

impl Hash for Plurals {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.language().hash(state);
    }
}

impl fmt::Debug for Plurals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.language().fmt(f)
    }
}
