//! Encodes the few AVX2 and AVX-512 instructions that a rule needs. All work on 64-bit lanes.
//!
//! An instruction is a VEX prefix (AVX2) or an EVEX prefix (AVX-512), an opcode, a ModRM byte, and
//! then any displacement and immediate byte. The fields have Intel's names: `reg` and `vvvv` are
//! registers, and `rm` is a register or a place in memory.
//!
//! The assembler panics on any operand that it cannot encode exactly, and on any offset outside the
//! function's [`Reach`]. Either is a bug in the compiler, which would otherwise corrupt memory.

use std::ops::RangeInclusive;

use fearless_simd::Level;

/// An instruction set that rules can be compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub enum Isa {
    Avx2,
    /// With VBMI2, which has the funnel shifts.
    Avx512,
}

impl Isa {
    /// The best one that this processor has at a level, if it has any.
    pub fn of(level: Level) -> Option<Self> {
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) if is_x86_feature_detected!("avx512vbmi2") => Some(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) | Level::Avx2(_) => Some(Self::Avx2),
            _ => None,
        }
    }

    /// The number of vector registers.
    pub fn registers(self) -> usize {
        match self {
            Self::Avx2 => 16,
            Self::Avx512 => 32,
        }
    }

    pub fn vector_bytes(self) -> usize {
        match self {
            Self::Avx2 => 32,
            Self::Avx512 => 64,
        }
    }
}

/// An operation on up to three inputs, which are called `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    And,
    /// `!a & b`.
    AndNot,
    Or,
    Xor,
    /// All ones where the inputs are equal. It needs AVX2.
    Equal,
    ShiftLeft(u8),
    ShiftRight(u8),
    /// `a << 1 | b >> 63`. It needs AVX-512.
    FunnelLeft,
    /// `a >> 1 | b << 63`. It needs AVX-512.
    FunnelRight,
    /// Bit `4a + 2b + c` of this truth table. The result replaces `a`. It needs AVX-512.
    Ternary(u8),
}

/// A vector register's number.
pub type Register = usize;

/// One of a function's [`Pointers`], as the number of the register that it is passed in.
#[derive(Clone, Copy, Debug)]
pub enum Base {
    /// rdi.
    From = 7,
    /// rsi.
    To = 6,
    /// rdx.
    Working = 2,
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Register(Register),
    /// The vector at a byte offset from one of the function's pointers.
    Memory(Base, i64),
}

/// The byte offsets at which a function may load or store a vector. It may also use any offset from
/// [`Base::Working`] that is not negative: [`Assembler::working_bytes`] says how far it goes.
pub struct Reach {
    /// From [`Base::From`].
    pub from: RangeInclusive<i64>,
    /// From [`Base::To`].
    pub to: RangeInclusive<i64>,
}

/// A function's arguments. [`call`] passes each in a register of its own, so the machine code does
/// not depend on the layout of this struct.
pub struct Pointers {
    /// The first vector of the first row, in the generation that is read.
    pub from: *const u64,
    /// The first vector of the first row, in the generation that is written.
    pub to: *mut u64,
    /// The first working row.
    pub working: *mut u64,
}

/// Calls an [`Assembler`]'s code.
///
/// # Safety
///
/// The code is executable, this processor has its instructions, and the caller owns all the memory
/// that it loads and stores relative to the pointers.
#[allow(unsafe_code)]
pub unsafe fn call(code: *const u8, Pointers { from, to, working }: Pointers) {
    // Under this convention no vector register is callee-saved, and Rust supports it on Windows
    // too.
    #[cfg(target_arch = "x86_64")]
    type Function = unsafe extern "sysv64" fn(from: *const u64, to: *mut u64, working: *mut u64);
    #[cfg(not(target_arch = "x86_64"))]
    type Function = unsafe extern "C" fn(from: *const u64, to: *mut u64, working: *mut u64);
    // SAFETY: the code is a function of this type, and the caller guarantees the rest.
    unsafe { std::mem::transmute::<*const u8, Function>(code)(from, to, working) }
}

/// The fields that name an instruction.
struct Opcode {
    /// The legacy prefix that the instruction implies.
    prefix: u8,
    /// The table of opcodes that it is in.
    map: u8,
    byte: u8,
}

const PREFIX_66: u8 = 1;
const PREFIX_F3: u8 = 2;
const MAP_0F: u8 = 1;
const MAP_0F3A: u8 = 3;

/// `vmovdqu`, into a register.
const LOAD: Opcode = Opcode { prefix: PREFIX_F3, map: MAP_0F, byte: 0x6f };
/// `vmovdqu`, out of a register.
const STORE: Opcode = Opcode { prefix: PREFIX_F3, map: MAP_0F, byte: 0x7f };
const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];
const RET: u8 = 0xc3;

/// What `vvvv` is given in an instruction that has no such operand.
const NO_REGISTER: Register = 0;

/// The top bits of ModRM, where `rm` is a register.
const MODE_REGISTER: u8 = 0xc0;
/// The top bits of ModRM, where `rm` is a base with a 32-bit displacement.
const MODE_DISPLACED: u8 = 0x80;

/// Assembles one function.
pub struct Assembler {
    isa: Isa,
    reach: Reach,
    working_bytes: usize,
    code: Vec<u8>,
}

impl Assembler {
    pub fn new(isa: Isa, reach: Reach) -> Self {
        Self { isa, reach, working_bytes: 0, code: Vec::new() }
    }

    /// The bytes from [`Base::Working`] on that the code so far may touch.
    pub fn working_bytes(&self) -> usize {
        self.working_bytes
    }

    /// Copies a vector into a register, from memory or from another register.
    pub fn load(&mut self, to: Register, from: Operand) {
        self.encode(LOAD, to, NO_REGISTER, from);
    }

    pub fn store(&mut self, base: Base, offset: i64, from: Register) {
        self.encode(STORE, from, NO_REGISTER, Operand::Memory(base, offset));
    }

    /// An operation, given its last input and the input before that, if it has several. A shift's
    /// input must be a register.
    pub fn compute(&mut self, op: Op, result: Register, before: Option<Register>, last: Operand) {
        let is_encodable = match op {
            Op::And | Op::AndNot | Op::Or | Op::Xor => true,
            Op::ShiftLeft(_) | Op::ShiftRight(_) => matches!(last, Operand::Register(_)),
            // With AVX-512, this opcode would write a mask register.
            Op::Equal => self.isa == Isa::Avx2,
            Op::FunnelLeft | Op::FunnelRight | Op::Ternary(_) => self.isa == Isa::Avx512,
        };
        assert!(is_encodable, "{:?} has no {op:?} of {last:?}", self.isa);
        let (map, byte, immediate) = match op {
            Op::And => (MAP_0F, 0xdb, None),
            Op::AndNot => (MAP_0F, 0xdf, None),
            Op::Or => (MAP_0F, 0xeb, None),
            Op::Xor => (MAP_0F, 0xef, None),
            Op::Equal => (MAP_0F, 0x76, None),
            Op::ShiftLeft(bits) | Op::ShiftRight(bits) => (MAP_0F, 0x73, Some(bits)),
            Op::FunnelLeft => (MAP_0F3A, 0x71, Some(1)),
            Op::FunnelRight => (MAP_0F3A, 0x73, Some(1)),
            Op::Ternary(table) => (MAP_0F3A, 0x25, Some(table)),
        };
        // A shift encodes its direction in `reg`, where other operations have their result.
        let (reg, vvvv) = match op {
            Op::ShiftLeft(_) => (6, result),
            Op::ShiftRight(_) => (2, result),
            _ => (result, before.expect("the operation has several inputs")),
        };
        self.encode(Opcode { prefix: PREFIX_66, map, byte }, reg, vvvv, last);
        self.code.extend(immediate);
    }

    /// Ends the function, and returns its code.
    pub fn finish(mut self) -> Vec<u8> {
        self.code.extend(VZEROUPPER);
        self.code.push(RET);
        self.code
    }

    /// A register's number as it is encoded.
    fn number(&self, register: Register) -> u8 {
        assert!(register < self.isa.registers(), "{:?} has no register {register}", self.isa);
        register as u8
    }

    /// An offset as it is encoded. It also records how much of the working rows is used.
    fn displacement(&mut self, base: Base, offset: i64) -> i32 {
        let is_in_reach = match base {
            Base::From => self.reach.from.contains(&offset),
            Base::To => self.reach.to.contains(&offset),
            Base::Working => offset >= 0,
        };
        assert!(is_in_reach, "offset {offset} from {base:?} is outside the function's reach");
        let displacement = i32::try_from(offset).expect("a displacement has 32 bits");
        if let Base::Working = base {
            let end = displacement as usize + self.isa.vector_bytes();
            self.working_bytes = self.working_bytes.max(end);
        }
        displacement
    }

    /// Encodes an instruction, but for its immediate byte.
    fn encode(&mut self, opcode: Opcode, reg: Register, vvvv: Register, rm: Operand) {
        const VEX: u8 = 0xc4;
        const EVEX: u8 = 0x62;
        /// VEX's L, for 256-bit vectors. EVEX must have the same bit set.
        const VEX_L: u8 = 0x04;
        /// EVEX's W, for 64-bit lanes.
        const EVEX_W: u8 = 0x80;
        /// EVEX's L'L, for 512-bit vectors.
        const EVEX_512: u8 = 0x40;

        let (mode, rm, displacement) = match rm {
            Operand::Register(register) => (MODE_REGISTER, self.number(register), None),
            Operand::Memory(base, offset) => {
                (MODE_DISPLACED, base as u8, Some(self.displacement(base, offset)))
            }
        };
        let reg = self.number(reg);
        let vvvv = self.number(vvvv);
        // ModRM holds three bits of `reg` and of `rm`. The prefix holds their other bits and all of
        // `vvvv`, inverted.
        let not_bit = |number: u8, bit: u8| !number >> bit & 1;
        let first = not_bit(reg, 3) << 7 | not_bit(rm, 4) << 6 | not_bit(rm, 3) << 5 | opcode.map;
        let second = (!vvvv & 15) << 3 | VEX_L | opcode.prefix;
        match self.isa {
            Isa::Avx2 => self.code.extend([VEX, first, second]),
            Isa::Avx512 => self.code.extend([
                EVEX,
                first | not_bit(reg, 4) << 4,
                second | EVEX_W,
                EVEX_512 | not_bit(vvvv, 4) << 3,
            ]),
        }
        let mod_rm = mode | (reg & 7) << 3 | rm & 7;
        self.code.extend([opcode.byte, mod_rm]);
        self.code.extend(displacement.into_iter().flat_map(i32::to_le_bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assembler(isa: Isa) -> Assembler {
        Assembler::new(isa, Reach { from: -256..=1 << 40, to: 0..=192 })
    }

    /// `vmovdqu -256(%rdi), %ymm9` and `vmovdqu64 %zmm17, 192(%rsi)`, with 32-bit displacements.
    #[test]
    fn the_ends_of_the_reach_are_encoded() {
        let mut avx2 = assembler(Isa::Avx2);
        avx2.load(9, Operand::Memory(Base::From, -256));
        assert_eq!(avx2.code, [0xc4, 0x61, 0x7e, 0x6f, 0x8f, 0x00, 0xff, 0xff, 0xff]);
        let mut avx512 = assembler(Isa::Avx512);
        avx512.store(Base::To, 192, 17);
        assert_eq!(avx512.code, [0x62, 0xe1, 0xfe, 0x48, 0x7f, 0x8e, 0xc0, 0x00, 0x00, 0x00]);
    }

    #[test]
    #[should_panic(expected = "outside the function's reach")]
    fn a_store_past_the_reach_is_refused() {
        assembler(Isa::Avx2).store(Base::To, 200, 0);
    }

    #[test]
    #[should_panic(expected = "a displacement has 32 bits")]
    fn an_offset_is_never_truncated() {
        assembler(Isa::Avx2).load(0, Operand::Memory(Base::From, 1 << 31));
    }

    #[test]
    #[should_panic(expected = "Avx2 has no register 16")]
    fn a_register_s_number_is_never_truncated() {
        assembler(Isa::Avx2).load(16, Operand::Register(0));
    }

    #[test]
    #[should_panic(expected = "Avx2 has no Ternary")]
    fn an_instruction_of_another_set_is_refused() {
        assembler(Isa::Avx2).compute(Op::Ternary(0x96), 0, Some(1), Operand::Register(2));
    }
}
