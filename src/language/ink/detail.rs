//! What a name in ink is, in a word or two.

use crate::ink::{HeaderKind, is_header, parse_section};
use crate::load::{Mention, SymbolKind};
use crate::source::SourceFile;

/// For the mention that defines it. That of a function starts with `function`.
pub fn detail(file: &SourceFile, Mention { symbol, span, .. }: &Mention) -> String {
    let line = file.line(file.line_of(span.start)).trim_start();
    let params = || line.find('(').zip(line.find(')')).and_then(|(from, to)| line.get(from..=to));
    let noun = match symbol.kind {
        SymbolKind::Action => {
            let header = is_header(line).then(|| parse_section(line).header).flatten();
            let noun = match header.map(|header| header.kind) {
                Some(HeaderKind::Knot) => "knot",
                Some(HeaderKind::Stitch) => "stitch",
                Some(HeaderKind::Function) | None => "function",
            };
            return format!("{noun} {}", params().unwrap_or_default());
        }
        SymbolKind::Node => "label",
        SymbolKind::Local => "temporary variable",
        _ if symbol.name.contains('.') => "list item",
        _ if line.starts_with("CONST") => "constant",
        _ if line.starts_with("LIST") => "list",
        _ => "variable",
    };
    noun.into()
}
