//! Takes the cursor to files, ids, definitions, references and problems, and back again.

use super::Editor;
use super::popup::{Destination, Popup, Prompt};
use super::text::Pos;
use crate::language::{Definition, noun};
use crate::load::{Role, Symbol};
use crate::source::{FileId, Location, Span};
use crate::studio::picker::{Item, Picker};
use crate::studio::text::truncate;

const MOST_JUMPS: usize = 100;

impl Editor {
    pub(super) fn record_jump(&mut self) {
        let here = self.document().map(|document| document.location());
        self.jumps.extend(here);
        self.jumps.dedup();
        self.jumps.drain(..self.jumps.len().saturating_sub(MOST_JUMPS));
    }

    pub(super) fn jump_back(&mut self) {
        match self.jumps.pop() {
            Some(place) => self.go_to(&place),
            None => self.tell("There is no earlier place to return to"),
        }
    }

    pub(super) fn go_to_saved(&mut self, place: &Location) {
        if let Some(line) = self.open(&place.file).map(|document| document.current_line(place.line))
        {
            self.go_to(&Location { line, ..place.clone() });
        }
    }

    fn go_to(&mut self, place: &Location) {
        self.completion = None;
        if let Some(document) = self.open(&place.file) {
            document.jump(document.position(place.line, place.column));
        }
    }

    pub(super) fn arrive_at(&mut self, destination: Destination) {
        self.record_jump();
        match destination {
            Destination::File(path) => drop(self.open(&path)),
            Destination::Place(place) => self.go_to(&place),
            Destination::NewFile => self.ask(Prompt::NewFile, ""),
        }
    }

    pub(super) fn go_to_line(&mut self, typed: &str) {
        let Ok(line) = typed.trim().parse::<usize>() else {
            return self.fail(format!("`{typed}` is not a line number"));
        };
        self.record_jump();
        if let Some(document) = self.document_mut() {
            document.jump(Pos::new(line.saturating_sub(1).min(document.text.end().row), 0));
            document.go(super::Motion::Home);
        }
    }

    /// Goes forwards or backwards, as `by` is 1 or -1, and round the ends.
    pub(super) fn go_to_problem(&mut self, by: isize) {
        if self.has_unsaved_edits() {
            self.catch_up();
        }
        let Some(here) = self.document().map(|document| document.location()) else { return };
        let order =
            |place: &Location| (&place.file, place.line).cmp(&(&here.file, here.line)) as isize;
        let mut places: Vec<Location> = self.problems.places().collect();
        if by < 0 {
            places.reverse();
        }
        match places.iter().find(|place| order(place) == by).or(places.first()) {
            Some(place) => self.arrive_at(Destination::Place(place.clone())),
            None => self.tell("There are no problems"),
        }
    }

    pub(super) fn pick_file(&mut self) {
        let files = self.sources.iter().map(|(_, file)| file).chain(&self.builtin);
        let known = files.map(|file| file.path().to_owned());
        let open = self.documents.iter().map(|document| document.path().to_owned());
        let mut paths: Vec<String> = known.chain(open).chain(self.playthroughs()).collect();
        // The file that was open before comes first, so that Enter switches between two.
        let current = self.document().map(|document| document.path());
        let last =
            self.jumps.iter().rev().map(|place| &*place.file).find(|&file| Some(file) != current);
        paths.sort_by_cached_key(|path| {
            (Some(&**path) != last, path.ends_with(".play") || path.starts_with('<'), path.clone())
        });
        paths.dedup();
        let item = |path: String| {
            let is_unsaved = self.documents.iter().any(|it| it.path() == path && it.is_modified());
            let hint = if is_unsaved { "unsaved" } else { "" }.into();
            Item {
                label: path.clone(),
                detail: String::new(),
                hint,
                value: Destination::File(path),
            }
        };
        let new =
            Item {
                label: "New file…".into(), value: Destination::NewFile, ..item(String::new())
            };
        self.pick("Files", paths.into_iter().map(item).chain([new]).collect());
    }

    pub(super) fn pick_id(&mut self) {
        self.catch_up();
        let item = |Definition { symbol, span }| {
            place_item(&symbol.name, noun(symbol.kind), self.analysis.sources.locate(span))
        };
        self.pick("Ids", self.analysis.ids().into_iter().map(item).collect());
    }

    pub(super) fn go_to_definition(&mut self) {
        let Some((file, offset)) = self.analysed_cursor() else { return };
        let analysis = self.analysis.clone();
        let Some(symbol) = analysis.target_at(file, offset) else { return self.explain_no_name() };
        match &analysis.definitions(&symbol)[..] {
            [] => self.tell(format!("Nothing in the world's files defines `{}`", symbol.name)),
            [only] if only.touches(file, offset) => self.list_mentions(&symbol),
            [only] => self.arrive_at(Destination::Place(analysis.sources.locate(*only))),
            several => {
                let items = several.iter().map(|&span| self.line_item(span, "")).collect();
                self.pick(&format!("Where {} is set", symbol.name), items);
            }
        }
    }

    pub(super) fn list_references(&mut self) {
        if let Some(symbol) = self.symbol_at_cursor() {
            self.list_mentions(&symbol);
        }
    }

    fn list_mentions(&mut self, symbol: &Symbol) {
        let role = |role| match role {
            Role::Define => "defines",
            Role::Write => "sets",
            Role::Read => "",
        };
        let mentions = self.analysis.index.mentions_of(symbol);
        let items: Vec<_> = mentions.map(|it| self.line_item(it.span, role(it.role))).collect();
        match items.is_empty() {
            true => self.tell(format!("No block uses `{}`", symbol.name)),
            false => self.pick(&format!("The {} {}", noun(symbol.kind), symbol.name), items),
        }
    }

    /// Says why, if there is none.
    pub(super) fn symbol_at_cursor(&mut self) -> Option<Symbol> {
        let (file, offset) = self.analysed_cursor()?;
        let symbol = self.analysis.symbol_at(file, offset);
        if symbol.is_none() {
            self.explain_no_name();
        }
        symbol
    }

    fn explain_no_name(&mut self) {
        let error = self.analysis.index.diagnostics.iter().find(|it| it.is_error());
        self.tell(match error.map(|error| self.analysis.sources.locate(error.span)) {
            Some(place) => {
                format!("No known name is at the cursor. The error at {place} may hide it")
            }
            None => "Put the cursor on the name of a room, item, action, event or variable".into(),
        });
    }

    fn analysed_cursor(&mut self) -> Option<(FileId, u32)> {
        self.catch_up();
        let (here, sources) = (self.document()?.location(), &self.analysis.sources);
        let Some(file) = sources.find(&here.file) else {
            self.tell(format!("{} is not one of the world's files", here.file));
            return None;
        };
        Some((file, sources.file(file).offset(here.line, here.column)))
    }

    fn line_item(&self, span: Span, detail: &str) -> Item<Destination> {
        const LEAD: usize = 40;
        let file = self.analysis.sources.file(span.file);
        let line = file.line_range(file.line_of(span.start));
        let from = file
            .text()
            .floor_char_boundary((span.start as usize).saturating_sub(LEAD))
            .max(line.start);
        let ellipsis = if file.text()[line.start..from].trim().is_empty() { "" } else { "…" };
        let text = format!("{ellipsis}{}", truncate(file.text()[from..line.end].trim(), 4 * LEAD));
        place_item(&text, detail, file.locate(span.start))
    }

    pub(super) fn pick(&mut self, title: &str, items: Vec<Item<Destination>>) {
        self.popup = Some(Popup::Picker(Box::new(Picker::new(title, items))));
    }
}

pub(super) fn place_item(label: &str, detail: &str, place: Location) -> Item<Destination> {
    Item {
        label: label.into(),
        detail: detail.into(),
        hint: place.to_string(),
        value: Destination::Place(place),
    }
}
