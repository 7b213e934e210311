//! Colours ink a line at a time. Where text and code look alike, it asks the parser.

use super::super::syntax::{Class, Scanner, Within};
use crate::ink::{self, MAX_NESTING};

#[derive(Clone, Debug, Default)]
pub struct InkLexer {
    is_in_comment: bool,
    /// How many braces are open.
    depth: usize,
}

/// What the next characters are.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Start,
    Prose,
    Tag,
    /// Up to the `:` or the `}` of the braces that it is in, or to the end of the line.
    Code,
    /// After an arrow.
    Target,
}

/// Whether a trimmed line is followed by lines that belong to it.
pub fn opens_block(line: &str) -> bool {
    let is_open = line.matches('{').count() > line.matches('}').count();
    let is_choice = line.starts_with(['*', '+']) && !line.contains("->");
    is_choice || is_open || line.starts_with('-') && line.ends_with(':')
}

fn reserved(word: &str) -> Option<Class> {
    let words = ["and", "or", "has", "hasnt", "mod", "ref", "EXTERNAL", "END", "DONE"];
    (ink::is_reserved(word) || words.contains(&word)).then_some(Class::Keyword)
}

impl InkLexer {
    /// Prose counts as a comment here, since nothing is completed or paired in it.
    pub fn line(&mut self, scanner: &mut Scanner<'_, '_>) -> Within {
        let mut line = Line { mode: Mode::Start, is_choice: false, depth: self.depth, brackets: 0 };
        let mut ends_in_comment = self.is_in_comment;
        while scanner.peek().is_some() {
            if self.is_in_comment || scanner.rest().starts_with("/*") {
                scanner.take(if self.is_in_comment { 0 } else { 2 }, Class::Comment);
                self.is_in_comment = !scanner.take_through("*/", Class::Comment);
                ends_in_comment = self.is_in_comment;
            } else if scanner.rest().starts_with("//") {
                scanner.take_rest(Class::Comment);
                ends_in_comment = true;
            } else {
                line.next(scanner);
            }
        }
        self.depth = line.depth;
        match line.mode {
            Mode::Code | Mode::Target if !ends_in_comment => Within::Code,
            _ => Within::Comment,
        }
    }
}

struct Line {
    mode: Mode,
    is_choice: bool,
    depth: usize,
    /// The round brackets that are open after a divert's target.
    brackets: usize,
}

impl Line {
    fn next(&mut self, scanner: &mut Scanner<'_, '_>) {
        let rest = scanner.rest();
        if self.mode == Mode::Start {
            self.start(scanner);
        } else if rest.starts_with("->") || rest.starts_with("<-") && self.mode != Mode::Code {
            scanner.take(2, Class::Block);
            self.mode = if self.mode == Mode::Code { Mode::Code } else { Mode::Target };
        } else if rest.starts_with('{') {
            self.open_braces(scanner);
        } else if rest.starts_with('}') {
            scanner.take(1, Class::Interpolation);
            (self.mode, self.depth) = (Mode::Prose, self.depth.saturating_sub(1));
        } else if self.mode == Mode::Code {
            self.code(scanner);
        } else if self.mode == Mode::Target {
            self.target(scanner);
        } else {
            self.prose(scanner);
        }
    }

    fn start(&mut self, scanner: &mut Scanner<'_, '_>) {
        let (word, rest) = (scanner.word(), scanner.rest());
        self.mode = Mode::Code;
        match rest.as_bytes()[0] {
            b'=' if ink::is_header(rest) => self.header(scanner),
            b'~' => scanner.take(1, Class::Block),
            b'*' | b'+' => {
                scanner.take(
                    rest.len()
                        - rest
                            .trim_start_matches([char::from(rest.as_bytes()[0]), ' ', '\t'])
                            .len(),
                    Class::Block,
                );
                label(scanner);
                (self.mode, self.is_choice) = (Mode::Prose, true);
            }
            b'-' if !rest.starts_with("->") => {
                scanner.take(1, Class::Block);
                label(scanner);
                let rest = scanner.rest().trim_start();
                let is_test = rest.starts_with("else") || ink::is_code_before(rest, b":");
                self.mode = if self.depth > 0 && is_test { Mode::Code } else { Mode::Start };
            }
            _ if matches!(word, "VAR" | "CONST" | "LIST" | "EXTERNAL") => {}
            _ if matches!(word, "INCLUDE" | "TODO") => {
                scanner.take(word.len(), Class::Keyword);
                scanner.peek();
                let class = if word == "TODO" { Class::Comment } else { Class::String };
                scanner.take(scanner.rest().find("//").unwrap_or(usize::MAX), class);
                self.mode = Mode::Prose;
            }
            _ => self.mode = Mode::Prose,
        }
    }

    /// No braces reach past a header, so one that is left open spoils only its own knot.
    fn header(&mut self, scanner: &mut Scanner<'_, '_>) {
        let rest = scanner.rest();
        scanner.take(rest.len() - rest.trim_start_matches('=').len(), Class::Block);
        if scanner.peek().is_some() && scanner.word() == "function" {
            scanner.take("function".len(), Class::Keyword);
            scanner.peek();
        }
        scanner.take(scanner.word().len(), Class::Function);
        while scanner.peek().is_some_and(|next| next != '/') {
            let signs = scanner.rest().len() - scanner.rest().trim_start_matches('=').len();
            if signs > 0 { scanner.take(signs, Class::Block) } else { scanner.take_code(reserved) }
        }
        (self.mode, self.depth) = (Mode::Prose, 0);
    }

    fn open_braces(&mut self, scanner: &mut Scanner<'_, '_>) {
        scanner.take(1, Class::Interpolation);
        self.depth = (self.depth + 1).min(MAX_NESTING);
        scanner.peek();
        let rest = scanner.rest();
        // A choice's `{!x}` is a condition, and anywhere else it is a sequence.
        let order =
            if self.is_choice && rest.starts_with('!') { 0 } else { ink::order_length(rest) };
        scanner.take(order, Class::Keyword);
        let is_unfinished = || !rest.contains(['|', '}']);
        let is_code = order == 0 && (ink::is_code_before(rest, b":}") || is_unfinished());
        self.mode = if is_code { Mode::Code } else { Mode::Prose };
    }

    fn code(&mut self, scanner: &mut Scanner<'_, '_>) {
        match scanner.peek() {
            Some('"') => {
                let (text, is_closed) = scanner.quoted('"');
                scanner.take(text.len() + 2, Class::String);
                self.mode = if is_closed { Mode::Code } else { Mode::Prose };
            }
            Some(':') if self.depth > 0 => {
                scanner.take(1, Class::Interpolation);
                self.mode = if scanner.rest().trim_start().starts_with('~') {
                    Mode::Start
                } else {
                    Mode::Prose
                };
            }
            _ => scanner.take_code(reserved),
        }
    }

    fn target(&mut self, scanner: &mut Scanner<'_, '_>) {
        let word = scanner.word();
        match scanner.peek() {
            Some('(') => self.brackets += 1,
            Some(')') => self.brackets = self.brackets.saturating_sub(1),
            Some('"') if self.brackets > 0 => {
                return scanner.take(scanner.quoted('"').0.len() + 2, Class::String);
            }
            _ if self.brackets > 0 => {}
            Some('.') => {}
            _ if word.is_empty() => return self.mode = Mode::Prose,
            _ => return scanner.take(word.len(), reserved(word).unwrap_or(Class::Function)),
        }
        scanner.take_code(reserved);
    }

    fn prose(&mut self, scanner: &mut Scanner<'_, '_>) {
        let rest = scanner.rest();
        let class = if self.mode == Mode::Tag { Class::Key } else { Class::Prose };
        match rest.as_bytes()[0] {
            b'\\' => scanner.take(2, class),
            b'<' if rest.starts_with("<>") => scanner.take(2, Class::Operator),
            b'#' => {
                scanner.take(1, Class::Key);
                self.mode = Mode::Tag;
            }
            b'|' | b'[' | b']' if rest.starts_with('|') || self.is_choice => {
                scanner.take(1, Class::Interpolation);
                self.mode = Mode::Prose;
            }
            _ => {
                let is_special = |&(at, c): &(usize, char)| match c {
                    '{' | '}' | '|' | '#' | '\\' => true,
                    '[' | ']' => self.is_choice,
                    '-' | '<' | '/' => {
                        ["->", "<-", "<>", "//", "/*"].iter().any(|it| rest[at..].starts_with(it))
                    }
                    _ => false,
                };
                let end =
                    rest.char_indices().skip(1).find(is_special).map_or(rest.len(), |it| it.0);
                scanner.take(rest[..end].trim_end().len(), class);
            }
        }
    }
}

/// Takes `(name)`, if it comes next.
fn label(scanner: &mut Scanner<'_, '_>) {
    scanner.peek();
    let inside = scanner.rest().strip_prefix('(').and_then(|rest| rest.split_once(')'));
    if let Some((name, _)) = inside.filter(|(name, _)| ink::is_name(name.trim())) {
        scanner.take(name.len() + 2, Class::Function);
    }
}
