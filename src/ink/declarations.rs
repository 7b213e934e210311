//! Headers, and the lines that declare global names.

use super::cursor::{Parsed, Parser, failure_at};
use super::{
    Declaration, DeclarationKind, Expr, ExprKind, Header, HeaderKind, ListItem, Name, Param,
};

impl Parser<'_> {
    /// A header with no name gets an empty one.
    pub fn header(&mut self, kind: HeaderKind) -> Header {
        let name = Name { text: "".into(), range: self.since(0) };
        let mut header = Header { kind, name, params: Vec::new() };
        if let Err(failure) = self.fill_header(&mut header) {
            self.report(failure);
            self.at = self.line_end();
        }
        header
    }

    fn fill_header(&mut self, header: &mut Header) -> Parsed<()> {
        while self.eat("=") {}
        self.skip_spaces();
        let keyword = self.at;
        if self.eat_word("function") {
            if header.kind == HeaderKind::Stitch {
                let failure = failure_at(self.since(keyword), "a stitch cannot be a function");
                self.report(failure.hint("start the line with `==`"));
            }
            header.kind = HeaderKind::Function;
        }
        header.name = self.expect_name("a name")?;
        if self.eat_spaced("(") {
            header.params = self.params()?;
        }
        self.skip_spaces();
        while self.eat("=") {}
        match self.is_at_line_end() {
            true => Ok(()),
            false => Err(self
                .expected("the end of the line")
                .hint("a name has only letters, digits and `_`")),
        }
    }

    /// What follows the opening bracket.
    fn params(&mut self) -> Parsed<Vec<Param>> {
        let mut params = Vec::new();
        while !self.eat_spaced(")") {
            let is_ref = self.eat_word("ref");
            self.eat_spaced("->");
            params.push(Param { name: self.expect_name("a parameter")?, is_ref });
            if !self.eat_spaced(",") {
                self.expect(")")?;
                break;
            }
        }
        Ok(params)
    }

    /// Reads a declaration, if the line is one. A broken one still declares its name, so that
    /// its uses are not reported too.
    pub fn declaration(&mut self) -> Parsed<bool> {
        let keywords = ["VAR", "CONST", "LIST", "EXTERNAL"];
        let Some(keyword) = keywords.into_iter().find(|keyword| self.eat_word(keyword)) else {
            return Ok(false);
        };
        let name = self.expect_name("a name")?;
        let mut value = Expr { kind: ExprKind::Error, range: name.range };
        let (mut items, mut params) = (Vec::new(), Vec::new());
        let result = match keyword {
            "LIST" => self.expect("=").and_then(|()| self.list_items(&mut items)),
            "EXTERNAL" => self.expect("(").and_then(|()| self.params()).map(|it| params = it),
            _ => self.initial_value().map(|it| value = it),
        };
        let kind = match keyword {
            "LIST" => DeclarationKind::List(items),
            "EXTERNAL" => DeclarationKind::External(params),
            "CONST" => DeclarationKind::Const(value),
            _ => DeclarationKind::Var(value),
        };
        self.declarations.push(Declaration { name, kind });
        result.map(|()| true)
    }

    fn initial_value(&mut self) -> Parsed<Expr> {
        self.expect("=").map_err(|it| it.hint("it needs a first value, such as `= 0`"))?;
        let value = self.expression()?;
        if self.sees(",") {
            return Err(self.expected("the end of the line").hint("`LIST` declares a list"));
        }
        Ok(value)
    }

    /// The items may spread over several lines.
    fn list_items(&mut self, items: &mut Vec<ListItem>) -> Parsed<()> {
        loop {
            self.skip_blank();
            let next = items.last().map_or(1, |last| last.value.wrapping_add(1));
            items.push(self.list_item(next)?);
            let comma = |it: &mut Self| {
                it.skip_blank();
                it.eat(",").then_some(())
            };
            if self.attempt(comma).is_none() {
                return Ok(());
            }
        }
    }

    /// `a`, `(a)`, `a = 2`, `(a) = 2` or `(a = 2)`.
    fn list_item(&mut self, mut value: i32) -> Parsed<ListItem> {
        let is_on = self.eat("(");
        let name = self.expect_name("the name of a list item")?;
        let is_open = is_on && !self.eat_spaced(")");
        if self.eat_spaced("=") {
            let number = self.expression()?;
            let ExprKind::Int(number) = number.kind else {
                return Err(failure_at(number.range, "an item's value must be a whole number"));
            };
            value = number;
        }
        if is_open {
            self.expect(")")?;
        }
        Ok(ListItem { name, value, is_on })
    }
}
