//! From text to a checked syntax tree of plain JavaScript.

mod commonjs;
mod depth;
mod entry;
mod errors;
mod parse;
mod promises;
mod reshape;
mod script;
mod tool_uses;
mod typescript;

use std::{borrow::Cow, cell::Cell, ops::ControlFlow};

use oxc::allocator::Allocator;

pub(crate) use entry::{Entry, idle_declarations};
pub(crate) use parse::{CLOSING, Language, OPENING, Reader};
pub(crate) use promises::{operands_of, value_used_by};
pub(crate) use script::Script;
pub(crate) use tool_uses::{Key, Role, Target, ToolUse, is_inherited};
pub(crate) use typescript::is_generated;

use crate::{
    Refusal,
    source::{Nesting, Source},
};

/// An arena that one large script has grown is not worth keeping.
const MAX_IDLE_ARENA_BYTES: usize = 4 * 1024 * 1024;

/// What a script may look like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shapes {
    /// The body of an async function, in JavaScript.
    Plain,
    /// That, or anything that the transformer makes into one: fences, types, exports.
    Any,
}

/// Parses `source` and calls `then` with the result, on a stack that is deep enough for it.
pub(crate) fn read<T>(
    source: &Source,
    shapes: Shapes,
    mut then: impl FnOnce(&Script) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    if shapes == Shapes::Plain {
        return read_once(source, shapes, |script| then(&script?))?;
    }
    let mut source =
        reshape::parenthesize_function(source).map_or(Cow::Borrowed(source), Cow::Owned);
    let mut steps = reshape::STEPS.iter();
    loop {
        let outcome = read_once(&source, shapes, |script| {
            match steps.find_map(|step| step(&source, script.as_ref().ok())) {
                Some(edits) => ControlFlow::Continue((edits, then)),
                None => ControlFlow::Break(
                    script.and_then(|script| script.entry().and_then(|_| then(&script))),
                ),
            }
        });
        match outcome? {
            ControlFlow::Continue((edits, unused)) => {
                source.to_mut().edit(edits);
                then = unused;
            }
            ControlFlow::Break(result) => return result,
        }
    }
}

/// Fails by itself only if the text is not safe to parse.
fn read_once<T>(
    source: &Source,
    shapes: Shapes,
    then: impl FnOnce(Result<Script, Refusal>) -> T,
) -> Result<T, Refusal> {
    thread_local!(static IDLE_ARENA: Cell<Option<Allocator>> = const { Cell::new(None) });

    let nesting = Nesting::of(source)?;
    let mut allocator = IDLE_ARENA.take().unwrap_or_default();
    let result = stacker::maybe_grow(nesting.stack_bytes, nesting.stack_bytes, || {
        let reader = Reader { allocator: &allocator, source, shapes, tokens: nesting.tokens };
        then(reader.read(&nesting))
    });
    if allocator.capacity() <= MAX_IDLE_ARENA_BYTES {
        allocator.reset();
        IDLE_ARENA.set(Some(allocator));
    }
    Ok(result)
}
