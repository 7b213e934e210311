//! Which blocks, options and Lua lines some routes run.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::debug::Route;
use crate::engine::{Machine, Observer, Place, Settings};
use crate::script::{Flow, summary};
use crate::source::{FileKind, Sources, Span};
use crate::world::{Op, WaitOption, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unit {
    Block,
    Option,
    LuaLine,
}

impl Unit {
    pub const ALL: [Self; 3] = [Self::Block, Self::Option, Self::LuaLine];

    pub fn plural(self) -> &'static str {
        ["blocks", "options", "Lua lines"][self as usize]
    }
}

pub struct Coverage {
    sources: Sources,
    /// Everything that could run, and how often it did.
    runs: FxHashMap<(Span, Unit), u64>,
}

/// For each line of a file, how often each thing that starts there ran.
type Lines = BTreeMap<u32, Vec<(Unit, u64)>>;

impl Coverage {
    pub fn measure<'a>(
        world: &Arc<World>,
        settings: Settings,
        routes: impl IntoIterator<Item = &'a Route>,
    ) -> Self {
        let runs = units(world).map(|unit| (unit, 0)).collect();
        let mut coverage = Self { sources: world.sources.clone(), runs };
        let mut machine = Machine::new(world.clone(), settings);
        for route in routes {
            // What ran before a refusal still ran.
            let _ = route.play(&mut machine, &mut coverage);
        }
        coverage
    }

    /// How many ran, and how many there are.
    pub fn tally(&self, unit: Unit) -> (usize, usize) {
        let runs = || self.runs.iter().filter(|((_, other), _)| *other == unit);
        (runs().filter(|(_, count)| **count > 0).count(), runs().count())
    }

    /// For each file, the lines where anything starts, and whether all of it ran.
    pub fn marks(&self) -> BTreeMap<String, Vec<(u32, bool)>> {
        let marks = |lines: Lines| lines.iter().map(|(&at, it)| (at, least(it) > 0)).collect();
        self.files().into_iter().map(|(path, lines)| (path.into(), marks(lines))).collect()
    }

    /// An LCOV tracefile, in which options are branches. Paths start with `root`.
    pub fn lcov(&self, root: &std::path::Path) -> String {
        let record = |(path, lines): (&str, Lines)| {
            format!("TN:\nSF:{}\n{}end_of_record\n", root.join(path).display(), lcov_lines(&lines))
        };
        self.files().into_iter().map(record).collect()
    }

    fn files(&self) -> BTreeMap<&str, Lines> {
        let mut files: BTreeMap<&str, Lines> = BTreeMap::new();
        for (&(span, unit), &count) in self.runs.iter().collect::<BTreeMap<_, _>>() {
            let lines = files.entry(self.sources.file(span.file).path()).or_default();
            lines.entry(self.sources.line_of(span)).or_default().push((unit, count));
        }
        files
    }

    fn count(&mut self, span: Span, unit: Unit) {
        self.runs.entry((span, unit)).and_modify(|count| *count += 1);
    }
}

impl Observer for Coverage {
    fn stop(&mut self, place: Place, _: u64) -> Flow {
        let unit = if matches!(place, Place::Block(_)) { Unit::Block } else { Unit::LuaLine };
        self.count(place.span(&self.sources), unit);
        Flow::Run
    }

    fn took(&mut self, option: &WaitOption) {
        self.count(option.span, Unit::Option);
    }
}

fn units(world: &World) -> impl Iterator<Item = (Span, Unit)> {
    let blocks = world.routines.iter().flat_map(|routine| routine.stops());
    let waits = world.routines.iter().flat_map(|routine| routine.waits());
    let code = world.routines.iter().flat_map(|routine| &routine.code);
    let picks = code.filter_map(|instr| match &instr.op {
        Op::Pick(pick) => Some(&pick.wait),
        _ => None,
    });
    let options = waits.map(|(_, wait)| wait).chain(picks).flat_map(|wait| &wait.options);
    let scripts = world.sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua);
    let lines = scripts.flat_map(move |(id, file)| {
        summary(file).lines.clone().into_iter().map(move |line| world.sources.line_span(id, line))
    });
    let blocks = blocks.map(|(_, instr)| (instr.span, Unit::Block));
    let options =
        options.filter(|it| it.is_written(&world.sources)).map(|it| (it.span, Unit::Option));
    let units = blocks.chain(options).chain(lines.map(|span| (span, Unit::LuaLine)));
    units.filter(|(span, _)| !world.sources.is_builtin(span.file))
}

fn least(units: &[(Unit, u64)]) -> u64 {
    units.iter().map(|(_, count)| *count).min().unwrap_or(0)
}

fn lcov_lines(lines: &Lines) -> String {
    let (mut text, mut options) = (String::new(), Vec::new());
    // Writing to a string cannot fail.
    for (line, units) in lines {
        let _ = writeln!(text, "DA:{line},{}", least(units));
        for (branch, (_, count)) in units.iter().filter(|it| it.0 == Unit::Option).enumerate() {
            let _ = writeln!(text, "BRDA:{line},0,{branch},{count}");
            options.push(*count);
        }
    }
    let taken = options.iter().filter(|count| **count > 0).count();
    let run = lines.values().filter(|units| least(units) > 0).count();
    text + &format!("BRF:{}\nBRH:{taken}\nLF:{}\nLH:{run}\n", options.len(), lines.len())
}
