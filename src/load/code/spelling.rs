//! The spellings of a block: a string, or an object with its params inside or apart.

use super::Compiler;
use crate::load::json::{Json, Text};
use crate::load::keys::block;
use crate::load::syntax::split_block;
use crate::source::Span;

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub name: Text<'a>,
    pub params: Text<'a>,
    /// The block's object, if it has keys besides its name and params.
    pub object: Option<Json<'a>>,
    pub span: Span,
    /// The JSON string or object that spells it.
    pub whole: Option<Span>,
}

impl<'a> Block<'a> {
    pub fn from_line(line: Text<'a>) -> Self {
        let line = line.trimmed();
        let end = split_block(&line);
        let (name, params) = (line.before(end), line.after(end).trimmed());
        Self { name, params, object: None, span: line.span(), whole: None }
    }

    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        self.object?.get(key)
    }
}

impl Compiler<'_> {
    pub fn read_block<'a>(&mut self, json: Json<'a>) -> Option<Block<'a>> {
        if let Some(line) = json.as_string() {
            return Some(Block { whole: Some(json.span()), ..Block::from_line(line) })
                .filter(|block| !block.name.is_empty() || !block.params.is_empty());
        }
        let ([line, params], has_other) = json.pick([block::BLOCK, block::PARAMS]);
        let params = params.and_then(|params| self.report.text(params)).map(Text::trimmed);
        let object = has_other.then_some(json);
        let line = line.or_else(|| self.report.required(json, "block", block::BLOCK))?;
        let mut block =
            Block { object, whole: Some(json.span()), ..Block::from_line(self.report.text(line)?) };
        if let Some(params) = params.filter(|params| !params.is_empty()) {
            if !block.params.is_empty() {
                let message = "this block has its params twice: here, and after its name";
                self.report.error("syntax", params.span(), message);
            }
            block.params = params;
            block.span.end = block.span.end.max(params.span().end);
        }
        Some(block)
    }
}
