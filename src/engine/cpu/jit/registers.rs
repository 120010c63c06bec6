//! Gives each value of a graph a register. When none is free, the value whose next use is furthest
//! away is spilled: it is stored in the working rows, and loaded again when it is needed.

use std::collections::VecDeque;

use super::fusion::count_readers;
use super::graph::{Value, VectorStep};
use super::isa::{Assembler, Base, Isa, Op, Operand, Register};
use crate::rule::cover::reordered;

/// Assembles the instructions for those of a graph's steps that are needed. Returns the bytes of the
/// working rows that they use.
pub fn emit(steps: &[VectorStep], isa: Isa, code: &mut dyn Assembler) -> usize {
    let readers = count_readers(steps);
    let is_needed = |&(value, step): &(Value, &VectorStep)| {
        readers[value] > 0 || matches!(step, VectorStep::Store { .. })
    };
    let needed_steps = Vec::from_iter(steps.iter().enumerate().filter(is_needed));
    let mut uses = vec![VecDeque::new(); steps.len()];
    for &(time, step) in &needed_steps {
        step.inputs().iter().for_each(|&input| uses[input].push_back(time));
    }
    let mut allocator = RegisterAllocator {
        code,
        isa,
        register_values: vec![None; isa.registers()],
        memory_operands: vec![None; steps.len()],
        uses,
        spill_slots: Vec::new(),
    };
    for (index, step) in needed_steps {
        match *step {
            // No instruction is needed until the value is used.
            VectorStep::Load { offset } => {
                allocator.memory_operands[index] = Some(Operand::Memory(Base::From, offset));
            }
            VectorStep::Compute { op, ref inputs } => allocator.compute(index, op, inputs),
            VectorStep::Store { offset, value } => {
                let register = allocator.register_of(value, &[]);
                allocator.code.store(Base::To, offset, register);
                allocator.uses[value].pop_front();
            }
        }
    }
    allocator.spill_slots.len() * isa.vector_bytes()
}

/// Every value that is still to be read is in a register, or in memory, or in both.
struct RegisterAllocator<'a> {
    code: &'a mut dyn Assembler,
    isa: Isa,
    /// The value in each register.
    register_values: Vec<Option<Value>>,
    /// Where each value is in memory, if it is.
    memory_operands: Vec<Option<Operand>>,
    /// For each value, the steps that have yet to read it, in order.
    uses: Vec<VecDeque<usize>>,
    /// The value that was last spilled to each vector of the working rows.
    spill_slots: Vec<Value>,
}

impl RegisterAllocator<'_> {
    /// Assembles the operation that makes `value`.
    fn compute(&mut self, value: Value, mut op: Op, inputs: &[Value]) {
        let mut inputs = inputs.to_vec();
        for &input in &inputs {
            self.uses[input].pop_front();
        }
        if let Op::Ternary(table) = op {
            // The first input is overwritten, so prefer one that is spent and already in a
            // register.
            let mut order = [0, 1, 2];
            order.sort_by_key(|&i| (!self.is_spent(inputs[i]), self.find(inputs[i]).is_none()));
            op = Op::Ternary(reordered(table, order));
            inputs = order.map(|i| inputs[i]).into();
        }
        let (&last, others) = inputs.split_last().expect("every operation has an input");
        let mut registers: Vec<_> =
            others.iter().map(|&input| self.register_of(input, &inputs)).collect();
        // On x86, the last of several inputs can be read straight from memory. That is done if nothing
        // will need it in a register later.
        let stays_in_memory = !self.isa.is_neon()
            && !others.is_empty()
            && self.find(last).is_none()
            && self.is_spent(last);
        let last = match self.memory_operands[last] {
            Some(operand) if stays_in_memory => operand,
            _ => Operand::Register(self.register_of(last, &inputs)),
        };
        // The result takes the register of an input that is spent, of those that it may replace.
        let replaceable = match op {
            Op::Ternary(_) | Op::AddShiftedRight(_) => &inputs[..1],
            _ => &inputs[..],
        };
        let mut spent = replaceable.iter().filter(|&&input| self.is_spent(input));
        let result = spent.find_map(|&input| self.find(input)).unwrap_or_else(|| {
            let free = self.free_register(&inputs);
            let must_replace_an_input =
                matches!(op, Op::Ternary(_) | Op::AddShiftedRight(_) | Op::Select);
            if must_replace_an_input {
                self.code.load(free, Operand::Register(registers[0]));
                registers[0] = free;
            }
            free
        });
        self.code.compute(op, result, &registers, last);
        self.register_values[result] = Some(value);
    }

    /// Whether no later step reads a value.
    fn is_spent(&self, value: Value) -> bool {
        self.uses[value].is_empty()
    }

    /// The register that holds a value, if one does.
    fn find(&self, value: Value) -> Option<Register> {
        self.register_values.iter().position(|&held| held == Some(value))
    }

    /// The register of a value, which is loaded if need be. The values to `keep` stay in theirs.
    fn register_of(&mut self, value: Value, keep: &[Value]) -> Register {
        if let Some(register) = self.find(value) {
            return register;
        }
        let register = self.free_register(keep);
        let in_memory = self.memory_operands[value].expect("a value in no register is in memory");
        self.code.load(register, in_memory);
        self.register_values[register] = Some(value);
        register
    }

    /// Empties the register whose value is needed latest, of those that hold no value to `keep`.
    fn free_register(&mut self, keep: &[Value]) -> Register {
        const NOW: usize = 0;
        const NEVER: usize = usize::MAX;
        let next_use = |held: Option<Value>| match held {
            Some(value) if keep.contains(&value) => NOW,
            Some(value) => self.uses[value].front().copied().unwrap_or(NEVER),
            None => NEVER,
        };
        let register = (0..self.register_values.len())
            .max_by_key(|&register| next_use(self.register_values[register]))
            .expect("there are registers");
        if let Some(value) = self.register_values[register].take() {
            let would_be_lost = !self.is_spent(value) && self.memory_operands[value].is_none();
            if would_be_lost {
                self.spill(value, register, keep);
            }
        }
        register
    }

    /// Stores a register's value in the working rows, in place of a spent value if there is one.
    fn spill(&mut self, value: Value, register: Register, keep: &[Value]) {
        let is_free = |held: &Value| self.is_spent(*held) && !keep.contains(held);
        let slot = match self.spill_slots.iter().position(is_free) {
            Some(slot) => {
                self.spill_slots[slot] = value;
                slot
            }
            None => {
                self.spill_slots.push(value);
                self.spill_slots.len() - 1
            }
        };
        let offset = (slot * self.isa.vector_bytes()) as i64;
        self.code.store(Base::Working, offset, register);
        self.memory_operands[value] = Some(Operand::Memory(Base::Working, offset));
    }
}
