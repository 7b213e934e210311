//! What typing does beyond inserting: indenting, closing brackets and quotes, and adding commas.
//!
//! Whatever is closed for the author can be typed over, so typing a text out in full gives that text.

use super::document::Document;
use super::layout::{CHUNK, indentation};
use super::motion::Motion;
use super::text::Pos;
use crate::language::{Class, Within, opens_block};
use crate::source::FileKind;

const PAIRS: [(char, char); 4] = [('{', '}'), ('[', ']'), ('(', ')'), ('"', '"')];

impl Document {
    pub fn type_char(&mut self, typed: char) {
        if self.selection().is_some() {
            self.text.end_step();
        } else if self.type_over_closer(typed) {
            return;
        }
        // A space after a word starts a step, so that undo takes back a word at a time.
        if typed == ' ' && !self.before_cursor().ends_with(' ') {
            self.text.end_step();
        }
        let closer = self.closer_for(typed);
        if matches!(closer, Some('"' | '}' | ']')) {
            self.separate_element();
        }
        self.insert(typed.encode_utf8(&mut [0; 4]));
        if let Some(closer) = closer {
            self.insert_ahead(closer.encode_utf8(&mut [0; 4]));
            self.closers.push(closer);
        }
        self.align_closing_word();
    }

    /// Adds the commas that JSON needs between an element that starts a line and its neighbours.
    pub fn separate_element(&mut self) {
        const NEARBY: usize = 8;
        let after = self.after_cursor().trim();
        let (is_alone, is_last) = (after.is_empty(), after.starts_with(['}', ']']));
        let starts_line = self.before_cursor().trim().is_empty() && (is_alone || is_last);
        if self.kind() != Some(FileKind::Json) || !starts_line {
            return;
        }
        let cursor = self.cursor;
        let above = (0..cursor.row).rev().take(NEARBY).find_map(|row| {
            let tokens = self.lex_to(self.text.line_end(row)).tokens;
            let last = tokens.iter().rfind(|token| token.class != Class::Comment)?;
            Some(Pos::new(row, last.bytes.end))
        });
        let Some(end) = above else { return };
        let (lexed, previous) = (self.lex_to(end), &self.text.line(end.row)[..end.byte]);
        if lexed.end != Within::Code || end.byte >= CHUNK || previous.ends_with(':') {
            return;
        }
        if !previous.ends_with(['{', '[', ',']) && self.depth_at(end) > 0 {
            self.replace(end..end, ",");
            self.set_cursor(cursor);
        }
        let mut below = (cursor.row + 1..).take(NEARBY).map(|row| self.text.line(row).trim_start());
        let next = below.find(|line| !line.is_empty() && !line.starts_with("//"));
        if is_alone && next.is_some_and(|line| line.starts_with(['"', '{', '['])) {
            self.insert_ahead(",");
            self.closers.push(',');
        }
    }

    /// Inserts after the cursor, which stays.
    pub fn insert_ahead(&mut self, text: &str) {
        let cursor = self.cursor;
        self.insert(text);
        self.set_cursor(cursor);
    }

    fn closer_for(&mut self, typed: char) -> Option<char> {
        if typed != '"' && self.follows_quote_of_speech() {
            return Some('\'');
        }
        let &(_, closer) = PAIRS.iter().find(|(opener, _)| *opener == typed)?;
        let is_room = |next: char| next.is_whitespace() || ",)]}".contains(next);
        let has_room =
            self.selection().is_none() && self.after_cursor().chars().next().is_none_or(is_room);
        (has_room && self.lex_to(self.cursor).end == Within::Code).then_some(closer)
    }

    /// More text after what looked like the end of a `say` makes that an apostrophe.
    fn follows_quote_of_speech(&mut self) -> bool {
        let is_between =
            self.before_cursor().ends_with('\'') && self.after_cursor().starts_with('"');
        is_between
            && self
                .lex_to(self.cursor)
                .tokens
                .last()
                .is_some_and(|it| it.class == Class::Punctuation)
    }

    fn type_over_closer(&mut self, typed: char) -> bool {
        let backslashes = self.before_cursor().bytes().rev().take_while(|&byte| byte == b'\\');
        if self.closers.last() != Some(&typed) || backslashes.count() % 2 == 1 {
            return false;
        }
        let Pos { row, byte } = self.cursor;
        let below = self.text.line(row + 1);
        let past_closer_below = Pos::new(row + 1, indentation(below).len() + 1);
        if self.after_cursor().starts_with(typed) {
            self.set_cursor(Pos::new(row, byte + 1));
        } else if !self.after_cursor().is_empty() || !below.trim_start().starts_with(typed) {
            return false;
        } else if self.line().trim().is_empty() {
            self.replace(Pos::new(row, 0)..Pos::new(row + 1, 0), "");
            self.set_cursor(Pos { row, ..past_closer_below });
        } else {
            self.replace(self.cursor..past_closer_below, typed.encode_utf8(&mut [0; 4]));
        }
        self.closers.pop();
        true
    }

    /// Takes a level from a line that has just become a closer, such as `}` or `"endif"`.
    fn align_closing_word(&mut self) {
        let (row, typed) = (self.cursor.row, self.before_cursor().trim_start());
        let closers: &[&str] = match self.kind() {
            Some(FileKind::Json) => &["}", "]", "\"else", "\"endif", "\"endfor", "\"endwhile"],
            Some(FileKind::Lua) => &["}", "end", "else", "until"],
            Some(FileKind::Ink) => &["}"],
            Some(FileKind::Po) | None => &[],
        };
        if row == 0 || !closers.contains(&typed) {
            return;
        }
        let above = self.text.line(row - 1);
        let inner = indentation(above).len() + usize::from(self.opens(above)) * self.unit.len();
        if indentation(self.line()).len() == inner {
            self.outdent();
        }
    }

    pub fn new_line(&mut self) {
        self.text.end_step();
        if self.selection().is_some() {
            self.insert("");
        }
        self.pass_end_of_element();
        let inner = self.next_indentation();
        let (Pos { row, byte }, before, after) =
            (self.cursor, self.before_cursor(), self.after_cursor());
        let (outer, before) =
            (indentation(before).to_owned(), before.trim_end_matches([' ', '\t']));
        let splits_pair =
            before.ends_with(['{', '[', '(']) && after.trim_start().starts_with(['}', ']', ')']);
        let replaced = Pos::new(row, before.len())..Pos::new(row, byte + indentation(after).len());
        self.replace(replaced, &format!("\n{inner}"));
        if splits_pair {
            self.insert_ahead(&format!("\n{outer}"));
        }
    }

    /// A JSON string cannot hold a line break and a comma belongs with what it follows, so a new
    /// line starts after both.
    fn pass_end_of_element(&mut self) {
        let is_in_string = matches!(self.lex_to(self.cursor).end, Within::String(_));
        let after = self.after_cursor();
        let rest = match is_in_string {
            true => after.strip_prefix('\'').unwrap_or(after).strip_prefix('"'),
            false => Some(after),
        };
        let Some(rest) = rest.filter(|_| self.kind() == Some(FileKind::Json)) else { return };
        let passed = after.len() - rest.strip_prefix(',').unwrap_or(rest).len();
        self.closers.truncate(self.closers.len().saturating_sub(passed));
        self.set_cursor(Pos { byte: self.cursor.byte + passed, ..self.cursor });
    }

    /// For a line that starts at the cursor. After closing brackets, it is that of their opening.
    fn next_indentation(&mut self) -> String {
        const FURTHEST: usize = 200;
        let (row, depth) = (self.cursor.row, self.depth_at(self.cursor));
        let mut rows = (0..=row).rev().take(FURTHEST);
        let opening = rows.find(|&row| self.lexer(row).depth() <= depth);
        let (model, is_deeper) = match opening.filter(|_| !self.opens(self.before_cursor())) {
            Some(opening) => (opening, self.lexer(opening).depth() < depth),
            None => (row, self.opens(self.before_cursor())),
        };
        let line = if model == row { self.before_cursor() } else { self.text.line(model) };
        format!("{}{}", indentation(line), if is_deeper { self.unit } else { "" })
    }

    fn depth_at(&mut self, pos: Pos) -> usize {
        let (mut lexer, line) = (self.lexer(pos.row), self.text.line(pos.row));
        if pos.byte <= CHUNK {
            lexer.line(&line[..pos.byte]);
        }
        lexer.depth()
    }

    /// Whether the line after this one belongs a level deeper.
    fn opens(&self, line: &str) -> bool {
        let line = line.trim();
        line.ends_with(['{', '[', '(']) || self.kind().is_some_and(|kind| opens_block(kind, line))
    }

    /// Deletes the selection, or else as far as the motion goes.
    pub fn delete(&mut self, motion: Motion) {
        if self.selection().is_some() {
            return self.in_one_step(|this| this.insert(""));
        }
        let reached = self.destination(motion);
        let (start, mut end) = (reached.min(self.cursor), reached.max(self.cursor));
        let (before, after) = (self.before_cursor(), self.after_cursor());
        if motion == Motion::Left && !before.is_empty() && indentation(before) == before {
            return self.outdent();
        }
        let is_empty_pair = |&(opener, closer): &(char, char)| {
            before.ends_with(opener)
                && after.starts_with(closer)
                && self.closers.last() == Some(&closer)
        };
        if motion == Motion::Left && PAIRS.iter().any(is_empty_pair) {
            end.byte += 1;
            self.closers.pop();
        } else if end > self.cursor {
            self.closers.clear();
        }
        self.replace(start..end, "");
    }

    pub fn before_cursor(&self) -> &str {
        &self.line()[..self.cursor.byte]
    }

    pub fn after_cursor(&self) -> &str {
        &self.line()[self.cursor.byte..]
    }
}
