//! Gives each value of a graph a register. When none is free, the value whose next use is furthest
//! away is spilled.

use std::collections::VecDeque;

use super::graph::{Graph, Step, Value};
use super::x86::{Assembler, Base, Isa, Op, Operand, Register};
use crate::rule::cover::reordered;

/// A graph's code, and the bytes that it needs for spilled values.
pub fn allocate(graph: &Graph<'_>, isa: Isa) -> (Vec<u8>, usize) {
    let mut uses = vec![VecDeque::new(); graph.steps.len()];
    for (time, step) in graph.steps.iter().enumerate() {
        step.inputs().iter().for_each(|&input| uses[input].push_back(time));
    }
    let mut allocator = Allocator {
        code: Assembler::new(isa),
        vector_bytes: isa.vector_bytes(),
        register_values: vec![None; isa.registers()],
        memory_operands: vec![None; graph.steps.len()],
        uses,
        slots: Vec::new(),
    };
    for (value, step) in graph.steps.iter().enumerate() {
        match step {
            &Step::Load(place) => {
                allocator.memory_operands[value] = Some(Operand::Memory(Base::From, place))
            }
            Step::Compute(op, inputs) => allocator.compute(value, *op, inputs),
            &Step::Store(place, stored) => {
                let register = allocator.register_of(stored, &[]);
                allocator.code.store(Base::To, place, register);
                allocator.uses[stored].pop_front();
            }
        }
    }
    (allocator.code.finish(), allocator.slots.len() * isa.vector_bytes())
}

struct Allocator {
    code: Assembler,
    vector_bytes: usize,
    /// The value in each register.
    register_values: Vec<Option<Value>>,
    /// Where each value is in memory, if it is.
    memory_operands: Vec<Option<Operand>>,
    /// The steps that have yet to read each value.
    uses: Vec<VecDeque<usize>>,
    /// The value in each vector of the working rows.
    slots: Vec<Value>,
}

impl Allocator {
    fn compute(&mut self, value: Value, mut op: Op, inputs: &[Value]) {
        let mut inputs = inputs.to_vec();
        inputs.iter().for_each(|&input| _ = self.uses[input].pop_front());
        if let Op::Ternary(table) = op {
            // The first input is overwritten, so prefer one that is not needed again.
            let mut order = [0, 1, 2];
            order.sort_by_key(|&i| {
                (!self.uses[inputs[i]].is_empty(), self.find(inputs[i]).is_none())
            });
            op = Op::Ternary(reordered(table, order));
            inputs = order.map(|i| inputs[i]).into();
        }
        let (&last, others) = inputs.split_last().expect("every operation has an input");
        let registers: Vec<_> =
            others.iter().map(|&input| self.register_of(input, &inputs)).collect();
        // A value that is read for the last time can be a memory operand.
        let last = match self.memory_operands[last] {
            Some(operand)
                if self.find(last).is_none()
                    && self.uses[last].is_empty()
                    && !others.is_empty() =>
            {
                operand
            }
            _ => Operand::Register(self.register_of(last, &inputs)),
        };
        let result = match op {
            Op::Ternary(_) if self.uses[inputs[0]].is_empty() => registers[0],
            Op::Ternary(_) => {
                let copy = self.free_register(&inputs);
                self.code.load(copy, Operand::Register(registers[0]));
                copy
            }
            _ => {
                let mut spent = inputs.iter().filter(|&&input| self.uses[input].is_empty());
                spent
                    .find_map(|&input| self.find(input))
                    .unwrap_or_else(|| self.free_register(&inputs))
            }
        };
        self.code.compute(op, result, registers.last().copied(), last);
        self.register_values[result] = Some(value);
    }

    fn find(&self, value: Value) -> Option<Register> {
        self.register_values.iter().position(|&held| held == Some(value))
    }

    /// The register of a value, which is loaded if need be. The values to `keep` stay in theirs.
    fn register_of(&mut self, value: Value, keep: &[Value]) -> Register {
        self.find(value).unwrap_or_else(|| {
            let register = self.free_register(keep);
            self.code.load(
                register,
                self.memory_operands[value].expect("a value in no register is in memory"),
            );
            self.register_values[register] = Some(value);
            register
        })
    }

    fn free_register(&mut self, keep: &[Value]) -> Register {
        let next_use = |held: Option<Value>| match held {
            Some(value) if keep.contains(&value) => 0,
            held => held.and_then(|value| self.uses[value].front().copied()).unwrap_or(usize::MAX),
        };
        let register = (0..self.register_values.len())
            .max_by_key(|&register| next_use(self.register_values[register]))
            .expect("there are registers");
        if let Some(value) = self.register_values[register].take()
            && !self.uses[value].is_empty()
            && self.memory_operands[value].is_none()
        {
            let is_free = |held: &Value| self.uses[*held].is_empty() && !keep.contains(held);
            let slot = self.slots.iter().position(is_free).unwrap_or(self.slots.len());
            self.slots.resize(self.slots.len().max(slot + 1), value);
            self.slots[slot] = value;
            let place = (slot * self.vector_bytes) as i32;
            self.code.store(Base::Working, place, register);
            self.memory_operands[value] = Some(Operand::Memory(Base::Working, place));
        }
        register
    }
}
