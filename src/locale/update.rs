//! Brings a catalogue up to date with a world's texts, and keeps all that a translator wrote.
//!
//! Each text takes over at most one old entry. If the source has changed, the entry becomes fuzzy.
//! An entry that no text takes stays in the file as an obsolete one, and can be taken later.

use std::hash::Hash;

use ferrocat_po::{Header, MsgStr, PoFile, PoItem, SerializeOptions, stringify_po};
use rustc_hash::FxHashMap;

use super::catalog::{Catalog, FUZZY, is_fuzzy, translation_of};
use super::text::Text;
use crate::identity::{Item, Kind, align};
use crate::source::{Sources, printable};

/// Starts the comment that gives the source for which a fuzzy translation was written.
const EARLIER: &str = "Was: ";

pub struct Update {
    po: PoFile,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Progress {
    pub translated: Count,
    pub fuzzy: Count,
    pub missing: Count,
    /// Translations that play does not use, because their placeholders are wrong.
    pub broken: Count,
    pub obsolete: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Count {
    pub texts: usize,
    pub words: usize,
}

impl Count {
    pub fn add(&mut self, text: &Text) {
        self.texts += 1;
        self.words += text.words();
    }
}

impl Update {
    /// `texts` are a world's [`super::Texts::entries`].
    pub fn new(catalog: &Catalog, texts: &[&Text], sources: &Sources) -> Self {
        let old = &catalog.po.items;
        let (matches, is_taken) = match_entries(old, texts);
        let (mut items, mut progress) = (Vec::new(), Progress::default());
        for (index, (text, found)) in texts.iter().zip(matches).enumerate() {
            let before = index.checked_sub(1).map(|it| texts[it]);
            let item = entry(text, before, found.map(|it| &old[it]), sources);
            match translation_of(&item) {
                None => progress.missing.add(text),
                Some(_) if is_fuzzy(&item) => progress.fuzzy.add(text),
                Some(it) if super::check::mistake(text, it).is_some() => progress.broken.add(text),
                Some(_) => progress.translated.add(text),
            }
            items.push(item);
        }
        let left = old.iter().zip(is_taken).filter(|(item, is_taken)| !is_taken && has_work(item));
        keep_as_obsolete(&mut items, left.map(|(item, _)| item));
        progress.obsolete = items.len() - texts.len();
        let PoFile { comments, extracted_comments, headers, .. } = &catalog.po;
        let (comments, extracted_comments) = (comments.clone(), extracted_comments.clone());
        Self {
            po: PoFile { comments, extracted_comments, headers: headers.clone(), items },
            progress,
        }
    }

    /// The file's text. Any header that gettext asks for is added.
    pub fn write(mut self, world: &str, locale: &str) -> String {
        let language = locale.replace('-', "_");
        let wanted = [
            ("Project-Id-Version", world),
            ("PO-Revision-Date", ""),
            ("Last-Translator", ""),
            ("Language-Team", ""),
            ("Language", &language),
            ("MIME-Version", "1.0"),
            ("Content-Type", "text/plain; charset=UTF-8"),
            ("Content-Transfer-Encoding", "8bit"),
        ];
        for (key, value) in wanted {
            let header = Header { key: key.into(), value: one_line(value) };
            match self.po.headers.iter_mut().find(|it| it.key == key) {
                Some(old) if key == "Content-Type" => *old = header,
                Some(_) => {}
                None => self.po.headers.push(header),
            }
        }
        // Unwrapped, a text can be searched for, and its edits make small differences.
        stringify_po(&self.po, &SerializeOptions::default().with_fold_length(0))
    }
}

/// The old entry of each text, and whether each old entry has a text.
fn match_entries(old: &[PoItem], texts: &[&Text]) -> (Vec<Option<usize>>, Vec<bool>) {
    let mut matcher =
        Matcher { old, texts, matches: vec![None; texts.len()], is_taken: vec![false; old.len()] };
    matcher.by(|id, source| (id, source));
    matcher.by(|id, _| id);
    matcher.by(|_, source| source);
    matcher.by_position();
    (matcher.matches, matcher.is_taken)
}

struct Matcher<'a> {
    old: &'a [PoItem],
    texts: &'a [&'a Text],
    matches: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Matcher<'a> {
    /// Pairs what is still free, in order, where a key made from the id and the source is equal.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&'a str, &'a str) -> K) {
        let mut free = FxHashMap::<K, Vec<usize>>::default();
        for (index, item) in self.old.iter().enumerate().rev().filter(|(at, _)| !self.is_taken[*at])
        {
            free.entry(key(item.msgctxt.as_deref().unwrap_or(""), &item.msgid))
                .or_default()
                .push(index);
        }
        for (text, found) in self.texts.iter().zip(&mut self.matches).filter(|(_, it)| it.is_none())
        {
            *found = free.get_mut(&key(&text.id, &text.source)).and_then(Vec::pop);
            found.iter().for_each(|&index| self.is_taken[index] = true);
        }
    }

    /// Follows reworded texts, as saves and breakpoints do.
    fn by_position(&mut self) {
        let live: Vec<usize> = (0..self.old.len()).filter(|&at| !self.old[at].obsolete).collect();
        let item = |source| Item::new(Kind::Line, None, source);
        let old: Vec<_> = live.iter().map(|&at| item(&self.old[at].msgid)).collect();
        let new: Vec<_> = self.texts.iter().map(|text| item(&text.source)).collect();
        for (index, found) in live.into_iter().zip(align(&old, &new)) {
            if let Some(found) =
                found.filter(|it| !self.is_taken[index] && self.matches[it.index].is_none())
            {
                (self.matches[found.index], self.is_taken[index]) = (Some(index), true);
            }
        }
    }
}

fn entry(text: &Text, before: Option<&Text>, old: Option<&PoItem>, sources: &Sources) -> PoItem {
    let mut item = old
        .cloned()
        .unwrap_or_else(|| PoItem { msgstr: MsgStr::Singular(String::new()), ..PoItem::new(2) });
    let is_translated = translation_of(&item).is_some();
    let noted = item.extracted_comments.iter().find(|it| it.starts_with(EARLIER)).cloned();
    let mut earlier = noted.filter(|_| is_fuzzy(&item));
    if is_translated && item.msgid != text.source {
        earlier.get_or_insert_with(|| format!("{EARLIER}{}", one_line(&item.msgid)));
        item.flags.extend((!is_fuzzy(&item)).then(|| FUZZY.into()));
    }
    item.extracted_comments = notes(text, before).chain(earlier).collect();
    item.references = text.location(sources).iter().map(|it| one_line(&it.to_string())).collect();
    PoItem { msgctxt: Some(text.id.clone()), msgid: text.source.clone(), obsolete: false, ..item }
}

fn notes(text: &Text, before: Option<&Text>) -> impl Iterator<Item = String> {
    let speaker = text.speaker.as_ref().map(|speaker| format!("Speaker: {speaker}"));
    let tags = (!text.tags.is_empty()).then(|| format!("Tags: {}", text.tags.join(", ")));
    let cue = text.cue(before).map(|cue| format!("After: {cue}"));
    let context = format!("Context: {}", text.context());
    [speaker, Some(context), cue, tags].into_iter().flatten().map(|note| one_line(&note))
}

fn has_work(item: &PoItem) -> bool {
    item.msgstr.iter().any(|text| !text.is_empty()) || !item.comments.is_empty()
}

/// gettext refuses two entries with one id and source, so a repeat becomes a comment on the first.
fn keep_as_obsolete<'a>(items: &mut Vec<PoItem>, left: impl Iterator<Item = &'a PoItem>) {
    let key = |item: &PoItem| (item.msgctxt.clone(), item.msgid.clone());
    let mut positions: FxHashMap<_, _> = items.iter().map(key).zip(0..).collect();
    for item in left {
        let position = *positions.entry(key(item)).or_insert(items.len());
        match items.get_mut(position) {
            Some(first) => {
                let others =
                    item.msgstr.iter().map(|it| format!("Also translated as: {}", one_line(it)));
                first.comments.extend(item.comments.iter().cloned().chain(others));
            }
            None => items.push(PoItem {
                obsolete: true,
                references: Default::default(),
                ..item.clone()
            }),
        }
    }
}

fn one_line(text: &str) -> String {
    printable(&text.replace('\n', " ")).trim().into()
}
