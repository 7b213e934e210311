//! Compiles a Lua file without running it.

use super::bytecode::Prototype;
use super::raw::{Bytecode, on_large_stack};
use crate::source::SourceFile;

/// Lua's compiler takes quadratic time over the branches of an `if`.
const MAX_BRANCHES: usize = 20_000;

pub struct Compiled {
    pub bytecode: Bytecode,
    pub main: Prototype,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub line: u32,
    /// Without the file and line.
    pub message: String,
}

pub fn compile(file: &SourceFile) -> Result<Compiled, SyntaxError> {
    if let Some(flaw) = file.flaw() {
        return Err(SyntaxError { line: file.line_count(), message: flaw.into() });
    }
    if let Some((offset, _)) = file.text().match_indices("elseif").nth(MAX_BRANCHES) {
        let message = format!("a Lua file may have at most {MAX_BRANCHES} `elseif` branches");
        return Err(SyntaxError { line: file.line_of(offset as u32), message });
    }
    on_large_stack(|| {
        let bytecode = dump(file).map_err(|error| explain(file, &error))?;
        let unreadable = || SyntaxError { line: 1, message: "unknown version of Lua".into() };
        let main = Prototype::read(bytecode.bytes()).ok_or_else(unreadable)?;
        Ok(Compiled { bytecode, main })
    })
    .map_err(|message| SyntaxError { line: 1, message })?
}

fn dump(file: &SourceFile) -> Result<Bytecode, String> {
    let skipped = if file.text().starts_with('#') { file.line_range(1).end } else { 0 };
    Bytecode::compile(&file.text()[skipped..], file.path())
}

fn explain(file: &SourceFile, text: &str) -> SyntaxError {
    const LONGEST: usize = 200;
    let (line, message) = match split_position(text) {
        Some((_, line, message)) => (line, message),
        None => (1, text),
    };
    let message = message.lines().next().unwrap_or_default();
    let message = match message {
        _ if message.contains("C stack overflow") => "this Lua is nested too deeply",
        _ if message.contains("binary chunk") => "this is compiled Lua; only source text can run",
        _ => &message[..message.floor_char_boundary(LONGEST)],
    };
    // The end of a file that closes with a line break is on a line that editors do not show.
    let last_line = file.line_of(file.text().trim_end().len() as u32);
    let line = line.min(last_line);
    SyntaxError { line, message: format!("{message}{}", advice(message, file.line(line))) }
}

/// The fix for a habit from another language, or from a word processor.
fn advice(message: &str, line: &str) -> &'static str {
    let token = message.rsplit_once(" near ").map_or("", |(_, token)| token);
    let first_byte = non_ascii_byte(token);
    let mut suspects =
        line.char_indices().filter(|&(at, _)| Some(line.as_bytes()[at]) == first_byte);
    match token {
        "'<\\226>'" if line.contains(['“', '”', '‘', '’']) => {
            "; use straight quotes, not curly ones"
        }
        _ if suspects.any(|(_, it)| it.is_whitespace()) => {
            "; this line has a no-break or other special space, where Lua needs a plain one"
        }
        _ if first_byte.is_some() => {
            "; outside strings and comments, Lua takes only ASCII characters"
        }
        "'!'" => "; Lua writes `~=` and `not`",
        "'&'" | "'|'" => "; Lua writes `and` and `or`",
        "'+'" | "'-'" if line.contains("+=") || line.contains("-=") => "; Lua writes `x = x + 1`",
        "'//'" => "; a Lua comment starts with `--`",
        _ => "",
    }
}

/// Lua names a character beyond ASCII by its first byte alone, as in `'<\194>'`.
fn non_ascii_byte(token: &str) -> Option<u8> {
    let byte: u8 = token.strip_prefix("'<\\")?.strip_suffix(">'")?.parse().ok()?;
    (!byte.is_ascii()).then_some(byte)
}

/// Splits Lua's `chunk:line: message`.
pub fn split_position(text: &str) -> Option<(&str, u32, &str)> {
    text.match_indices(": ").find_map(|(end, _)| {
        let (chunk, line) = text[..end].rsplit_once(':')?;
        Some((chunk, line.parse().ok()?, &text[end + 2..]))
    })
}
