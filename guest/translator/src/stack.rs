//! Writes instructions, and keeps track of which slots of the stack are loans.
//!
//! A loan is sound while the value cannot be freed or its variable changed. So every instruction
//! that stores or may run script code first settles all loans, by giving each slot its reference.

use std::ptr::without_provenance;

use crate::code::{
    CONSTANT, Instruction, KEEPS, Loan, OWNS_LEFT, OWNS_RIGHT, REPLACES, Register, SLOT,
};
use crate::{Value, op};

/// Each instruction lists its loans, so this keeps the code's size linear.
const MAX_LOANS: usize = 8;

#[derive(Default)]
pub struct Stack {
    pub instructions: Vec<Instruction>,
    /// The loans of all instructions.
    pub listed: Vec<Loan>,
    pub bottom: Register,
    pub top: Register,
    /// The present loans, from the bottom up.
    pub loans: Vec<Loan>,
    /// The slot that the last instruction wrote, while that can still be changed.
    pub last_result: Option<Register>,
}

pub enum Result {
    Owned,
    /// A value that something else holds, such as a property.
    Read,
}

impl Stack {
    /// Starts an instruction on the stack as it is now.
    pub fn begin(&mut self, op: u8, pc: *const u8) -> Instruction {
        let loans = without_provenance(size_of_val(&self.listed[..]));
        self.listed.extend_from_slice(&self.loans);
        let (top, loan_count) = (self.top, self.loans.len() as u16);
        Instruction { op, pc, top, loans, loan_count, ..Instruction::BLANK }
    }

    /// Starts a call, which settles every loan itself.
    pub fn begin_call(&mut self, op: u8, pc: *const u8) -> Instruction {
        self.keep_last_result(self.top);
        let instruction = self.begin(op, pc);
        self.loans.clear();
        instruction
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
        self.last_result = None;
    }

    /// Emits an instruction whose result goes on the stack.
    pub fn emit_result(&mut self, mut instruction: Instruction, result: Result) {
        let slot = self.top;
        match result {
            // What was read from an operand may not outlive it.
            Result::Read if instruction.flags & OWNS_LEFT != 0 => instruction.flags |= KEEPS,
            Result::Read => self.loans.push(Loan { slot, from: slot, constant: 0 }),
            Result::Owned => {}
        }
        self.emit(Instruction { to: slot, ..instruction });
        self.top += SLOT;
        self.last_result = Some(slot);
    }

    pub fn push(&mut self, from: Register, constant: Value) {
        self.loans.push(Loan { slot: self.top, from, constant });
        self.top += SLOT;
    }

    /// Pushes the value that lies `depth` slots down, where the top one is 1.
    pub fn push_copy(&mut self, depth: i32) {
        let Loan { from, constant, .. } = self.peek(depth);
        self.push(from, constant);
    }

    /// Where the value `depth` slots down is.
    pub fn peek(&self, depth: i32) -> Loan {
        let slot = self.top - depth * SLOT;
        let loan = self.loans.iter().rfind(|loan| loan.slot == slot);
        loan.copied().unwrap_or(Loan { slot, from: slot, constant: 0 })
    }

    /// Gives where the top value was, and whether the slot had a reference to it.
    pub fn pop(&mut self) -> (Loan, bool) {
        let place = self.peek(1);
        self.top -= SLOT;
        (place, self.loans.pop_if(|loan| loan.slot == place.slot).is_none())
    }

    pub fn pop_left(&mut self, instruction: &mut Instruction) {
        let (place, is_owned) = self.pop();
        instruction.left = place.from;
        instruction.flags |= if is_owned { OWNS_LEFT } else { 0 };
    }

    pub fn pop_right(&mut self, instruction: &mut Instruction) {
        let (place, is_owned) = self.pop();
        (instruction.right, instruction.constant) = (place.from, place.constant);
        instruction.flags |= if is_owned { OWNS_RIGHT } else { 0 };
    }

    /// Only an instruction's right operand can be a constant, so this makes the left one a register.
    pub fn load_left(&mut self, depth: i32) {
        if self.peek(depth).from == CONSTANT {
            self.settle_all_but(depth - 1);
        }
    }

    pub fn limit_loans(&mut self) {
        if self.loans.len() >= MAX_LOANS {
            self.settle_all_but(0);
        }
    }

    /// Settles every loan below the top `spared` slots.
    pub fn settle_all_but(&mut self, spared: i32) {
        let end = self.top - spared * SLOT;
        self.keep_last_result(end);
        let count = self.loans.partition_point(|loan| loan.slot < end);
        for Loan { slot, from, constant } in self.loans.drain(..count) {
            let copy =
                Instruction { op: op::DUP, to: slot, right: from, constant, ..Instruction::BLANK };
            self.instructions.push(copy);
            self.last_result = None;
        }
    }

    /// The cheapest way to settle the last result, if it lies below `end`, is in its instruction.
    fn keep_last_result(&mut self, end: Register) {
        let Some(slot) = self.last_result.filter(|&slot| slot < end) else { return };
        if let Some(index) =
            self.loans.iter().position(|loan| (loan.slot, loan.from) == (slot, slot))
            && let Some(last) = self.instructions.last_mut()
        {
            last.flags |= KEEPS;
            self.loans.remove(index);
        }
    }

    /// Settles the loans below the top `spared` slots, if a store to `variable` could end one.
    pub fn prepare_store(&mut self, variable: Register, spared: i32) {
        let end = self.top - spared * SLOT;
        let is_safe = |from| from == CONSTANT || (from < self.bottom && from != variable);
        if !self.loans.iter().all(|loan| loan.slot >= end || is_safe(loan.from)) {
            self.settle_all_but(spared);
        }
    }

    /// Pops into a variable, if it can by having the last instruction write there.
    pub fn store(&mut self, variable: Register) {
        let Loan { slot, from, .. } = self.peek(1);
        self.prepare_store(variable, 1);
        if self.last_result == Some(slot) && from == slot {
            self.keep_last_result(self.top);
            self.pop();
            let last = self.instructions.pop().expect("it has a result");
            return self.emit(Instruction { to: variable, flags: last.flags | REPLACES, ..last });
        }
        let mut store = Instruction { op: op::PUT_LOC, to: variable, ..Instruction::BLANK };
        self.pop_right(&mut store);
        self.emit(store);
    }
}
