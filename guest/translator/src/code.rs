//! The translator's output, laid out as `register-code.h` declares it.

use std::ptr::null;

use crate::Value;

/// A variable, an argument or a slot of the stack, as its distance in bytes from the first variable.
pub type Register = i32;
pub const SLOT: Register = size_of::<Value>() as Register;
/// In place of a register, this says that the value is the constant beside it.
pub const CONSTANT: Register = 1;

/// The instruction takes over the reference in its left or right register.
pub const OWNS_LEFT: u8 = 1;
pub const OWNS_RIGHT: u8 = 2;
/// A result that the instruction has only read gets a reference of its own.
pub const KEEPS: u8 = 4;
/// The result goes to a variable, whose old value is released.
pub const REPLACES: u8 = 8;
/// A test gives the opposite answer.
pub const NEGATES: u8 = 16;
/// A test has no result, and jumps by `to` if it holds.
pub const JUMPS: u8 = 32;

/// A call of a method takes over the reference to its first of two arguments, or to the method.
pub const OWNS_FIRST: u8 = 64;
pub const OWNS_METHOD: u8 = 128;

/// An instruction is named by the opcode whose work it does.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Instruction {
    pub op: u8,
    pub flags: u8,
    pub loan_count: u16,
    /// The result's register, or the distance in bytes to another instruction.
    pub to: i32,
    pub left: Register,
    /// A register, or the opcode's own operand.
    pub right: i32,
    pub constant: Value,
    /// The same place in the bytecode, and there the top of the stack and its loans.
    pub pc: *const u8,
    pub top: Register,
    pub loans: *const Loan,
    /// The place among an object's properties where the instruction last found its own, or the
    /// register of the first of a method's two arguments. `CONSTANT` there ends its direct calls.
    pub hint: u32,
}

impl Instruction {
    pub const BLANK: Self = Self {
        op: 0,
        flags: 0,
        loan_count: 0,
        to: 0,
        left: 0,
        right: 0,
        constant: 0,
        pc: null(),
        top: 0,
        loans: null(),
        hint: 0,
    };
}

/// A slot of the stack that has no reference of its own. Its value is in the register `from`,
/// which may be the slot itself.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Loan {
    pub slot: Register,
    pub from: Register,
    pub constant: Value,
}

/// The distance from one instruction to another, given their indices.
pub fn distance(from: usize, to: usize) -> i32 {
    (to as i32 - from as i32) * size_of::<Instruction>() as i32
}

#[repr(C)]
pub struct Code {
    first: *mut Instruction,
    len: usize,
    /// For each byte of the bytecode, one more than the index of its instruction, or 0.
    entries: *const u32,
    writes_arguments: bool,
    /// The engine sets this when it finds that the function does more than read and compute.
    has_effects: bool,
    _storage: (Vec<Instruction>, Vec<Loan>, Vec<u32>),
}

impl Code {
    /// Takes instructions whose `loans` are offsets in bytes into `loans`, and makes those pointers.
    pub fn new(
        mut instructions: Vec<Instruction>,
        loans: Vec<Loan>,
        entries: Vec<u32>,
        writes_arguments: bool,
    ) -> Self {
        for instruction in &mut instructions {
            instruction.loans = loans.as_ptr().wrapping_byte_add(instruction.loans.addr());
        }
        Self {
            first: instructions.as_mut_ptr(),
            len: instructions.len(),
            entries: entries.as_ptr(),
            writes_arguments,
            has_effects: false,
            _storage: (instructions, loans, entries),
        }
    }
}
