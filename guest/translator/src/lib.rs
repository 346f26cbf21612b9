//! Translates the bytecode of a busy function into instructions on registers, which
//! `patches/speed/register-code.h` runs.
//!
//! The engine's bytecode pushes each variable on a stack, and counts a reference as it does. An
//! instruction names the variable instead, and most count nothing. It handles only the usual case.
//! For any other it puts the stack as the bytecode would have it, and leaves to the engine's own
//! interpreter, which comes back a step or two later.

mod bytecode;
mod code;
#[expect(unsafe_code, reason = "the engine's C interface")]
mod exports;
mod flow;
mod lower;
mod stack;

/// Each opcode's number, and in `TABLE` its size, pops, pushes, and whether its operand adds pops.
#[allow(dead_code, reason = "generated")]
mod op {
    include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
}

/// A value of the engine, which the translator passes on unread.
type Value = u64;

/// A function as the engine has compiled it.
struct Function<'a> {
    bytecode: &'a [u8],
    /// How many arguments lie just before the variables. A coroutine keeps them elsewhere.
    arguments: Option<i32>,
    variables: i32,
    /// The value that the opcode at an offset pushes, if that is always the same.
    constant_at: &'a dyn Fn(usize) -> Option<Value>,
}
