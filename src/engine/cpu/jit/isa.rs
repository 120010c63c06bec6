//! The instruction sets that rules are compiled for, and what their assemblers have in common.

use std::ops::RangeInclusive;

use fearless_simd::Level;

/// An instruction set that rules can be compiled for. All its operations work on 64-bit lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// A build runs the sets of one architecture. Its tests assemble them all.
#[cfg_attr(not(test), allow(dead_code))]
pub enum Isa {
    Avx2,
    /// With VBMI2, which has the funnel shifts.
    Avx512,
    Neon,
    /// With the SHA-3 extension, which has two gates of three inputs. Every Apple chip in a Mac has it.
    NeonSha3,
}

impl Isa {
    /// The best one that this processor has at a level, if it has any.
    pub fn of(level: Level) -> Option<Self> {
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) if is_x86_feature_detected!("avx512vbmi2") => Some(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) | Level::Avx2(_) => Some(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) if std::arch::is_aarch64_feature_detected!("sha3") => {
                Some(Self::NeonSha3)
            }
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => Some(Self::Neon),
            _ => None,
        }
    }

    pub fn is_neon(self) -> bool {
        matches!(self, Self::Neon | Self::NeonSha3)
    }

    /// The number of vector registers.
    pub fn registers(self) -> usize {
        if self == Self::Avx2 { 16 } else { 32 }
    }

    pub fn vector_bytes(self) -> usize {
        match self {
            Self::Neon | Self::NeonSha3 => 16,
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
    /// All ones where the inputs are equal. AVX-512 lacks it.
    Equal,
    ShiftLeft(u8),
    ShiftRight(u8),
    /// `a << 1 | b >> 63`. It needs AVX-512.
    FunnelLeft,
    /// `a >> 1 | b << 63`. It needs AVX-512.
    FunnelRight,
    /// Bit `4a + 2b + c` of this truth table. The result replaces `a`. It needs AVX-512.
    Ternary(u8),
    /// `a + (b >> n)`. The result replaces `a`. It needs NEON.
    AddShiftedRight(u8),
    /// `b` where `a` is set, and `c` elsewhere. The result replaces any one of them. It needs NEON.
    Select,
    /// `a ^ b ^ c`. It needs SHA-3.
    XorOfThree,
    /// `a ^ (b & !c)`. It needs SHA-3.
    XorWithAndNot,
}

/// A vector register's number.
pub type Register = usize;

/// One of a function's [`Pointers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    From,
    To,
    Working,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// The vector at a byte offset from one of the function's pointers.
    Memory(Base, i64),
}

/// The byte offsets at which a function may load or store a vector. It may also use any offset from
/// [`Base::Working`] that is not negative.
pub struct Reach {
    /// From [`Base::From`].
    pub from: RangeInclusive<i64>,
    /// From [`Base::To`].
    pub to: RangeInclusive<i64>,
}

impl Reach {
    /// Panics if an offset is outside it. That is a bug in the compiler, which would otherwise corrupt
    /// memory.
    pub fn check(&self, base: Base, offset: i64) {
        let is_in_reach = match base {
            Base::From => self.from.contains(&offset),
            Base::To => self.to.contains(&offset),
            Base::Working => offset >= 0,
        };
        assert!(is_in_reach, "offset {offset} from {base:?} is outside the function's reach");
    }
}

/// Assembles one function. It panics on any operand that it cannot encode exactly, and on any offset
/// outside the function's [`Reach`].
pub trait Assembler {
    /// Copies a vector into a register, from memory or from another register.
    fn load(&mut self, to: Register, from: Operand);

    fn store(&mut self, base: Base, offset: i64, from: Register);

    /// An operation, given its last input and those before it. Only on x86 may the last be in memory,
    /// and only if it is not the first.
    fn compute(&mut self, op: Op, result: Register, before: &[Register], last: Operand);

    /// Ends the function, and returns its code.
    fn finish(self: Box<Self>) -> Vec<u8>;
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
