//! Encodes the few AVX2 and AVX-512 instructions that a rule needs. All work on 64-bit lanes.

use fearless_simd::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub enum Isa {
    Avx2,
    /// With VBMI2, which has the funnel shifts.
    Avx512,
}

impl Isa {
    pub fn of(level: Level) -> Option<Self> {
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) if is_x86_feature_detected!("avx512vbmi2") => Some(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) | Level::Avx2(_) => Some(Self::Avx2),
            _ => None,
        }
    }

    pub fn registers(self) -> usize {
        if self == Self::Avx512 { 32 } else { 16 }
    }

    pub fn vector_bytes(self) -> usize {
        if self == Self::Avx512 { 64 } else { 32 }
    }
}

/// An operation on inputs a, b and c, as many as it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    And,
    /// `!a & b`.
    AndNot,
    Or,
    Xor,
    /// All ones where the inputs are equal.
    Equal,
    ShiftLeft(u8),
    ShiftRight(u8),
    /// `a << 1 | b >> 63`. This and the rest need AVX-512.
    FunnelLeft,
    /// `a >> 1 | b << 63`.
    FunnelRight,
    /// Bit `4a + 2b + c` of this table. The result replaces a.
    Ternary(u8),
}

/// A vector register's number.
pub type Register = usize;

/// A function's arguments, by the numbers of the registers that they come in: rdi, rsi and rdx.
#[derive(Clone, Copy, Debug)]
pub enum Base {
    From = 7,
    To = 6,
    Working = 2,
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Register(Register),
    /// A byte offset from an argument.
    Memory(Base, i32),
}

/// Calls an [`Assembler`]'s code.
///
/// # Safety
///
/// The code is executable, this processor has its instructions, and the caller owns all the memory
/// that it loads and stores relative to these addresses.
#[allow(unsafe_code)]
pub unsafe fn call(code: *const u8, from: *mut u64, to: *mut u64, working: *mut u64) {
    // Under this convention no vector register is callee-saved, and Rust supports it on Windows
    // too.
    #[cfg(target_arch = "x86_64")]
    type Function = unsafe extern "sysv64" fn(*mut u64, *mut u64, *mut u64);
    #[cfg(not(target_arch = "x86_64"))]
    type Function = unsafe extern "C" fn(*mut u64, *mut u64, *mut u64);
    // SAFETY: the code is a function of this type, and the caller guarantees the rest.
    unsafe { std::mem::transmute::<*const u8, Function>(code)(from, to, working) }
}

/// The fields that name an instruction, in Intel's terms.
struct Opcode {
    /// 1 for 66, and 2 for F3.
    prefix: u8,
    /// 1 for 0F, and 3 for 0F 3A.
    map: u8,
    byte: u8,
}

pub struct Assembler {
    isa: Isa,
    code: Vec<u8>,
}

impl Assembler {
    pub fn new(isa: Isa) -> Self {
        Self { isa, code: Vec::new() }
    }

    /// `vmovdqu`.
    pub fn load(&mut self, to: Register, from: Operand) {
        self.encode(Opcode { prefix: 2, map: 1, byte: 0x6f }, to, 0, from);
    }

    pub fn store(&mut self, base: Base, place: i32, from: Register) {
        self.encode(
            Opcode { prefix: 2, map: 1, byte: 0x7f },
            from,
            0,
            Operand::Memory(base, place),
        );
    }

    /// An operation, given its last input and the one before, if any. A shift's input must be a
    /// register.
    pub fn compute(&mut self, op: Op, result: Register, before: Option<Register>, last: Operand) {
        let (map, byte, immediate) = match op {
            Op::And => (1, 0xdb, None),
            Op::AndNot => (1, 0xdf, None),
            Op::Or => (1, 0xeb, None),
            Op::Xor => (1, 0xef, None),
            Op::Equal => (1, 0x76, None),
            Op::ShiftLeft(bits) | Op::ShiftRight(bits) => (1, 0x73, Some(bits)),
            Op::FunnelLeft => (3, 0x71, Some(1)),
            Op::FunnelRight => (3, 0x73, Some(1)),
            Op::Ternary(table) => (3, 0x25, Some(table)),
        };
        // A shift encodes its direction in `reg`, where other operations have their result.
        let (reg, vvvv) = match op {
            Op::ShiftLeft(_) => (6, result),
            Op::ShiftRight(_) => (2, result),
            _ => (result, before.expect("the operation has several inputs")),
        };
        self.encode(Opcode { prefix: 1, map, byte }, reg, vvvv, last);
        self.code.extend(immediate);
    }

    /// The code, ending in `vzeroupper` and `ret`.
    pub fn finish(mut self) -> Vec<u8> {
        self.code.extend([0xc5, 0xf8, 0x77, 0xc3]);
        self.code
    }

    /// A VEX or EVEX prefix, the opcode, ModRM and any displacement.
    fn encode(
        &mut self,
        Opcode { prefix, map, byte }: Opcode,
        reg: Register,
        vvvv: Register,
        rm: Operand,
    ) {
        let (mode, rm, displacement) = match rm {
            Operand::Register(register) => (0xc0, register as u8, None),
            Operand::Memory(base, place) => (0x80, base as u8, Some(place.to_le_bytes())),
        };
        let (reg, vvvv) = (reg as u8, vvvv as u8);
        // The prefixes hold the high bits of register numbers, inverted.
        let not_bit = |number: u8, bit: u8| !number >> bit & 1;
        let high_bits = not_bit(reg, 3) << 7 | not_bit(rm, 4) << 6 | not_bit(rm, 3) << 5;
        let source = (!vvvv & 15) << 3 | 4 | prefix;
        match self.isa {
            Isa::Avx2 => self.code.extend([0xc4, high_bits | map, source]),
            Isa::Avx512 => self.code.extend([
                0x62,
                high_bits | not_bit(reg, 4) << 4 | map,
                0x80 | source,
                0x40 | not_bit(vvvv, 4) << 3,
            ]),
        }
        self.code.extend([byte, mode | (reg & 7) << 3 | rm & 7]);
        self.code.extend(displacement.into_iter().flatten());
    }
}
