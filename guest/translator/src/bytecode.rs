//! Reads bytecode into a list of steps, with one opcode for each family of short forms.

use crate::code::SLOT;
use crate::{Function, op};

#[derive(Clone, Copy)]
pub struct Step {
    pub op: u8,
    pub pushes: u8,
    pub is_target: bool,
    pub pops: i32,
    /// A variable's register, a jump's step, or the number that follows any other opcode.
    pub operand: i32,
    pub offset: usize,
}

impl Step {
    pub fn target(&self) -> Option<usize> {
        matches!(self.op, op::IF_FALSE..=op::GOSUB).then_some(self.operand as usize)
    }

    pub fn is_branch(&self) -> bool {
        matches!(self.op, op::IF_FALSE | op::IF_TRUE)
    }

    /// What follows `nip_catch` only returns, and is left to the engine, which knows its depth.
    pub fn falls_through(&self) -> bool {
        use op::*;
        let returns = matches!(self.op, RETURN | RETURN_UNDEF | RETURN_ASYNC | RET | NIP_CATCH);
        !returns && !matches!(self.op, GOTO | THROW | THROW_ERROR | TAIL_CALL | TAIL_CALL_METHOD)
    }
}

/// Gives none for a function with a `with` statement, whose opcodes jump in ways of their own.
pub fn read(function: &Function) -> Option<Vec<Step>> {
    let mut steps = Vec::with_capacity(function.bytecode.len() / 2 + 1);
    let mut offset = 0;
    while let Some(&code) = function.bytecode.get(offset) {
        let size = usize::from(op::TABLE[usize::from(code)].0);
        let number = match function.bytecode[offset + 1..offset + size] {
            [] => 0,
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d, ..] => i32::from_le_bytes([a, b, c, d]),
            _ => unreachable!("no opcode takes four bytes"),
        };
        match code {
            op::WITH_GET_VAR..=op::WITH_GET_REF_UNDEF => return None,
            op::GET_LOC0_LOC1 => {
                steps.extend([0, 1].map(|n| step(function, op::GET_LOC, n, offset)))
            }
            _ => {
                let (code, number) = long_form(code, number);
                steps.push(step(function, code, number, offset));
            }
        }
        offset += size;
    }
    for index in 0..steps.len() {
        if let Some(offset) = steps[index].target() {
            let target = steps.partition_point(|step| step.offset < offset);
            steps[index].operand = target as i32;
            steps[target].is_target = true;
        }
    }
    shorten_conditions(&mut steps);
    Some(steps)
}

fn long_form(code: u8, number: i32) -> (u8, i32) {
    use op::*;
    match code {
        GET_LOC8..=SET_LOC8 => (GET_LOC + (code - GET_LOC8), number),
        GET_LOC0..=SET_VAR_REF3 => {
            (GET_LOC + (code - GET_LOC0) / 4, i32::from(code - GET_LOC0) % 4)
        }
        IF_FALSE8..=GOTO8 => (IF_FALSE + (code - IF_FALSE8), (number as i8).into()),
        GOTO16 => (GOTO, (number as i16).into()),
        CALL0..=CALL3 => (CALL, (code - CALL0).into()),
        FCLOSURE8 => (FCLOSURE, number),
        _ => (code, number),
    }
}

fn step(function: &Function, code: u8, number: i32, offset: usize) -> Step {
    use op::*;
    let (op, operand) = match (code, function.arguments) {
        (GET_ARG..=SET_ARG, Some(count)) => (GET_LOC + (code - GET_ARG), (number - count) * SLOT),
        (GET_LOC..=SET_LOC | SET_LOC_UNINITIALIZED..=PUT_LOC_CHECK | DEC_LOC..=ADD_LOC, _) => {
            (code, number * SLOT)
        }
        (IF_FALSE..=GOSUB, _) => (code, offset as i32 + 1 + number),
        _ => (code, number),
    };
    let (_, pops, pushes, pops_operand) = TABLE[usize::from(op)];
    // `eval` has a second operand in the upper half.
    let pops = i32::from(pops) + if pops_operand { number & 0xffff } else { 0 };
    Step { op, pushes, is_target: false, pops, operand, offset }
}

/// `a && b` keeps `a` for a jump that, in a condition, leads only to another test of it. Such a
/// jump can go where that test would, and keep nothing.
fn shorten_conditions(steps: &mut [Step]) {
    let keeping_branch = |steps: &[Step]| match *steps {
        [dup, branch, drop, ..]
            if dup.op == op::DUP && branch.is_branch() && drop.op == op::DROP =>
        {
            (!branch.is_target && !drop.is_target).then_some(branch)
        }
        _ => None,
    };
    for index in (0..steps.len()).rev() {
        let Some(branch) = keeping_branch(&steps[index..]) else { continue };
        let at = branch.operand as usize;
        let target = match (steps[at], keeping_branch(&steps[at..])) {
            (next, _) if next.op == branch.op => next.operand as usize,
            (next, _) if next.is_branch() => at + 1,
            (_, Some(next)) if next.op != branch.op => at + 3,
            _ => continue,
        };
        steps[target].is_target = true;
        let Step { offset, is_target, .. } = steps[index];
        steps[index] = Step { operand: target as i32, offset, is_target, ..branch };
        for step in &mut steps[index + 1..index + 3] {
            *step = Step { op: op::NOP, pops: 0, pushes: 0, ..*step };
        }
    }
}
