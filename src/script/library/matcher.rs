//! Lua's patterns. Lua's own matcher can backtrack for years without a pause; this one is charged
//! as it goes.

use std::ops::Range;

use crate::script::budget::spend;
use crate::script::raw::{Exit, Vm};

/// These two are as in Lua.
const MAX_CAPTURES: usize = 32;
const MAX_NESTING: u32 = 200;

/// Trying this many bytes takes about as long as a line.
const WORK_PER_STEP: usize = 16;

/// Where a match ends, if there is one.
type End = Result<Option<usize>, Exit>;

#[derive(Clone, Copy)]
pub enum Capture<'a> {
    Text(&'a [u8]),
    Position(usize),
}

#[derive(Clone, Copy)]
enum Group {
    Open(usize),
    Closed(usize, usize),
    Position(usize),
}

pub struct Matcher<'a> {
    vm: Vm,
    text: &'a [u8],
    pattern: &'a [u8],
    is_anchored: bool,
    groups: [Group; MAX_CAPTURES],
    group_count: usize,
    nesting: u32,
    unpaid: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(vm: Vm, text: &'a [u8], pattern: &'a [u8]) -> Self {
        let (is_anchored, groups) = (pattern.starts_with(b"^"), [Group::Open(0); MAX_CAPTURES]);
        Self { vm, text, pattern, is_anchored, groups, group_count: 0, nesting: 0, unpaid: 0 }
    }

    /// Takes a leading `^` as an ordinary character.
    pub fn unanchored(self) -> Self {
        Self { is_anchored: false, ..self }
    }

    pub fn is_anchored(&self) -> bool {
        self.is_anchored
    }

    pub fn text(&self, range: &Range<usize>) -> &'a [u8] {
        &self.text[range.clone()]
    }

    pub fn capture_count(&self) -> usize {
        self.group_count
    }

    /// A pattern with no captures has the whole match as its first.
    pub fn capture(&self, index: usize, found: &Range<usize>) -> Result<Capture<'a>, Exit> {
        match self.groups[..self.group_count].get(index) {
            Some(&Group::Closed(start, end)) => Ok(Capture::Text(&self.text[start..end])),
            Some(&Group::Position(offset)) => Ok(Capture::Position(offset)),
            Some(Group::Open(_)) => Err("unfinished capture".into()),
            None if index == 0 => Ok(Capture::Text(self.text(found))),
            None => {
                Err(format!("invalid capture index %{} in replacement string", index + 1).into())
            }
        }
    }

    pub fn work(&mut self, amount: usize) -> Result<(), Exit> {
        self.unpaid += amount;
        if self.unpaid >= 8 * WORK_PER_STEP {
            spend(self.vm, std::mem::take(&mut self.unpaid) / WORK_PER_STEP)?;
        }
        Ok(())
    }

    pub fn find_plain(&mut self, from: usize) -> Result<Option<Range<usize>>, Exit> {
        for start in from..=self.text.len() {
            let rest = &self.text[start..];
            let could_match = rest.first() == self.pattern.first();
            self.work(1 + if could_match { self.pattern.len() / 32 } else { 0 })?;
            if (could_match || self.pattern.is_empty()) && rest.starts_with(self.pattern) {
                return Ok(Some(start..start + self.pattern.len()));
            }
        }
        Ok(None)
    }

    /// The first match from an offset on that does not end where the last one did.
    pub fn find(
        &mut self,
        from: usize,
        last_end: Option<usize>,
    ) -> Result<Option<Range<usize>>, Exit> {
        let last_start = if self.is_anchored { from.min(self.text.len()) } else { self.text.len() };
        for start in from..=last_start {
            self.group_count = 0;
            match self.attempt(start, self.is_anchored.into())? {
                Some(end) if Some(end) != last_end => return Ok(Some(start..end)),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Matches the pattern from `item` on against the text from `at` on.
    fn attempt(&mut self, at: usize, item: usize) -> End {
        if self.nesting == MAX_NESTING {
            return Err("pattern too complex".into());
        }
        self.nesting += 1;
        let end = self.sequence(at, item);
        self.nesting -= 1;
        end
    }

    fn sequence(&mut self, mut at: usize, mut item: usize) -> End {
        loop {
            self.work(1)?;
            let next = match self.pattern[item..] {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.text.len()).then_some(at)),
                [b'(', b')', ..] => return self.open(Group::Position(at), at, item + 2),
                [b'(', ..] => return self.open(Group::Open(at), at, item + 1),
                [b')', ..] => return self.close(at, item + 1),
                [b'%', b'b', open, close, ..] => {
                    self.balanced(at, open, close)?.map(|end| (end, item + 4))
                }
                [b'%', b'b', ..] => {
                    return Err("malformed pattern (missing arguments to '%b')".into());
                }
                [b'%', b'f', b'[', ..] => self.frontier(at, item + 2)?.map(|after| (at, after)),
                [b'%', b'f', ..] => return Err("missing '[' after '%f' in pattern".into()),
                [b'%', digit @ b'0'..=b'9', ..] => {
                    self.repeated(at, digit)?.map(|end| (end, item + 2))
                }
                _ => {
                    let class = self.class(item)?;
                    let (fits, after) = (self.fits(at, class), item + class.len());
                    match (self.pattern.get(after), fits) {
                        (Some(b'*' | b'-' | b'?'), false) => Some((at, after + 1)),
                        (_, false) => None,
                        (Some(b'*'), true) => return self.longest(at, class, after + 1),
                        (Some(b'+'), true) => return self.longest(at + 1, class, after + 1),
                        (Some(b'-'), true) => return self.shortest(at, class, after + 1),
                        (Some(b'?'), true) => match self.attempt(at + 1, after + 1)? {
                            None => Some((at, after + 1)),
                            end => return Ok(end),
                        },
                        (_, true) => Some((at + 1, after)),
                    }
                }
            };
            let Some(next) = next else { return Ok(None) };
            (at, item) = next;
        }
    }

    /// The part of the pattern at `item` that stands for one byte.
    fn class(&mut self, item: usize) -> Result<&'a [u8], Exit> {
        let rest = &self.pattern[item..];
        let length = match rest {
            [b'%'] => return Err("malformed pattern (ends with '%')".into()),
            [b'%', ..] => 2,
            [b'[', ..] => {
                // The first member may be a `]`.
                let mut end = if rest.get(1) == Some(&b'^') { 2 } else { 1 };
                loop {
                    end += if rest.get(end) == Some(&b'%') { 2 } else { 1 };
                    match rest.get(end) {
                        Some(b']') => break end + 1,
                        Some(_) => {}
                        None => {
                            self.work(end)?;
                            return Err("malformed pattern (missing ']')".into());
                        }
                    }
                }
            }
            _ => 1,
        };
        self.work(length / 2).map(|()| &rest[..length])
    }

    fn fits(&self, at: usize, class: &[u8]) -> bool {
        self.text.get(at).is_some_and(|&byte| is_in(byte, class))
    }

    fn longest(&mut self, from: usize, class: &[u8], after: usize) -> End {
        let mut last = from;
        while self.fits(last, class) {
            self.work(class.len().div_ceil(2))?;
            last += 1;
        }
        (from..=last).rev().find_map(|at| self.attempt(at, after).transpose()).transpose()
    }

    fn shortest(&mut self, mut at: usize, class: &[u8], after: usize) -> End {
        loop {
            match self.attempt(at, after)? {
                None if self.fits(at, class) => self.work(class.len() / 2).map(|()| at += 1)?,
                end => return Ok(end),
            }
        }
    }

    fn open(&mut self, group: Group, at: usize, after: usize) -> End {
        *self.groups.get_mut(self.group_count).ok_or("too many captures")? = group;
        self.group_count += 1;
        let end = self.attempt(at, after)?;
        self.group_count -= usize::from(end.is_none());
        Ok(end)
    }

    fn close(&mut self, at: usize, after: usize) -> End {
        let open = (0..self.group_count).rev().find_map(|index| match self.groups[index] {
            Group::Open(start) => Some((index, start)),
            _ => None,
        });
        let (index, start) = open.ok_or("invalid pattern capture")?;
        self.groups[index] = Group::Closed(start, at);
        let end = self.attempt(at, after)?;
        if end.is_none() {
            self.groups[index] = Group::Open(start);
        }
        Ok(end)
    }

    /// `%b()`.
    fn balanced(&mut self, at: usize, open: u8, close: u8) -> End {
        if self.text.get(at) != Some(&open) {
            return Ok(None);
        }
        let mut depth = 1_usize;
        let length = self.text[at + 1..].iter().position(|&byte| {
            depth = if byte == close { depth - 1 } else { depth + usize::from(byte == open) };
            depth == 0
        });
        self.work(length.unwrap_or(self.text.len() - at))?;
        Ok(length.map(|length| at + length + 2))
    }

    /// `%f[set]`. Gives where the pattern goes on.
    fn frontier(&mut self, at: usize, item: usize) -> End {
        let set = self.class(item)?;
        let byte = |at: Option<usize>| at.and_then(|at| self.text.get(at).copied()).unwrap_or(0);
        let is_edge = !is_in(byte(at.checked_sub(1)), set) && is_in(byte(Some(at)), set);
        Ok(is_edge.then_some(item + set.len()))
    }

    /// `%1`.
    fn repeated(&mut self, at: usize, digit: u8) -> End {
        let index = usize::from(digit).wrapping_sub(b'1'.into());
        match self.groups[..self.group_count].get(index) {
            Some(&Group::Closed(start, end)) => {
                self.work((end - start) / 32)?;
                Ok(self.text[at..].starts_with(&self.text[start..end]).then_some(at + end - start))
            }
            Some(Group::Position(_)) => Ok(None),
            _ => Err(format!("invalid capture index %{} in pattern", char::from(digit)).into()),
        }
    }
}

fn is_in(byte: u8, class: &[u8]) -> bool {
    match *class {
        [b'.'] => true,
        [b'%', letter] => is_of_kind(byte, letter),
        [b'[', b'^', ref members @ .., b']'] => !is_member(byte, members),
        [b'[', ref members @ .., b']'] => is_member(byte, members),
        _ => class == [byte],
    }
}

fn is_member(byte: u8, mut members: &[u8]) -> bool {
    loop {
        let (is_found, length) = match *members {
            [] => return false,
            [b'%', letter, ..] => (is_of_kind(byte, letter), 2),
            [low, b'-', high, ..] => ((low..=high).contains(&byte), 3),
            [member, ..] => (member == byte, 1),
        };
        if is_found {
            return true;
        }
        members = &members[length..];
    }
}

/// `%a` and the like. A capital means the opposite, and any other character means itself.
fn is_of_kind(byte: u8, letter: u8) -> bool {
    let is_of_kind = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b'\t'..=b'\r' | b' '),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return byte == letter,
    };
    is_of_kind != letter.is_ascii_uppercase()
}
