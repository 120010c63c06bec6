//! Encodes the few AArch64 instructions that a rule needs. Each is one word, whose fields have Arm's
//! names: `d` is the result's register, and `n`, `m` and `a` are the inputs'.
//!
//! A load or a store reaches only 64 KiB from its address register, and a rule's layers are further
//! apart than that. So the spare general registers are *anchors*, which each point somewhere near
//! recent accesses.

use super::isa::{Assembler, Base, Isa, Op, Operand, Reach, Register};

/// The first of the general registers x3 to x17, which a function may change. Below them are the
/// pointers, in the order of [`Base`]. Apple and Windows reserve x18.
const FIRST_ANCHOR: usize = 3;
const ANCHORS: usize = 15;
/// An anchor is set to a whole number of these from its pointer, plus any part of a vector.
const ANCHOR_UNIT: i64 = 1 << 12;
/// An anchor is set at least this far before the access that needs it, since earlier rows may follow.
const ANCHOR_LEAD: i64 = 8 << 10;

const VECTOR_BYTES: i64 = 16;
/// The highest value of an instruction's field of 12 bits.
const MAX_IMMEDIATE: i64 = 0xfff;

/// `ldr` and `str` of a vector, at a number of vectors from an address.
const LOAD: u32 = 0x3dc0_0000;
const STORE: u32 = 0x3d80_0000;
/// `add` and `sub` of an immediate, and the bit that multiplies it by [`ANCHOR_UNIT`].
const ADD: u32 = 0x9100_0000;
const SUBTRACT: u32 = 0xd100_0000;
const IN_UNITS: u32 = 1 << 22;

const AND: u32 = 0x4e20_1c00;
/// `n & !m`.
const BIC: u32 = 0x4e60_1c00;
const ORR: u32 = 0x4ea0_1c00;
const EOR: u32 = 0x6e20_1c00;
const CMEQ: u32 = 0x6ee0_8c00;
/// `n` where `d` is set, and `m` elsewhere.
const BSL: u32 = 0x6e60_1c00;
/// `n` where `m` is set, and `d` elsewhere.
const BIT: u32 = 0x6ea0_1c00;
/// `d` where `m` is set, and `n` elsewhere.
const BIF: u32 = 0x6ee0_1c00;
const EOR3: u32 = 0xce00_0000;
/// `n ^ (m & !a)`.
const BCAX: u32 = 0xce20_0000;
/// A shift of 64-bit lanes has a field of 7 bits: 64 plus a distance to the left, or 128 less a
/// distance to the right.
const SHL: u32 = 0x4f00_5400;
const USRA: u32 = 0x6f00_1400;

/// A function must keep the low halves of v8 to v15. These put them on the stack, two at a time:
/// `stp d8, d9, [sp, #-64]!`, `stp d10, d11, [sp, #16]` and so on.
const PROLOGUE: [u32; 4] = [0x6dbc_27e8, 0x6d01_2fea, 0x6d02_37ec, 0x6d03_3fee];
/// These take them off again, and return.
const EPILOGUE: [u32; 5] = [0x6d43_3fee, 0x6d42_37ec, 0x6d41_2fea, 0x6cc4_27e8, 0xd65f_03c0];

/// A general register that holds one of the function's pointers, plus an offset.
#[derive(Clone, Copy)]
struct Anchor {
    register: usize,
    base: Base,
    offset: i64,
}

impl Anchor {
    /// The number of vectors from it to a place, if a load or a store can go that far.
    fn vectors_to(self, base: Base, offset: i64) -> Option<u32> {
        let bytes = offset - self.offset;
        let vectors = bytes / VECTOR_BYTES;
        let is_in_range = bytes % VECTOR_BYTES == 0 && (0..=MAX_IMMEDIATE).contains(&vectors);
        (base == self.base && is_in_range).then_some(vectors as u32)
    }
}

pub struct Aarch64Assembler {
    isa: Isa,
    reach: Reach,
    /// The anchors that have been set. The one that was used last is last.
    anchors: Vec<Anchor>,
    code: Vec<u32>,
}

impl Assembler for Aarch64Assembler {
    fn load(&mut self, to: Register, from: Operand) {
        match from {
            Operand::Register(from) => self.encode(ORR, to, from, from),
            Operand::Memory(base, offset) => self.access(LOAD, to, base, offset),
        }
    }

    fn store(&mut self, base: Base, offset: i64, from: Register) {
        self.access(STORE, from, base, offset);
    }

    fn compute(&mut self, op: Op, result: Register, before: &[Register], last: Operand) {
        let Operand::Register(last) = last else { panic!("an operation's inputs are registers") };
        let has_sha3 = self.isa == Isa::NeonSha3;
        match (op, before) {
            (Op::And, &[a]) => self.encode(AND, result, a, last),
            (Op::AndNot, &[a]) => self.encode(BIC, result, last, a),
            (Op::Or, &[a]) => self.encode(ORR, result, a, last),
            (Op::Xor, &[a]) => self.encode(EOR, result, a, last),
            (Op::Equal, &[a]) => self.encode(CMEQ, result, a, last),
            (Op::ShiftLeft(bits @ ..64), []) => {
                self.encode(SHL | (64 + u32::from(bits)) << 16, result, last, 0)
            }
            (Op::AddShiftedRight(bits @ 1..64), &[a]) if a == result => {
                self.encode(USRA | (128 - u32::from(bits)) << 16, result, last, 0)
            }
            (Op::Select, &[a, b]) if a == result => self.encode(BSL, result, b, last),
            (Op::Select, &[a, b]) if b == result => self.encode(BIF, result, last, a),
            (Op::Select, &[a, b]) if last == result => self.encode(BIT, result, b, a),
            (Op::XorOfThree, &[a, b]) if has_sha3 => {
                self.encode(EOR3 | number(last) << 10, result, a, b)
            }
            (Op::XorWithAndNot, &[a, b]) if has_sha3 => {
                self.encode(BCAX | number(last) << 10, result, a, b)
            }
            _ => panic!("{:?} has no {op:?} of {before:?} and {last} into {result}", self.isa),
        }
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        self.code.into_iter().chain(EPILOGUE).flat_map(u32::to_le_bytes).collect()
    }
}

/// A register's number as it is encoded.
fn number(register: usize) -> u32 {
    assert!(register < 32, "AArch64 has no register {register}");
    register as u32
}

impl Aarch64Assembler {
    pub fn new(isa: Isa, reach: Reach) -> Self {
        Self { isa, reach, anchors: Vec::new(), code: PROLOGUE.into() }
    }

    fn encode(&mut self, instruction: u32, d: usize, n: usize, m: usize) {
        self.code.push(instruction | number(m) << 16 | number(n) << 5 | number(d));
    }

    /// A load or a store.
    fn access(&mut self, instruction: u32, vector: Register, base: Base, offset: i64) {
        self.reach.check(base, offset);
        let pointer = Anchor { register: base as usize, base, offset: 0 };
        let anchor = if pointer.vectors_to(base, offset).is_some() {
            pointer
        } else {
            self.anchor_for(base, offset)
        };
        let vectors = anchor.vectors_to(base, offset).expect("the anchor is in range");
        self.encode(instruction | vectors << 10, vector, anchor.register, 0);
    }

    /// An anchor that is in range of a place. If none is, the one that has waited longest is moved.
    fn anchor_for(&mut self, base: Base, offset: i64) -> Anchor {
        let in_range =
            self.anchors.iter().position(|anchor| anchor.vectors_to(base, offset).is_some());
        let anchor = match in_range {
            Some(index) => self.anchors.remove(index),
            None if self.anchors.len() < ANCHORS => {
                self.set_anchor(FIRST_ANCHOR + self.anchors.len(), base, offset)
            }
            None => {
                let oldest = self.anchors.remove(0);
                self.set_anchor(oldest.register, base, offset)
            }
        };
        self.anchors.push(anchor);
        anchor
    }

    fn set_anchor(&mut self, register: usize, base: Base, wanted: i64) -> Anchor {
        let units = (wanted - ANCHOR_LEAD).div_euclid(ANCHOR_UNIT);
        assert!(units.abs() <= MAX_IMMEDIATE, "an offset has 24 bits");
        let instruction = if units < 0 { SUBTRACT } else { ADD };
        self.encode(
            instruction | IN_UNITS | (units.unsigned_abs() as u32) << 10,
            register,
            base as usize,
            0,
        );
        let part_of_a_vector = wanted.rem_euclid(VECTOR_BYTES);
        if part_of_a_vector != 0 {
            self.encode(ADD | (part_of_a_vector as u32) << 10, register, register, 0);
        }
        Anchor { register, base, offset: units * ANCHOR_UNIT + part_of_a_vector }
    }
}
