//! The languages of a world: one for each file `locale/NAME.po`, and the pseudo-locale.

use std::sync::Arc;

use unic_langid::LanguageIdentifier;

use crate::source::{FileId, FileKind, Sources};

const PSEUDO: &str = "pseudo";
const SOURCE: &str = "source";

/// A language to play in, by the name of its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Locale(Arc<str>);

impl Locale {
    /// Those that have a catalogue, in order.
    pub fn all(sources: &Sources) -> Vec<Self> {
        catalogs(sources).map(|(_, name)| Self(name.into())).collect()
    }

    /// Finds a language as a player might name it: `fr-CA` gives `fr_CA.po`, or else `fr.po`.
    /// `source` gives `None`. The error is a sentence that lists the choices.
    pub fn find(sources: &Sources, name: &str) -> Result<Option<Self>, String> {
        let mut wanted = normal(name);
        match &*wanted {
            SOURCE => return Ok(None),
            PSEUDO => return Ok(Some(Self(PSEUDO.into()))),
            _ => {}
        }
        loop {
            if let Some((_, found)) = catalogs(sources).find(|(_, it)| normal(it) == wanted) {
                return Ok(Some(Self(found.into())));
            }
            let Some(end) = wanted.rfind('-') else { break };
            wanted.truncate(end);
        }
        let names = Self::choices(sources).join(", ");
        Err(format!("there is no locale `{name}`: the choices are {names}"))
    }

    /// Every name that [`Self::find`] takes.
    pub fn choices(sources: &Sources) -> Vec<&str> {
        let files = catalogs(sources).map(|(_, name)| name);
        std::iter::once(SOURCE).chain(files).chain([PSEUDO]).collect()
    }

    /// The language of an existing catalogue, or of a new one.
    pub fn for_catalog(sources: &Sources, name: &str) -> Result<Self, String> {
        if let Some((_, found)) = catalogs(sources).find(|(_, it)| normal(it) == normal(name)) {
            return Ok(Self(found.into()));
        }
        match name.parse::<LanguageIdentifier>() {
            _ if [PSEUDO, SOURCE].contains(&&*normal(name)) => {
                Err(format!("`{name}` needs no catalogue"))
            }
            Ok(_) if !name.is_empty() => Ok(Self(name.into())),
            _ => Err(format!("`{name}` is not a language code, such as `fr` or `pt-BR`")),
        }
    }

    pub fn name(&self) -> &Arc<str> {
        &self.0
    }

    pub fn is_pseudo(&self) -> bool {
        *self.0 == *PSEUDO
    }

    pub fn file(&self, sources: &Sources) -> Option<FileId> {
        catalogs(sources).find(|(_, name)| **name == *self.0).map(|(id, _)| id)
    }

    /// Where its catalogue is or would be, from the world's root.
    pub fn path(&self, sources: &Sources) -> String {
        let found = self.file(sources).map(|id| sources.file(id).path().into());
        found.unwrap_or_else(|| format!("locale/{}.po", self.0))
    }
}

fn catalogs(sources: &Sources) -> impl Iterator<Item = (FileId, &str)> {
    let files = sources.iter().filter(|(_, file)| file.kind() == FileKind::Po);
    files.filter_map(|(id, file)| Some((id, file.path().rsplit('/').next()?.rsplit_once('.')?.0)))
}

fn normal(name: &str) -> String {
    name.trim().to_lowercase().replace('_', "-")
}
