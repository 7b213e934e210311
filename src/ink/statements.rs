//! Lines: text, logic, choices and gathers.

use super::content::trim_end;
use super::cursor::{MAX_NESTING, Parsed, Parser, Within, failure_at, push_tightly};
use super::{
    Choice, Expr, ExprKind, Name, Operator, Part, PartKind, Range, Statement, StatementKind,
};

impl Parser<'_> {
    /// Reads to the end of the section or, inside braces, to the next branch.
    pub fn statements(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        loop {
            self.skip_blank();
            let ends_branch = self.depth > 0 && (self.sees_dash() || self.sees("}"));
            if self.peek().is_none() || ends_branch {
                statements.shrink_to_fit();
                return statements;
            }
            let start = self.at;
            match self.statement() {
                Ok(Some(kind)) => {
                    push_tightly(&mut statements, Statement { kind, range: self.since(start) })
                }
                Ok(None) => {}
                Err(failure) => {
                    self.report(failure);
                    self.at = self.line_end();
                }
            }
        }
    }

    pub fn sees_dash(&self) -> bool {
        self.sees("-") && !self.sees("->")
    }

    fn statement(&mut self) -> Parsed<Option<StatementKind>> {
        self.operators = 0;
        let kind = match self.peek() {
            // What follows a gather on its line is the next statement.
            _ if self.sees_dash() => return self.gather().map(Some),
            Some(b'*') => Some(self.choice("*")?),
            Some(b'+') => Some(self.choice("+")?),
            Some(b'~') => Some(self.logic()?),
            _ if self.eat_word("TODO") => {
                self.eat_spaced(":");
                Some(StatementKind::Todo(self.rest_of_line()))
            }
            _ if self.eat_word("INCLUDE") => Some(self.include()?),
            _ if self.declaration()? => None,
            _ => Some(self.line()?),
        };
        self.end_of_line().map(|()| kind)
    }

    pub fn end_of_line(&mut self) -> Parsed<()> {
        if self.is_at_line_end() || (self.depth > 0 && self.sees("}")) {
            return Ok(());
        }
        Err(match self.peek() {
            Some(b'}') => self.failure("this `}` closes nothing").hint("write `\\}` to show one"),
            Some(b'|') => self
                .failure("`|` only separates alternatives inside `{…}`")
                .hint("write `\\|` to show one"),
            Some(b'[' | b']') => self
                .failure("a choice has one pair of square brackets at most")
                .hint("write `\\[` or `\\]` to show one"),
            _ => self.expected("the end of the line"),
        })
    }

    fn include(&mut self) -> Parsed<StatementKind> {
        if self.is_at_line_end() {
            return Err(self.expected("the path of a file"));
        }
        Ok(StatementKind::Include(self.rest_of_line()))
    }

    fn line(&mut self) -> Parsed<StatementKind> {
        let word = Range::new(self.at, self.at + self.word().len());
        match word.of(self.text) {
            "else" if self.depth > 0 && self.sees("else:") => {
                self.warn(word, "this is shown as text", "a branch starts with `- else:`");
            }
            "return" => self.warn(word, "this is shown as text", "to return, write `~ return`"),
            _ => {}
        }
        let mut parts = self.content()?;
        trim_end(&mut parts);
        let first = parts.first().map(|part| &part.kind);
        let ends_line = !matches!(first, Some(PartKind::Tag(_) | PartKind::Divert(_)));
        Ok(StatementKind::Line { parts, ends_line })
    }

    fn logic(&mut self) -> Parsed<StatementKind> {
        self.eat("~");
        self.skip_spaces();
        if self.eat_word("return") {
            let is_bare = self.is_at_line_end() || self.sees("}");
            return (!is_bare).then(|| self.expression()).transpose().map(StatementKind::Return);
        }
        if self.eat_word("temp") {
            let target = self.expect_name("a name")?;
            // The name is declared even if its value is broken.
            let value = self.expect("=").and_then(|()| self.expression());
            let value = value.unwrap_or_else(|failure| {
                self.report(failure);
                Expr { kind: ExprKind::Error, range: self.rest_of_line() }
            });
            return Ok(StatementKind::Assign { target, operator: None, value, is_temp: true });
        }
        if let Some((target, sign)) = self.attempt(Self::assignment_head) {
            let operator = match sign {
                "=" => None,
                "++" | "+=" => Some(Operator::Add),
                _ => Some(Operator::Subtract),
            };
            let one = Expr { kind: ExprKind::Int(1), range: Range::new(self.at, self.at) };
            let value = if sign.ends_with('=') { self.expression()? } else { one };
            return Ok(StatementKind::Assign { target, operator, value, is_temp: false });
        }
        let expr = self.expression()?;
        match expr.kind {
            ExprKind::Call(..) => Ok(StatementKind::Call(expr)),
            _ => Err(failure_at(expr.range, "this does nothing")
                .hint("after `~`, set a variable, call a function or return")),
        }
    }

    fn assignment_head(&mut self) -> Option<(Name, &'static str)> {
        let target = self.name()?;
        self.skip_spaces();
        let signs = ["++", "--", "+=", "-=", "="];
        Some((target, signs.into_iter().find(|sign| !self.sees("==") && self.eat(sign))?))
    }

    /// Counts the marks that give a choice or a gather its depth.
    fn marks(&mut self, mark: &str) -> Parsed<usize> {
        let mut depth = 0;
        while !self.sees("->") && self.eat(mark) {
            depth += 1;
            if depth > MAX_NESTING {
                return Err(self.give_up(format!("a weave may be {MAX_NESTING} deep at most")));
            }
            self.skip_spaces();
        }
        Ok(depth)
    }

    fn label(&mut self) -> Parsed<Option<Name>> {
        let label = self.attempt(|it| it.eat("(").then(|| it.name())?);
        if label.is_some() {
            self.expect(")").map_err(|it| {
                it.hint("a bracket here starts a label, so write `\\(` to show one")
            })?;
        }
        Ok(label)
    }

    fn gather(&mut self) -> Parsed<StatementKind> {
        Ok(StatementKind::Gather { depth: self.marks("-")?, label: self.label()? })
    }

    fn choice(&mut self, mark: &str) -> Parsed<StatementKind> {
        let line = self.at;
        let depth = self.marks(mark)?;
        let label = self.label()?;
        if label.is_some() {
            self.eat_spaced("\n");
        }
        let conditions = self.choice_conditions();
        let start = self.at;
        let outer = std::mem::replace(&mut self.within, Within { choice: true, string: false });
        let text = self.choice_text(start);
        self.within = outer;
        let ([shared, offered, mut chosen], caption) = text?;
        let content = self.since(start);
        let is_fallback = shared.is_empty() && offered.is_empty() && chosen.is_empty();
        if is_fallback && !self.sees("->") {
            let hint = "write `* ->` for a choice that is taken when no other is left";
            self.warn(self.since(line), "this choice has no text", hint);
        }
        let bare_arrow = |it: &mut Self| (it.eat("->") && it.is_at_line_end()).then_some(());
        if self.attempt(bare_arrow).is_none() {
            self.diverts(&mut chosen)?;
        }
        Ok(StatementKind::Choice(Box::new(Choice {
            depth,
            is_sticky: mark == "+",
            label,
            conditions,
            shared,
            offered,
            chosen,
            is_fallback,
            content,
            caption,
        })))
    }

    /// After a condition, the choice may go on in the next line.
    fn choice_conditions(&mut self) -> Vec<Expr> {
        let mut conditions = Vec::new();
        let condition = |it: &mut Self| {
            let test = it.eat("{").then(|| it.nested(Within::default(), Self::expression))?.ok();
            test.filter(|_| it.eat("}"))
        };
        loop {
            self.skip_spaces();
            let Some(test) = self.attempt_once(condition) else { return conditions };
            conditions.push(test);
            self.eat_spaced("\n");
        }
    }

    fn choice_text(&mut self, start: usize) -> Parsed<([Vec<Part>; 3], Range)> {
        let shared = self.parts()?;
        if !self.eat("[") {
            return Ok(([shared, Vec::new(), Vec::new()], self.since(start)));
        }
        let offered = self.parts()?;
        self.expect("]")?;
        let caption = self.since(start);
        Ok(([shared, offered, self.parts()?], caption))
    }
}
