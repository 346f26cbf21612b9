//! Turns text into a checked syntax tree of plain JavaScript.

mod commonjs;
mod cost;
mod entry;
mod errors;
mod parse;
mod promises;
mod python;
mod regex;
mod reshape;
mod script;
mod shell;
mod tool_uses;
mod typescript;
mod unmask;

use std::{borrow::Cow, cell::Cell, ops::ControlFlow};

use oxc::allocator::Allocator;

pub(crate) use entry::{Entry, unused_declarations};
pub(crate) use parse::{CLOSING, Language, OPENING, Reader};
pub(crate) use promises::{operands_of, value_used_by};
pub(crate) use script::Script;
pub(crate) use shell::{SHELL_HELP, is_shell};
pub(crate) use tool_uses::{Key, Role, Target, ToolUse, is_inherited};
pub(crate) use typescript::is_generated;

use parse::in_source;

use crate::{
    Refusal,
    source::{Nesting, Shapes, Source},
};

/// The largest arena that a thread keeps for its next script. One that a large script has grown
/// further is freed.
const MAX_IDLE_ARENA_BYTES: usize = 4 * 1024 * 1024;

/// Parses `source` and calls `then` with the result, on a stack that is deep enough for it.
pub(crate) fn read<T>(
    source: &Source,
    shapes: Shapes,
    mut then: impl FnMut(&Script) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    if shapes == Shapes::Plain {
        return with_reader(source, shapes, |reader| then(&reader.read()?))?;
    }
    let mut source =
        reshape::parenthesize_function(source).map_or(Cow::Borrowed(source), Cow::Owned);
    let mut steps = reshape::STEPS.iter();
    loop {
        let outcome = with_reader(&source, shapes, |reader| {
            let script = reader.read()?;
            Ok(match steps.find_map(|step| step(&source, Some(&script))) {
                Some(edits) => ControlFlow::Continue(edits),
                None => ControlFlow::Break(script.entry().and_then(|_| then(&script))),
            })
        });
        let edits = match outcome? {
            Ok(ControlFlow::Break(result)) => return result,
            Ok(ControlFlow::Continue(edits)) => edits,
            // A step may read the text again, so it waits until the failed reading's stack is free.
            Err(refusal) => steps.find_map(|step| step(&source, None)).ok_or(refusal)?,
        };
        source.to_mut().edit(edits);
    }
}

/// Calls `then` with a reader for the text, on a stack that is deep enough. Fails only if the text
/// is not safe to parse.
fn with_reader<T>(
    source: &Source,
    shapes: Shapes,
    then: impl FnOnce(Reader) -> T,
) -> Result<T, Refusal> {
    thread_local!(static IDLE_ARENA: Cell<Option<Allocator>> = const { Cell::new(None) });

    let nesting = Nesting::of(source)?;
    let mut allocator = IDLE_ARENA.take().unwrap_or_default();
    let result = stacker::maybe_grow(nesting.stack_bytes, nesting.stack_bytes, || {
        then(Reader { allocator: &allocator, source, shapes, nesting: &nesting })
    });
    if allocator.capacity() <= MAX_IDLE_ARENA_BYTES {
        allocator.reset();
        IDLE_ARENA.set(Some(allocator));
    }
    Ok(result)
}
