//! Chooses the instructions for each step.

use std::collections::BTreeMap;

use crate::bytecode::{self, Step};
use crate::code::{
    self, CONSTANT, Code, Instruction, JUMPS, Loan, NEGATES, OWNS_FIRST, OWNS_METHOD, REPLACES,
    SLOT,
};
use crate::op::*;
use crate::stack::{Result, Stack};
use crate::{Function, flow};

/// A pattern's variables are the bytes of one constant, where this one stands for a hole.
const NO_VARIABLE: u8 = u8::MAX;
const UNDEFINED_VALUE: u64 = 3 << 32;

pub fn translate(function: &Function) -> Code {
    let bottom = function.variables * SLOT;
    let entries = vec![0; function.bytecode.len()];
    let Some(mut steps) = bytecode::read(function) else {
        let pc = function.bytecode.as_ptr();
        let leave = Instruction { op: INVALID, pc, top: bottom, ..Instruction::BLANK };
        return Code::new(vec![leave], Vec::new(), entries, true);
    };
    let tops = flow::analyse(&mut steps, bottom);
    let writes_arguments =
        steps.iter().any(|step| step.operand < 0 && matches!(step.op, PUT_LOC | SET_LOC));
    let mut lowering = Lowering {
        function,
        steps: &steps,
        next: 0,
        stack: Stack { bottom, top: bottom, ..Stack::default() },
        entries,
        labels: labels(&steps, &tops),
        jumps: Vec::new(),
        literals: Vec::new(),
    };
    lowering.stack.instructions.reserve(steps.len() / 2);
    while let Some(&top) = tops.get(lowering.next) {
        match top {
            Some(top) => lowering.step(top),
            None => lowering.next += 1,
        }
    }
    let Lowering { stack: Stack { mut instructions, listed, .. }, entries, labels, jumps, .. } =
        lowering;
    for (from, target) in jumps {
        instructions[from].to = code::distance(from, labels[&target].instruction);
    }
    Code::new(instructions, listed, entries, writes_arguments)
}

/// A step that is jumped to.
struct Label {
    instruction: usize,
    /// The loans of the one branch that leads here. Where several paths meet, there are none.
    inherited: Option<Vec<Loan>>,
}

fn labels(steps: &[Step], tops: &[Option<i32>]) -> BTreeMap<usize, Label> {
    let mut labels = BTreeMap::new();
    for (index, step) in steps.iter().enumerate().filter(|(index, _)| tops[*index].is_some()) {
        let Some(target) = step.target() else { continue };
        let is_only_way = step.is_branch()
            && target > index
            && !labels.contains_key(&target)
            && (tops[target - 1].is_none() || !steps[target - 1].falls_through());
        labels.insert(target, Label { instruction: 0, inherited: is_only_way.then(Vec::new) });
    }
    labels
}

struct Lowering<'a> {
    function: &'a Function<'a>,
    steps: &'a [Step],
    next: usize,
    stack: Stack,
    entries: Vec<u32>,
    labels: BTreeMap<usize, Label>,
    /// Each instruction that jumps, and its step.
    jumps: Vec<(usize, usize)>,
    /// For each object literal that has had only plain fields, its slot and its last instruction.
    literals: Vec<(i32, usize)>,
}

impl Lowering<'_> {
    fn step(&mut self, top: i32) {
        if let Some(label) = self.labels.get_mut(&self.next) {
            self.stack.settle_all_but(0);
            label.instruction = self.stack.instructions.len();
            self.stack.loans = label.inherited.take().unwrap_or_default();
            (self.stack.top, self.stack.last_result) = (top, None);
        }
        debug_assert_eq!(self.stack.top, top);
        self.stack.limit_loans();
        let step = self.steps[self.next];
        self.next += 1;
        if step.op != DEFINE_FIELD {
            while self.literals.pop_if(|(slot, _)| *slot >= top - step.pops * SLOT).is_some() {}
        }
        self.choose(step);
        if !step.falls_through() {
            self.stack.loans.clear();
        }
    }

    fn choose(&mut self, step: Step) {
        let variable = step.operand;
        match step.op {
            NOP => {}
            GET_LOC => self.stack.push(variable, 0),
            PUT_LOC => self.stack.store(variable),
            SET_LOC => {
                self.stack.store(variable);
                self.stack.push(variable, 0);
            }
            GET_LOC_CHECK | PUT_LOC_CHECK => {
                let check = self.begin(GET_LOC_CHECK, step);
                self.stack.emit(Instruction { left: variable, ..check });
                self.choose(Step { op: GET_LOC + (step.op - GET_LOC_CHECK), ..step });
            }
            SET_LOC_UNINITIALIZED => self.clear(step),
            DUP => match self.take([PUT_LOC, DROP]) {
                Some([put, _]) => self.stack.store(put.operand),
                None => self.stack.push_copy(1),
            },
            DUP2 => (0..2).for_each(|_| self.stack.push_copy(2)),
            DROP => {
                if let (place, true) = self.stack.pop() {
                    self.stack.emit(Instruction {
                        op: DROP,
                        left: place.slot,
                        ..Instruction::BLANK
                    });
                }
            }

            GET_VAR_REF | GET_VAR_REF_CHECK => self.read(GET_VAR_REF, step),
            GET_ARG | GET_VAR | GET_FIELD | GET_FIELD2 | GET_LENGTH | GET_ARRAY_EL | TYPEOF
            | PUSH_THIS => self.read(step.op, step),
            // A template converts each part before it adds it, as adding a string or number does.
            TO_PROPKEY if self.take([ADD]).is_some() => {
                self.compute(Step { op: ADD, pops: 2, ..step })
            }
            TO_PROPKEY | TO_PROPKEY2 | TO_OBJECT | COUNT_ITERATION => self.check(step),
            MUL..=POW => self.compute(step),
            NEG..=INC | NOT => self.compute_with_number(step),
            POST_DEC | POST_INC => self.count(step),
            DEC_LOC..=ADD_LOC => self.update(step),
            LT..=GTE | EQ..=IS_UNDEFINED_OR_NULL | LNOT | IS_UNDEFINED..=TYPEOF_IS_FUNCTION => {
                self.test(step)
            }
            IF_FALSE | IF_TRUE => self.test(step),
            RETURN => self.leave(),
            RETURN_UNDEF => {
                self.stack.push(CONSTANT, UNDEFINED_VALUE);
                self.leave();
            }

            GOTO => {
                let jump = self.begin_settling(GOTO, step);
                self.jump(jump, step);
            }
            TAIL_CALL | TAIL_CALL_METHOD => {
                self.on_stack(Step { op: step.op - (TAIL_CALL - CALL), pushes: 1, ..step });
                self.leave();
            }
            REGEXP => self.regexp(step),
            OBJECT | DEFINE_FIELD => self.build_literal(step),
            FOR_OF_START => self.unpack(step),
            FOR_OF_NEXT => self.iterate(step),
            _ => match (self.function.constant_at)(step.offset) {
                Some(constant) => self.stack.push(CONSTANT, constant),
                None => self.on_stack(step),
            },
        }
    }

    /// Takes the next steps, if they have these opcodes and nothing jumps to them.
    fn take<const N: usize>(&mut self, ops: [u8; N]) -> Option<[Step; N]> {
        let steps = *self.steps[self.next..].first_chunk::<N>()?;
        let fits = |i: usize| steps[i].op == ops[i] && !self.labels.contains_key(&(self.next + i));
        (0..N).all(fits).then(|| {
            self.next += N;
            steps
        })
    }

    /// The engine's interpreter may come back at the instruction that is emitted next.
    fn enter_at(&mut self, step: Step) -> *const u8 {
        self.entries[step.offset] = self.stack.instructions.len() as u32 + 1;
        self.function.bytecode[step.offset..].as_ptr()
    }

    fn begin(&mut self, op: u8, step: Step) -> Instruction {
        let pc = self.enter_at(step);
        Instruction { right: step.operand, ..self.stack.begin(op, pc) }
    }

    fn begin_settling(&mut self, op: u8, step: Step) -> Instruction {
        if matches!(op, CALL | CALL_METHOD) {
            let pc = self.enter_at(step);
            return Instruction { right: step.operand, ..self.stack.begin_call(op, pc) };
        }
        self.stack.settle_all_but(0);
        self.begin(op, step)
    }

    /// Starts an instruction that takes the step's operands from their registers.
    fn begin_popping(&mut self, op: u8, step: Step) -> Instruction {
        if step.pops > 0 {
            self.stack.load_left(step.pops);
        }
        let mut instruction = self.begin(op, step);
        if step.pops == 2 {
            self.stack.pop_right(&mut instruction);
        }
        if step.pops > 0 {
            self.stack.pop_left(&mut instruction);
        }
        instruction
    }

    /// Starts an instruction that only looks at the step's operands.
    fn begin_peeking(&mut self, op: u8, step: Step) -> Instruction {
        self.stack.load_left(step.pops);
        let mut instruction = self.begin(op, step);
        if step.pops == 2 {
            let Loan { from, constant, .. } = self.stack.peek(1);
            (instruction.right, instruction.constant) = (from, constant);
        }
        Instruction { left: self.stack.peek(step.pops).from, ..instruction }
    }

    fn read(&mut self, op: u8, step: Step) {
        let read = match op {
            GET_FIELD2 => self.begin_peeking(GET_FIELD, step),
            _ => self.begin_popping(op, step),
        };
        self.stack.emit_result(read, Result::Read);
    }

    fn check(&mut self, step: Step) {
        let check = if step.pops == 0 {
            self.begin(step.op, step)
        } else {
            self.begin_peeking(step.op, step)
        };
        self.stack.emit(check);
    }

    fn compute(&mut self, step: Step) {
        let compute = self.begin_popping(step.op, step);
        self.stack.emit_result(compute, Result::Owned);
    }

    fn compute_with_number(&mut self, step: Step) {
        let compute = with_number(self.begin_popping(step.op, step));
        self.stack.emit_result(compute, Result::Owned);
    }

    fn count(&mut self, step: Step) {
        let op = DEC + (step.op - POST_DEC);
        if let Some([put, _]) = self.take([PUT_LOC, DROP]) {
            self.compute_with_number(Step { op, ..step });
            return self.stack.store(put.operand);
        }
        let count = with_number(self.begin_peeking(op, step));
        self.stack.emit_result(count, Result::Owned);
    }

    fn update(&mut self, step: Step) {
        let variable = step.operand;
        self.stack.prepare_store(variable, step.pops);
        let mut update = self.begin([DEC, INC, ADD][usize::from(step.op - DEC_LOC)], step);
        match step.op {
            ADD_LOC => self.stack.pop_right(&mut update),
            _ => update = with_number(update),
        }
        let flags = update.flags | REPLACES;
        self.stack.emit(Instruction { left: variable, to: variable, flags, ..update });
    }

    /// A scope's variables lie together, and are cleared from the last to the first.
    fn clear(&mut self, step: Step) {
        let mut clear = Instruction { left: step.operand, ..self.begin_settling(step.op, step) };
        while self.steps[self.next].operand == clear.left - SLOT && self.take([step.op]).is_some() {
            clear.left -= SLOT;
        }
        self.stack.emit(clear);
    }

    fn test(&mut self, step: Step) {
        let (op, mut negates) = match step.op {
            NEQ | STRICT_NEQ => (step.op - 1, true),
            IF_FALSE | IF_TRUE => (IF_TRUE, false),
            LNOT => (IF_TRUE, true),
            op => (op, false),
        };
        let mut branch = Some(step).filter(Step::is_branch);
        if branch.is_none() {
            while self.take([LNOT]).is_some() {
                negates = !negates;
            }
            branch = self.take([IF_FALSE]).or_else(|| self.take([IF_TRUE])).map(|[branch]| branch);
        }
        let Some(branch) = branch else {
            let mut test = self.begin_popping(op, step);
            test.flags |= if negates { NEGATES } else { 0 };
            return self.stack.emit_result(test, Result::Owned);
        };
        if self.label_of(branch).inherited.is_none() {
            self.stack.settle_all_but(step.pops);
        }
        let mut test = self.begin_popping(op, step);
        test.flags |= JUMPS | if negates == (branch.op == IF_TRUE) { NEGATES } else { 0 };
        self.jump(test, branch);
    }

    fn label_of(&mut self, jump: Step) -> &mut Label {
        self.labels.get_mut(&(jump.operand as usize)).expect("each jump has a label")
    }

    fn jump(&mut self, instruction: Instruction, step: Step) {
        let loans = std::mem::take(&mut self.stack.loans);
        if let Some(inherited) = &mut self.label_of(step).inherited {
            inherited.clone_from(&loans);
        }
        self.stack.loans = loans;
        self.jumps.push((self.stack.instructions.len(), step.operand as usize));
        self.stack.emit(instruction);
    }

    fn leave(&mut self) {
        self.stack.settle_all_but(1);
        let mut leave = Instruction { op: RETURN, ..Instruction::BLANK };
        self.stack.pop_right(&mut leave);
        self.stack.emit(Instruction { top: self.stack.top, ..leave });
    }

    /// The instruction does just what the opcode does, or else leaves it to the engine.
    fn on_stack(&mut self, step: Step) {
        if step.op == CALL_METHOD && matches!(step.operand, 1 | 2) {
            return self.call_method(step);
        }
        let instruction = self.begin_settling(step.op, step);
        self.stack.top -= step.pops * SLOT;
        if matches!(step.op, CALL_CONSTRUCTOR | CALL | CALL_METHOD | ARRAY_FROM | FCLOSURE) {
            return self.stack.emit_result(instruction, Result::Owned);
        }
        self.stack.top += i32::from(step.pushes) * SLOT;
        self.stack.emit(instruction);
    }

    /// The instruction names its operands, as it may be able to do the method's work itself.
    fn call_method(&mut self, step: Step) {
        let method = self.stack.peek(step.operand + 1);
        let is_apart = method.from != method.slot || self.stack.peek(2).from == CONSTANT;
        self.stack.settle_all_but(if is_apart { 1 } else { step.pops });
        self.stack.load_left(step.pops);
        let mut call = self.begin(CALL0 + step.operand as u8, step);
        self.stack.pop_right(&mut call);
        if step.operand == 2 {
            let (first, is_owned) = self.stack.pop();
            call.hint = first.from as u32;
            call.flags |= if is_owned { OWNS_FIRST } else { 0 };
        }
        call.flags |= if self.stack.pop().1 { OWNS_METHOD } else { 0 };
        self.stack.pop_left(&mut call);
        self.stack.emit_result(call, Result::Owned);
    }

    /// The pattern and its code stay loans, as the instruction seldom needs them.
    fn regexp(&mut self, step: Step) {
        self.stack.settle_all_but(2);
        if self.stack.loans.len() < 2 {
            return self.on_stack(Step { op: INVALID, ..step });
        }
        let regexp = self.stack.begin(REGEXP, self.function.bytecode[step.offset..].as_ptr());
        self.stack.loans.clear();
        self.stack.top -= 2 * SLOT;
        self.stack.emit_result(Instruction { top: self.stack.top, ..regexp }, Result::Owned);
    }

    /// Chains a literal's instructions, so that the object can start with all of their fields.
    fn build_literal(&mut self, step: Step) {
        self.on_stack(step);
        let (slot, index) = (self.stack.top - SLOT, self.stack.instructions.len() - 1);
        while self.literals.pop_if(|(above, _)| *above > slot).is_some() {}
        match self.literals.last_mut() {
            _ if step.op == OBJECT => self.literals.push((slot, index)),
            Some((at, last)) if *at == slot => {
                self.stack.instructions[*last].to = code::distance(*last, index);
                *last = index;
            }
            _ => {}
        }
    }

    /// `[a, , b] = array` is one instruction, with no iterator.
    fn unpack(&mut self, step: Step) {
        let start = self.next;
        let mut variables = [NO_VARIABLE; 8];
        for count in 0..=variables.len() {
            if self.take([ITERATOR_CLOSE]).is_some() {
                let unpack = self.begin_settling(FOR_OF_START, step);
                let (right, constant) = (count as i32, u64::from_le_bytes(variables));
                self.stack.top -= SLOT;
                return self.stack.emit(Instruction { flags: REPLACES, right, constant, ..unpack });
            }
            let (Some(variable), Some(_)) =
                (variables.get_mut(count), self.take([FOR_OF_NEXT, DROP]))
            else {
                break;
            };
            match self.take([PUT_LOC]).map(|[put]| u8::try_from(put.operand / SLOT)) {
                Some(Ok(index)) if index != NO_VARIABLE => *variable = index,
                None if self.take([DROP]).is_some() => {}
                _ => break,
            }
        }
        self.next = start;
        self.on_stack(step);
    }

    /// A loop tests whether the iterator is done, and a pattern drops the answer.
    fn iterate(&mut self, step: Step) {
        let mut next = self.begin_settling(FOR_OF_NEXT, step);
        self.stack.top += SLOT;
        if let Some([branch]) = self.take([IF_FALSE]) {
            next.flags = JUMPS;
            return self.jump(next, branch);
        }
        if self.take([DROP]).is_none() {
            self.stack.top += SLOT;
        }
        self.stack.emit(next);
    }
}

/// A unary operator is a binary one that takes nothing but numbers.
fn with_number(unary: Instruction) -> Instruction {
    let (op, number): (u8, i32) = match unary.op {
        NEG => (MUL, -1),
        PLUS => (MUL, 1),
        DEC => (SUB, 1),
        INC => (SUB, -1),
        _ => (XOR, -1),
    };
    // The tag of an integer is 0.
    Instruction { op, right: CONSTANT, constant: u64::from(number as u32), ..unary }
}
