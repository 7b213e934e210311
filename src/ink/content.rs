//! Text, with the glue, tags and diverts in it.

use std::sync::Arc;

use super::cursor::{COMMENT, Parsed, Parser, push_tightly};
use super::{Divert, DivertKind, Part, PartKind};

/// By byte. Nearly all of a story is letters, which one look here passes over.
static MAY_BE_SPECIAL: [bool; 256] = {
    let (mut table, mut signs) = ([false; 256], b"{}|\n\\#\0-<\"[]".as_slice());
    while let [sign, rest @ ..] = signs {
        (table[*sign as usize], signs) = (true, rest);
    }
    table
};

thread_local! {
    /// Most choices have one between their brackets and their divert.
    static SPACE: Arc<str> = " ".into();
}

impl Parser<'_> {
    /// Text, and the diverts that end it.
    pub fn content(&mut self) -> Parsed<Vec<Part>> {
        let mut parts = self.parts()?;
        if self.sees("->") || self.sees("<-") {
            // The text runs on into that of the target, with one space between.
            if let Some(Part { kind: PartKind::Text(text), .. }) = parts.last_mut() {
                *text = match text.trim_end_matches([' ', '\t']) {
                    "" => SPACE.with(Arc::clone),
                    words => [words, " "].concat().into(),
                };
            }
            self.diverts(&mut parts)?;
        }
        Ok(parts)
    }

    pub fn parts(&mut self) -> Parsed<Vec<Part>> {
        let mut parts = self.untagged_parts()?;
        while self.sees("#") {
            if self.within.string {
                return Err(self.failure("a string cannot hold a tag").hint("write `\\#`"));
            }
            let start = self.at;
            self.eat("#");
            self.skip_spaces();
            let kind = PartKind::Tag(self.untagged_parts()?);
            parts.push(Part { kind, range: self.since(start) });
        }
        Ok(parts)
    }

    fn untagged_parts(&mut self) -> Parsed<Vec<Part>> {
        let mut parts = Vec::new();
        loop {
            let start = self.at;
            let kind = match self.text() {
                Some(text) => PartKind::Text(text),
                None if self.eat("<>") => PartKind::Glue,
                None if self.sees("{") => self.braces()?,
                None => return Ok(parts),
            };
            push_tightly(&mut parts, Part { kind, range: self.since(start) });
        }
    }

    fn text(&mut self) -> Option<Arc<str>> {
        let mut joined = String::new();
        loop {
            let plain = &self.text[self.at..self.at + self.plain_length()];
            self.at += plain.len();
            if self.eat("\\") {
                let escaped = self.text[self.at..].chars().next().filter(|&c| c != '\n');
                self.at += escaped.map_or(0, char::len_utf8);
                joined.push_str(plain);
                joined.extend(escaped.filter(|&c| c != char::from(COMMENT)));
            } else if self.peek() == Some(COMMENT) {
                self.at += self.rest().iter().take_while(|&&byte| byte == COMMENT).count();
                joined.push_str(plain);
            } else if joined.is_empty() {
                return (!plain.is_empty()).then(|| plain.into());
            } else {
                return Some((joined + plain).into());
            }
        }
    }

    /// How many of the next bytes stand for themselves.
    fn plain_length(&self) -> usize {
        let rest = self.rest();
        let is_special = |(index, byte): (usize, &u8)| match *byte {
            b'{' | b'}' | b'|' | b'\n' | b'\\' | b'#' | COMMENT => true,
            b'-' => rest.get(index + 1) == Some(&b'>'),
            b'<' => matches!(rest.get(index + 1), Some(b'-' | b'>')),
            b'"' => self.within.string,
            b'[' | b']' => self.within.choice && !self.within.string,
            _ => false,
        };
        let mut signs =
            rest.iter().enumerate().filter(|(_, byte)| MAY_BE_SPECIAL[usize::from(**byte)]);
        signs.find(|&sign| is_special(sign)).map_or(rest.len(), |(index, _)| index)
    }

    /// A thread, or a chain such as `-> a -> b ->->`.
    pub fn diverts(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        let mut is_first = true;
        loop {
            self.skip_spaces();
            let start = self.at;
            let mut kind = match () {
                () if is_first && self.eat("<-") => DivertKind::Thread,
                () if self.eat("->->") => DivertKind::Leave,
                () if self.eat("->") => DivertKind::Go,
                () => return Ok(()),
            };
            let target = self.path();
            // Ink lets a divert end with a full stop.
            self.eat_spaced(if target.is_some() { "." } else { "" });
            match (&target, kind) {
                (None, DivertKind::Go) if !is_first => return Ok(()),
                (None, DivertKind::Go | DivertKind::Thread) => {
                    return Err(self.expected("a knot, stitch or label to go to"));
                }
                _ => {}
            }
            let has_args = target.is_some() && self.eat_spaced("(");
            let args = if has_args { self.arguments()? } else { Vec::new() };
            self.skip_spaces();
            if kind == DivertKind::Go && self.sees("->") {
                kind = DivertKind::Tunnel;
            }
            let divert = PartKind::Divert(Divert { kind, target, args });
            push_tightly(parts, Part { kind: divert, range: self.since(start) });
            if kind != DivertKind::Tunnel {
                return Ok(());
            }
            is_first = false;
        }
    }
}

/// Drops the spaces at the end of a line.
pub(super) fn trim_end(parts: &mut Vec<Part>) {
    let Some(Part { kind: PartKind::Text(text), .. }) = parts.last_mut() else { return };
    match text.trim_end_matches([' ', '\t']) {
        "" => _ = parts.pop(),
        trimmed if trimmed.len() < text.len() => *text = trimmed.into(),
        _ => {}
    }
}
