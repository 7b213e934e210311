//! What each instruction of Lua 5.4 reads and writes.

/// Opcodes, numbered as in `lopcodes.h`.
pub mod op {
    pub const MOVE: u32 = 0;
    pub const LOADI: u32 = 1;
    pub const LFALSESKIP: u32 = 6;
    pub const LOADTRUE: u32 = 7;
    pub const LOADNIL: u32 = 8;
    pub const GETUPVAL: u32 = 9;
    pub const SETUPVAL: u32 = 10;
    pub const GETTABUP: u32 = 11;
    pub const GETTABLE: u32 = 12;
    pub const GETI: u32 = 13;
    pub const GETFIELD: u32 = 14;
    pub const SETTABUP: u32 = 15;
    pub const SETTABLE: u32 = 16;
    pub const SETI: u32 = 17;
    pub const SETFIELD: u32 = 18;
    pub const NEWTABLE: u32 = 19;
    pub const SELF: u32 = 20;
    pub const ADDI: u32 = 21;
    pub const SHLI: u32 = 33;
    pub const ADD: u32 = 34;
    pub const SHR: u32 = 45;
    pub const MMBIN: u32 = 46;
    pub const MMBINI: u32 = 47;
    pub const MMBINK: u32 = 48;
    pub const UNM: u32 = 49;
    pub const LEN: u32 = 52;
    pub const CONCAT: u32 = 53;
    pub const CLOSE: u32 = 54;
    pub const TBC: u32 = 55;
    pub const JMP: u32 = 56;
    pub const EQ: u32 = 57;
    pub const LE: u32 = 59;
    pub const EQK: u32 = 60;
    pub const TEST: u32 = 66;
    pub const TESTSET: u32 = 67;
    pub const CALL: u32 = 68;
    pub const TAILCALL: u32 = 69;
    pub const RETURN: u32 = 70;
    pub const RETURN0: u32 = 71;
    pub const RETURN1: u32 = 72;
    pub const FORLOOP: u32 = 73;
    pub const FORPREP: u32 = 74;
    pub const TFORPREP: u32 = 75;
    pub const TFORCALL: u32 = 76;
    pub const TFORLOOP: u32 = 77;
    pub const SETLIST: u32 = 78;
    pub const CLOSURE: u32 = 79;
    pub const VARARG: u32 = 80;
    pub const VARARGPREP: u32 = 81;
    pub const EXTRAARG: u32 = 82;
}

const REGISTERS: usize = 256;

/// A set of a function's registers.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Registers([u128; 2]);

impl Registers {
    pub fn of(registers: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::default();
        for register in registers.into_iter().filter(|&register| register < REGISTERS) {
            set.0[register / 128] |= 1 << (register % 128);
        }
        set
    }

    pub fn contains(self, register: usize) -> bool {
        self.0.get(register / 128).is_some_and(|half| half >> (register % 128) & 1 != 0)
    }

    pub fn union(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    pub fn without(self, other: Self) -> Self {
        Self([self.0[0] & !other.0[0], self.0[1] & !other.0[1]])
    }
}

/// The registers of an instruction that takes longer the longer their strings are.
pub enum StringOperands {
    Compared(u8, u8),
    /// Looked up as a key, or converted to a number.
    Scanned(u8, u8),
}

#[derive(Clone, Copy)]
pub struct Instruction(pub u32);

impl Instruction {
    fn opcode(self) -> u32 {
        self.0 & 0x7f
    }

    /// The fields that Lua calls A, B and C.
    fn operands(self) -> [u8; 3] {
        [7, 16, 24].map(|shift| (self.0 >> shift) as u8)
    }

    /// Which function it makes a closure of.
    pub fn child(self) -> Option<usize> {
        (self.opcode() == op::CLOSURE).then_some((self.0 >> 15) as usize)
    }

    pub fn string_operands(self) -> Option<StringOperands> {
        let [a, b, c] = self.operands();
        Some(match self.opcode() {
            op::EQ..=op::LE => StringOperands::Compared(a, b),
            op::GETTABLE => StringOperands::Scanned(c, c),
            op::SETTABLE => StringOperands::Scanned(b, b),
            op::MMBIN => StringOperands::Scanned(a, b),
            op::MMBINI | op::MMBINK => StringOperands::Scanned(a, a),
            _ => return None,
        })
    }

    /// The registers that it may read, apart from those that it captures or closes.
    pub fn reads(self) -> Registers {
        let [a, b, c] = self.operands().map(usize::from);
        let c_unless_constant = (self.0 >> 15 & 1 == 0).then_some(c);
        // A count of 0 means "up to the top", where the instruction before has put its results.
        let up_to = |end| a..if b == 0 { REGISTERS } else { end };
        match self.opcode() {
            op::LOADI..=op::GETUPVAL | op::GETTABUP | op::NEWTABLE | op::CLOSE | op::JMP => {
                Registers::default()
            }
            op::RETURN0 | op::CLOSURE..=op::EXTRAARG => Registers::default(),
            op::SETUPVAL | op::MMBINI | op::MMBINK | op::TBC | op::EQK..=op::TEST | op::RETURN1 => {
                Registers::of([a])
            }
            op::MOVE
            | op::GETI
            | op::GETFIELD
            | op::ADDI..=op::SHLI
            | op::UNM..=op::LEN
            | op::TESTSET => Registers::of([b]),
            op::GETTABLE | op::ADD..=op::SHR => Registers::of([b, c]),
            op::MMBIN | op::EQ..=op::LE => Registers::of([a, b]),
            op::SETTABUP => Registers::of(c_unless_constant),
            op::SETTABLE => Registers::of([a, b].into_iter().chain(c_unless_constant)),
            op::SETI | op::SETFIELD => Registers::of([a].into_iter().chain(c_unless_constant)),
            op::SELF => Registers::of([b].into_iter().chain(c_unless_constant)),
            op::CONCAT | op::CALL | op::TAILCALL => Registers::of(up_to(a + b)),
            op::RETURN => Registers::of(up_to((a + b).saturating_sub(1))),
            op::SETLIST => Registers::of(up_to(a + b + 1)),
            op::FORLOOP | op::FORPREP => Registers::of(a..a + 3),
            op::TFORPREP | op::TFORCALL => Registers::of(a..a + 4),
            op::TFORLOOP => Registers::of([a + 4]),
            _ => Registers::of(0..REGISTERS),
        }
    }

    /// The registers whose old values it is sure to make useless.
    pub fn overwrites(self) -> Registers {
        let [a, b, c] = self.operands().map(usize::from);
        match self.opcode() {
            op::MOVE..=op::LOADTRUE | op::GETUPVAL | op::GETTABUP..=op::GETFIELD | op::NEWTABLE => {
                Registers::of([a])
            }
            // Where arithmetic fails, the `MMBIN` that follows fills the register.
            op::ADDI..=op::SHR | op::UNM..=op::CONCAT | op::CLOSURE => Registers::of([a]),
            op::LOADNIL => Registers::of(a..=a + b),
            op::SELF => Registers::of([a, a + 1]),
            op::VARARG if c > 0 => Registers::of(a..a + c - 1),
            // These work at the top of the frame, where nothing above is in use.
            op::CALL | op::VARARG => Registers::of(a..REGISTERS),
            op::FORLOOP | op::FORPREP => Registers::of([a + 3]),
            op::TFORCALL => Registers::of(a + 4..REGISTERS),
            _ => Registers::default(),
        }
    }
}
