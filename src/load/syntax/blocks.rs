//! The grammar of what follows a block's name, which the table of blocks describes.

use super::expression::arithmetic;
use super::parser::Parser;
use super::{BlockKind, Kind, Param, Referent, Token, Wanted};
use crate::world::BinaryOp;

/// The words that an id is looked for in, when it has no quotes.
const MAX_ID_WORDS: usize = 8;

/// Where the name of a trimmed block ends.
pub fn split_block(line: &str) -> usize {
    let plain = line.bytes().take_while(u8::is_ascii_lowercase).count();
    let rest = line[plain..].find(|c: char| c.is_whitespace() || matches!(c, '\'' | '('));
    rest.map_or(line.len(), |length| plain + length)
}

impl Parser<'_> {
    pub fn block(&mut self, kind: BlockKind) {
        let block = kind.info();
        self.params(block.params);
        self.end();
        // Giving the syntax of `if CONDITION` would say nothing.
        let is_plain = matches!(block.params, [Param::Condition | Param::Assertion]);
        if let Some(error) = self.tree.error.as_mut().filter(|it| it.is_generic && !is_plain) {
            error.hint = Some(format!("the block is `{}`", block.syntax));
        }
    }

    pub fn params(&mut self, params: &[Param]) {
        self.lexer.seek(0);
        let marker = self.mark();
        params.iter().for_each(|&param| self.param(param));
        self.close(marker, Kind::Params);
    }

    fn param(&mut self, param: Param) {
        match param {
            Param::Optional(_) if self.is_at_end() => self.absent(),
            Param::Optional(param) => self.param(*param),
            Param::Expression | Param::Condition => self.expression(),
            Param::After(word, param) => {
                self.expect(word);
                self.param(*param);
            }
            Param::Value => {
                self.eat("=");
                self.expression();
            }
            Param::Assertion => self.assertion(),
            Param::Speech(wanted) => self.speech(wanted),
            Param::Argument => self.argument(),
            Param::Arguments => self.arguments(Self::argument),
            Param::Patterns => self.arguments(Self::pattern),
            Param::Local => self.id(Token::Name, Referent::Local, "a name"),
            Param::Target => self.target(false),
            Param::Attribute => self.target(true),
            Param::AssignedValue if self.is_at_end() && self.last().kind() == Kind::Attribute => {
                self.absent();
            }
            Param::AssignedValue => self.param(Param::Value),
            Param::Change => self.change(),
            Param::Result if !self.eat("->") => self.absent(),
            Param::Filled | Param::Result => self.filled(),
            Param::Entity(wanted) => self.entity(wanted),
            Param::LastEntity(wanted) => self.entity_expression(wanted),
            Param::Id(referent, wanted) => self.words(referent, wanted),
            Param::LuaFile => self.id(Token::Quoted, Referent::LuaFile, "a file's name in quotes"),
            Param::LuaFunction => _ = self.lua_function_name(),
        }
    }

    /// `self mana 4` is `self.mana >= 4`.
    fn assertion(&mut self) {
        let marker = self.mark();
        self.expression();
        if self.token() == Token::Name {
            self.leaf(Kind::Id(Referent::Attribute));
            self.close(marker, Kind::Attribute);
            self.expression();
            self.close(marker, Kind::Binary(BinaryOp::GreaterOrEqual));
        }
    }

    fn target(&mut self, is_entity: bool) {
        let marker = self.mark();
        self.term(Wanted::Any);
        if self.token() == Token::Name
            && (is_entity || self.scope.is_entity(self.last(), self.lexer.text))
        {
            self.leaf(Kind::Id(Referent::Attribute));
            self.close(marker, Kind::Attribute);
        }
    }

    fn change(&mut self) {
        match arithmetic(self.word()) {
            None if self.word() != "=" => self.missing("one of `+ - * / =`"),
            op => self.leaf(Kind::Change(op)),
        }
    }

    fn filled(&mut self) {
        let next = self.lexer.following();
        if self.token() == Token::Name && (next.touches(".") || next.touches("[")) {
            return self.term(Wanted::Any);
        }
        self.id(Token::Name, Referent::Result, "a name to fill");
    }

    fn arguments(&mut self, argument: fn(&mut Self)) {
        let marker = self.mark();
        while !self.is_at_end() && self.word() != "->" {
            if self.word() == "," {
                let comma = self.lexer;
                let error = self.fail("syntax", "arguments have spaces between them, not commas");
                let fix = (comma.last_end..comma.following().start, " ".into());
                error.into_iter().for_each(|error| error.fix = Some(fix.clone()));
            }
            argument(self);
        }
        self.close(marker, Kind::Arguments);
    }

    fn pattern(&mut self) {
        if self.word() == "_" {
            self.leaf(Kind::Wildcard);
        } else if self.eat("?") {
            self.id(Token::Name, Referent::Local, "a name");
        } else {
            self.argument();
        }
    }

    /// An id in quotes, or else the most words that make a known id, or else one word.
    fn words(&mut self, referent: Referent, wanted: &str) {
        if matches!(self.token(), Token::Quoted | Token::Unclosed | Token::End) {
            return self.id(Token::Quoted, referent, wanted);
        }
        let rest = self.lexer.rest();
        let spaces = rest.match_indices(char::is_whitespace).map(|(at, _)| at);
        let mut ends = spaces.chain([rest.len()]).take(MAX_ID_WORDS);
        let first = ends.next().unwrap_or(rest.len());
        let end = ends.filter(|&end| self.scope.has_id(referent, &rest[..end])).last();
        let length = rest[..end.unwrap_or(first)].trim_end().len();
        self.leaf_to(Kind::Id(referent), Token::Name, self.lexer.start + length);
    }
}
