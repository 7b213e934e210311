//! Reads Lua 5.4's own dump of a chunk, to learn which lines each of its functions can stop on, and
//! which of their registers still matter.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::instruction::{Instruction, Registers, op};

/// A compiled function.
pub struct Prototype {
    /// The lines of its `function` and its `end`. Both are 0 for a file's top level.
    pub first_line: u32,
    pub last_line: u32,
    /// It differs for each function of a file.
    pub id: usize,
    pub children: Vec<Prototype>,
    code: Vec<u32>,
    /// The line of each instruction.
    lines: Vec<u32>,
    /// The registers of its parent that it captures.
    captured: Registers,
    /// Before each instruction, the registers that may be read before they are written.
    live: OnceLock<Vec<Registers>>,
}

impl Prototype {
    pub fn read(dump: &[u8]) -> Option<Self> {
        const HEADER: usize = 32;
        Reader(dump.get(HEADER..)?).function()
    }

    /// The lines of this function, without those of its children, that can run.
    pub fn running_lines(&self) -> BTreeSet<u32> {
        self.reachable().into_iter().map(|at| self.lines[at]).collect()
    }

    /// The lines of this function that do nothing but define its children.
    pub fn defining_lines(&self) -> BTreeSet<u32> {
        let edges = self.children.iter().flat_map(|child| [child.first_line, child.last_line]);
        let mut lines: BTreeSet<u32> = edges.collect();
        let reachable = self.reachable();
        if let [only] = reachable[..] {
            lines.insert(self.lines[only]);
        }
        for at in reachable.into_iter().filter(|&at| !self.may_define(at)) {
            lines.remove(&self.lines[at]);
        }
        lines
    }

    /// The function here or within that starts on a line and has this code, if there is just one.
    pub fn find(&self, first_line: u32, code: &[u32]) -> Option<&Self> {
        let (mut pending, mut found) = (vec![self], None);
        while let Some(function) = pending.pop() {
            if function.first_line == first_line
                && function.code == code
                && found.replace(function).is_some()
            {
                return None;
            }
            let after = function.children.partition_point(|child| child.first_line <= first_line);
            let around = function.children[..after].iter().rev();
            pending.extend(around.take_while(|child| child.last_line >= first_line));
        }
        found
    }

    /// The registers that may be read, from an instruction on, before they are written.
    pub fn live_before(&self, at: usize) -> Option<Registers> {
        self.live.get_or_init(|| self.solve_liveness()).get(at).copied()
    }

    fn solve_liveness(&self) -> Vec<Registers> {
        let mut live = vec![Registers::default(); self.code.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for at in (0..live.len()).rev() {
                let instruction = Instruction(self.code[at]);
                let child = instruction.child().and_then(|child| self.children.get(child));
                let after =
                    self.successors(at).into_iter().flatten().filter_map(|next| live.get(next));
                let after = after.fold(Registers::default(), |all, &some| all.union(some));
                let reads =
                    instruction.reads().union(child.map(|it| it.captured).unwrap_or_default());
                let before = after.without(instruction.overwrites()).union(reads);
                has_changed |= std::mem::replace(&mut live[at], before) != before;
            }
        }
        live
    }

    fn opcode(&self, at: usize) -> u32 {
        self.code[at] & 0x7f
    }

    fn may_define(&self, at: usize) -> bool {
        match self.opcode(at) {
            op::CLOSURE | op::GETUPVAL | op::GETTABUP | op::GETFIELD => true,
            op::SETTABUP | op::SETFIELD | op::MOVE => at > 0 && self.opcode(at - 1) == op::CLOSURE,
            // The last instruction is the return that the compiler adds.
            _ => at + 1 == self.code.len(),
        }
    }

    /// The instructions at which the line hook can be called.
    fn reachable(&self) -> Vec<usize> {
        let mut seen = vec![false; self.code.len()];
        let mut pending = vec![0];
        while let Some(at) = pending.pop() {
            if seen.get(at) == Some(&false) {
                seen[at] = true;
                pending.extend(self.successors(at).into_iter().flatten());
            }
        }
        (0..seen.len()).filter(|&at| seen[at] && self.opcode(at) != op::VARARGPREP).collect()
    }

    fn successors(&self, at: usize) -> [Option<usize>; 2] {
        let next = at + 1;
        let distance = (self.code[at] >> 15) as usize;
        match self.opcode(at) {
            op::JMP => [self.jump_target(at), None],
            op::LFALSESKIP => [Some(next + 1), None],
            // A test makes the jump that follows it, or skips it.
            op::EQ..=op::TESTSET => [Some(next + 1), self.jump_target(next)],
            op::TAILCALL..=op::RETURN1 => [None, None],
            op::FORLOOP | op::TFORLOOP => [Some(next), next.checked_sub(distance)],
            op::FORPREP => [Some(next), Some(next + distance + 1)],
            op::TFORPREP => [Some(next + distance), None],
            _ => [Some(next), None],
        }
    }

    fn jump_target(&self, at: usize) -> Option<usize> {
        const BIAS: usize = (1 << 24) - 1;
        (at + 1 + (self.code.get(at)? >> 7) as usize).checked_sub(BIAS)
    }
}

/// Follows the layout that `ldump.c` writes.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn function(&mut self) -> Option<Prototype> {
        let id = self.0.len();
        self.string()?;
        let (first_line, last_line) = (self.size()? as u32, self.size()? as u32);
        self.take(3)?;
        let words = self.array(4)?.as_chunks().0;
        let code: Vec<u32> = words.iter().map(|word| u32::from_ne_bytes(*word)).collect();
        self.list(Self::constant)?;
        let upvalues = self.array(3)?.as_chunks().0.iter();
        let on_stack = upvalues.filter(|[is_on_stack, _, _]| *is_on_stack != 0);
        let captured = Registers::of(on_stack.map(|&[_, register, _]| register.into()));
        let children = self.list(Self::function)?;
        let lines = self.lines(first_line).filter(|lines| lines.len() == code.len())?;
        self.list(|local| local.string().and_then(|()| local.size()).and_then(|_| local.size()))?;
        self.list(Self::string)?;
        Some(Prototype {
            id,
            first_line,
            last_line,
            children,
            code,
            lines,
            captured,
            live: OnceLock::new(),
        })
    }

    fn lines(&mut self, mut line: u32) -> Option<Vec<u32>> {
        const ABSOLUTE: u8 = 0x80;
        let changes = self.array(1)?;
        let mut absolute = self.list(|entry| entry.size().and_then(|_| entry.size()))?.into_iter();
        let advance = |&change: &u8| {
            line = match change {
                ABSOLUTE => absolute.next()? as u32,
                _ => line.checked_add_signed(change.cast_signed().into())?,
            };
            Some(line)
        };
        changes.iter().map(advance).collect()
    }

    fn constant(&mut self) -> Option<()> {
        match self.take(1)?[0] & 0x0f {
            3 => self.take(8).map(drop),
            4 => self.string(),
            _ => Some(()),
        }
    }

    fn string(&mut self) -> Option<()> {
        let length = self.size()?.saturating_sub(1);
        self.take(length).map(drop)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.size()?).map(|_| item(self)).collect()
    }

    fn array(&mut self, item_size: usize) -> Option<&'a [u8]> {
        let count = self.size()?;
        self.take(count * item_size)
    }

    fn size(&mut self) -> Option<usize> {
        let length = self.0.iter().position(|byte| byte & 0x80 != 0)? + 1;
        Some(self.take(length)?.iter().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f)))
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }
}
