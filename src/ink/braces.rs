//! What stands between braces: a value, a conditional or a sequence.

use super::cursor::{Parsed, Parser, failure_at};
use super::{Branch, Expr, ExprKind, Node, Order, Part, PartKind, Range, Repeat, StatementKind};

/// An expression at the start of braces.
enum Opening {
    /// A colon follows it.
    Test(Expr),
    Value(Expr),
}

impl Parser<'_> {
    pub fn braces(&mut self) -> Parsed<PartKind> {
        let open = Range::new(self.at, self.at + 1);
        self.eat("{");
        let kind = self.nested(self.within, |it| it.inside_braces(open))?;
        if self.eat_spaced("}") {
            return Ok(kind);
        }
        Err(match self.is_at_line_end() {
            true => failure_at(open, "this `{` is never closed").hint("write `\\{` to show one"),
            false => self.expected("`}`"),
        })
    }

    fn inside_braces(&mut self, open: Range) -> Parsed<PartKind> {
        self.skip_spaces();
        let start = self.at;
        if let Some(order) = self.order()? {
            if self.since(start).of(self.text) == "!" && self.sees_plain_test() {
                let message = "`{!` starts a sequence that is shown once, so this is no condition";
                self.warn(self.since(start), message, "write `not` for `!`");
            }
            return Ok(sequence(order, self.items()?));
        }
        if self.is_at_line_end() {
            return self.block_conditional(None, open);
        }
        match self.attempt_once(Self::opening) {
            Some(Opening::Value(value)) => Ok(PartKind::Print(value)),
            Some(Opening::Test(test)) if self.ends_line() => {
                self.block_conditional(Some(test), open)
            }
            Some(Opening::Test(test)) => self.inline_conditional(test),
            None => self.plain_sequence(open),
        }
    }

    /// Like [`Self::attempt`], but it never tries again where it has failed.
    pub fn attempt_once<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        if self.not_expressions.contains(&start) {
            return None;
        }
        let found = self.attempt(read);
        if found.is_none() && self.text.as_bytes().get(start).is_some_and(|&it| it != b'\n') {
            self.not_expressions.insert(start);
        }
        found
    }

    /// As [`Self::is_at_line_end`], but spaces before more text are left to be part of it.
    fn ends_line(&mut self) -> bool {
        self.attempt(|it| it.is_at_line_end().then_some(())).is_some()
    }

    /// A name, and then a colon.
    fn sees_plain_test(&self) -> bool {
        let mut ahead = Parser::new(self.text);
        ahead.at = self.at;
        ahead.path().is_some() && ahead.eat_spaced(":")
    }

    fn opening(&mut self) -> Option<Opening> {
        let start = self.at;
        let expr = self.expression().ok()?;
        if self.eat(":") {
            return Some(Opening::Test(expr));
        }
        // In ink, `{a||b}` is a sequence whose second item is empty.
        let mut depth = 0_usize;
        let has_bar = self.text.as_bytes()[start..self.at].iter().any(|&byte| {
            depth = (depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
            byte == b'|' && depth == 0
        });
        (self.sees("}") && !has_bar).then_some(Opening::Value(expr))
    }

    pub fn order(&mut self) -> Parsed<Option<Order>> {
        let start = self.at;
        let signs = self.rest().iter().take_while(|byte| b"!&~$".contains(byte)).count();
        self.at += signs;
        let marks = match signs {
            0 => self.attempt(Self::order_words),
            _ => Some(self.text[start..self.at].to_string()),
        };
        let Some(marks) = marks else { return Ok(None) };
        let is_shuffled = marks.contains('~');
        let repeat = match ['!', '&', '$'].map(|mark| marks.contains(mark)) {
            [true, false, false] => Repeat::Nothing,
            [false, _, false] => Repeat::All,
            [false, false, true] => Repeat::Last,
            _ => {
                let message = "a sequence is only one of `once`, `cycle` and `stopping`";
                return Err(failure_at(self.since(start), message));
            }
        };
        Ok(Some(Order { is_shuffled, repeat }))
    }

    /// Gives the signs that the words stand for.
    fn order_words(&mut self) -> Option<String> {
        let words = [("once", '!'), ("cycle", '&'), ("shuffle", '~'), ("stopping", '$')];
        let mut marks = String::new();
        while let Some((_, mark)) = words.into_iter().find(|(word, _)| self.eat_word(word)) {
            marks.push(mark);
            self.skip_spaces();
        }
        (!marks.is_empty() && self.eat(":")).then_some(marks)
    }

    fn items(&mut self) -> Parsed<Vec<Vec<Part>>> {
        if !self.ends_line() {
            return self.alternatives();
        }
        self.skip_blank();
        if !self.sees_dash() {
            self.report(self.expected("`-` before each item of the sequence"));
            self.block();
        }
        let mut items = Vec::new();
        while self.branch_dash() {
            items.push(self.block());
        }
        Ok(items)
    }

    fn alternatives(&mut self) -> Parsed<Vec<Vec<Part>>> {
        let mut items = vec![self.content()?];
        while self.eat("|") {
            items.push(self.content()?);
        }
        Ok(items)
    }

    /// Braces that are nothing else must hold alternatives. If they don't, they were meant as an
    /// expression, whose mistake says more.
    fn plain_sequence(&mut self, open: Range) -> Parsed<PartKind> {
        let start = self.at;
        let items = self.alternatives()?;
        if items.len() > 1 || self.past_limit.is_some() {
            let order = Order { is_shuffled: false, repeat: Repeat::Last };
            return Ok(sequence(order, items));
        }
        let (end, read) = (self.at, self.since(start));
        let opens_block = read.of(self.text).ends_with(':') && self.is_at_line_end();
        if !opens_block && !self.sees("}") {
            return Ok(PartKind::Glue);
        }
        let mut again = Parser::new(&self.text[..self.text.len().min(end + 1)]);
        again.at = start;
        // Strings are not read again, which keeps the time linear.
        let failure = match read.of(self.text).contains('{') {
            true => failure_at(read, "this is not a value, a condition or a sequence"),
            false => again.expression().err().unwrap_or_else(|| again.expected("`:`, `|` or `}`")),
        };
        self.report(failure);
        self.at = end;
        let broken = Expr { kind: ExprKind::Error, range: read };
        if opens_block {
            self.block_conditional(Some(broken), open)
        } else {
            Ok(PartKind::Print(broken))
        }
    }

    fn inline_conditional(&mut self, test: Expr) -> Parsed<PartKind> {
        let mut branches = vec![Branch { test: Some(test), body: self.content()? }];
        if self.eat("|") {
            branches.push(Branch { test: None, body: self.content()? });
        }
        if self.sees("|") {
            let hint = "put a sequence in braces of its own";
            return Err(self.failure("a condition chooses between two texts at most").hint(hint));
        }
        Ok(PartKind::Conditional { subject: None, branches })
    }

    fn block_conditional(&mut self, mut subject: Option<Expr>, open: Range) -> Parsed<PartKind> {
        self.skip_blank();
        let mut branches = Vec::new();
        if !self.sees_dash() {
            let test = subject.take();
            if test.is_none() && self.peek().is_some() {
                let hint = "start each branch with `- CONDITION:`";
                self.report(failure_at(open, "this block has no condition").hint(hint));
            }
            branches.push(Branch { test, body: self.block() });
        }
        let has_plain_branch = !branches.is_empty();
        loop {
            let dash = Range::new(self.at, self.at + 1);
            if !self.branch_dash() {
                break;
            }
            let is_else =
                self.attempt(|it| (it.eat_word("else") && it.eat_spaced(":")).then_some(()));
            let test = is_else.map_or_else(|| self.attempt_once(Self::branch_test), |()| None);
            // With a subject and no values to compare it with, the first branch is for true.
            let is_for_true = branches.is_empty() && test.is_none() && is_else.is_none();
            let test = if is_for_true { subject.take() } else { test };
            self.check_branch(&branches, test.as_ref(), has_plain_branch, dash);
            branches.push(Branch { test, body: self.block() });
        }
        if branches.iter().all(|branch| branch.test.is_none())
            && let Some(test) = subject.take()
        {
            branches.insert(0, Branch { test: Some(test), body: Vec::new() });
        }
        Ok(PartKind::Conditional { subject, branches })
    }

    fn check_branch(
        &mut self,
        earlier: &[Branch],
        test: Option<&Expr>,
        is_plain: bool,
        dash: Range,
    ) {
        if earlier.last().is_some_and(|last| last.test.is_none()) {
            let hint = "a branch with no `CONDITION:` must be the last, and braces hold no gathers";
            self.report(failure_at(dash, "this branch can never be reached").hint(hint));
        } else if let Some(test) = test.filter(|_| is_plain) {
            let hint = "for several conditions, leave the `{` alone and start each with `-`";
            self.report(failure_at(test.range, "only `- else:` can come here").hint(hint));
        }
    }

    fn branch_test(&mut self) -> Option<Expr> {
        self.expression().ok().filter(|_| self.eat(":"))
    }

    fn branch_dash(&mut self) -> bool {
        let found = self.sees_dash() && self.eat("-");
        self.skip_spaces();
        if found && self.sees_dash() {
            let hint = "one `-` starts a branch";
            self.report(self.failure("braces cannot hold a gather").hint(hint));
            while self.sees_dash() && self.eat("-") {
                self.skip_spaces();
            }
        }
        found
    }

    fn block(&mut self) -> Vec<Part> {
        self.skip_blank();
        let start = self.at;
        let outer = std::mem::take(&mut self.within);
        let kind = PartKind::Block(self.statements());
        self.within = outer;
        vec![Part { kind, range: self.since(start) }]
    }
}

fn sequence(order: Order, items: Vec<Vec<Part>>) -> PartKind {
    let is_words = |node: Node<'_>| match node {
        Node::Statement(statement) => matches!(statement.kind, StatementKind::Line { .. }),
        Node::Part(part) => !matches!(part.kind, PartKind::Divert(_)),
        Node::Expr(expr) => matches!(expr.kind, ExprKind::Name(_)),
    };
    let is_words = !items.iter().flatten().any(|part| Node::Part(part).any(|it| !is_words(it)));
    PartKind::Sequence { order, items, is_words }
}
