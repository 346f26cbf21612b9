//! Finds what holds at each step, whichever way it is reached.

use crate::bytecode::Step;
use crate::code::{Register, SLOT};
use crate::op;

#[derive(Clone, Copy, PartialEq)]
struct State {
    top: Register,
    /// A bit for each of the first variables that surely has a value.
    initialised: [u64; 2],
}

impl State {
    fn bit(&mut self, variable: Register) -> Option<(&mut u64, u64)> {
        let index = usize::try_from(variable / SLOT).ok()?;
        Some((self.initialised.get_mut(index / 64)?, 1 << (index % 64)))
    }

    fn after(mut self, step: &Step) -> Self {
        self.top += (i32::from(step.pushes) - step.pops) * SLOT;
        match (step.op, self.bit(step.operand)) {
            (op::SET_LOC_UNINITIALIZED, Some((word, bit))) => *word &= !bit,
            (op::PUT_LOC | op::SET_LOC | op::GET_LOC_CHECK, Some((word, bit))) => *word |= bit,
            _ => {}
        }
        self
    }
}

/// Gives the top of the stack before each step that can be reached, and takes the check off each
/// use of a variable that surely has a value.
pub fn analyse(steps: &mut [Step], bottom: Register) -> Vec<Option<Register>> {
    let mut states: Vec<Option<State>> = vec![None; steps.len()];
    let mut pending = vec![(0, State { top: bottom, initialised: [0; 2] })];
    while let Some((mut index, mut state)) = pending.pop() {
        loop {
            if let Some(known) = states[index] {
                state.initialised = [0, 1].map(|i| state.initialised[i] & known.initialised[i]);
                if state == known {
                    break;
                }
            }
            states[index] = Some(state);
            let step = &steps[index];
            state = state.after(step);
            if let Some(target) = step.target() {
                let return_address = if step.op == op::GOSUB { SLOT } else { 0 };
                pending.push((target, State { top: state.top + return_address, ..state }));
            }
            if !step.falls_through() {
                break;
            }
            index += 1;
        }
    }
    for (step, state) in steps.iter_mut().zip(&mut states) {
        let unchecked = match step.op {
            op::GET_LOC_CHECK => op::GET_LOC,
            op::PUT_LOC_CHECK => op::PUT_LOC,
            _ => continue,
        };
        let bit = state.as_mut().and_then(|state| state.bit(step.operand));
        if bit.is_some_and(|(word, bit)| *word & bit != 0) {
            step.op = unchecked;
        }
    }
    states.into_iter().map(|state| Some(state?.top)).collect()
}
