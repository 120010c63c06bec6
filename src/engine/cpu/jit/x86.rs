//! Encodes the few AVX2 and AVX-512 instructions that a rule needs.
//!
//! An instruction is a VEX prefix (AVX2) or an EVEX prefix (AVX-512), an opcode, a ModRM byte, and
//! then any displacement and immediate byte. The fields have Intel's names: `reg` and `vvvv` are
//! registers, and `rm` is a register or a place in memory.

use super::isa::{Assembler, Base, Isa, Op, Operand, Reach, Register};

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

pub struct X86Assembler {
    isa: Isa,
    reach: Reach,
    code: Vec<u8>,
}

impl Assembler for X86Assembler {
    fn load(&mut self, to: Register, from: Operand) {
        self.encode(LOAD, to, NO_REGISTER, from);
    }

    fn store(&mut self, base: Base, offset: i64, from: Register) {
        self.encode(STORE, from, NO_REGISTER, Operand::Memory(base, offset));
    }

    fn compute(&mut self, op: Op, result: Register, before: &[Register], last: Operand) {
        let is_avx512 = self.isa == Isa::Avx512;
        let (map, byte, immediate) = match (op, last) {
            (Op::And, _) => (MAP_0F, 0xdb, None),
            (Op::AndNot, _) => (MAP_0F, 0xdf, None),
            (Op::Or, _) => (MAP_0F, 0xeb, None),
            (Op::Xor, _) => (MAP_0F, 0xef, None),
            // With AVX-512, this opcode would write a mask register.
            (Op::Equal, _) if !is_avx512 => (MAP_0F, 0x76, None),
            (Op::ShiftLeft(bits) | Op::ShiftRight(bits), Operand::Register(_)) => {
                (MAP_0F, 0x73, Some(bits))
            }
            (Op::FunnelLeft, _) if is_avx512 => (MAP_0F3A, 0x71, Some(1)),
            (Op::FunnelRight, _) if is_avx512 => (MAP_0F3A, 0x73, Some(1)),
            (Op::Ternary(table), _) if is_avx512 => (MAP_0F3A, 0x25, Some(table)),
            _ => panic!("{:?} has no {op:?} of {last:?}", self.isa),
        };
        // A shift encodes its direction in `reg`, where other operations have their result.
        let (reg, vvvv) = match op {
            Op::ShiftLeft(_) => (6, result),
            Op::ShiftRight(_) => (2, result),
            _ => (result, *before.last().expect("the operation has several inputs")),
        };
        self.encode(Opcode { prefix: PREFIX_66, map, byte }, reg, vvvv, last);
        self.code.extend(immediate);
    }

    fn finish(mut self: Box<Self>) -> Vec<u8> {
        self.code.extend(VZEROUPPER);
        self.code.push(RET);
        self.code
    }
}

/// The number of the register that a pointer is passed in: rdi, rsi or rdx.
fn register_of(base: Base) -> u8 {
    match base {
        Base::From => 7,
        Base::To => 6,
        Base::Working => 2,
    }
}

impl X86Assembler {
    pub fn new(isa: Isa, reach: Reach) -> Self {
        Self { isa, reach, code: Vec::new() }
    }

    /// A register's number as it is encoded.
    fn number(&self, register: Register) -> u8 {
        assert!(register < self.isa.registers(), "{:?} has no register {register}", self.isa);
        register as u8
    }

    /// An offset as it is encoded.
    fn displacement(&self, base: Base, offset: i64) -> i32 {
        self.reach.check(base, offset);
        i32::try_from(offset).expect("a displacement has 32 bits")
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
                (MODE_DISPLACED, register_of(base), Some(self.displacement(base, offset)))
            }
        };
        let reg = self.number(reg);
        let vvvv = self.number(vvvv);
        // ModRM holds three bits of `reg` and of `rm`. The prefix holds their other bits and all of
        // `vvvv`, inverted.
        let not_bit = |number: u8, bit: u8| !number >> bit & 1;
        let first = not_bit(reg, 3) << 7 | not_bit(rm, 4) << 6 | not_bit(rm, 3) << 5 | opcode.map;
        let second = (!vvvv & 15) << 3 | VEX_L | opcode.prefix;
        if self.isa == Isa::Avx2 {
            self.code.extend([VEX, first, second]);
        } else {
            self.code.extend([
                EVEX,
                first | not_bit(reg, 4) << 4,
                second | EVEX_W,
                EVEX_512 | not_bit(vvvv, 4) << 3,
            ]);
        }
        let mod_rm = mode | (reg & 7) << 3 | rm & 7;
        self.code.extend([opcode.byte, mod_rm]);
        self.code.extend(displacement.into_iter().flat_map(i32::to_le_bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assembler(isa: Isa) -> X86Assembler {
        X86Assembler::new(isa, Reach { from: -256..=1 << 40, to: 0..=192 })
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
        assembler(Isa::Avx2).compute(Op::Ternary(0x96), 0, &[0, 1], Operand::Register(2));
    }
}
