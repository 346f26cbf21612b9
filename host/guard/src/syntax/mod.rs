//! From text to a checked syntax tree of plain JavaScript.

mod depth;
mod errors;
mod parse;
mod promises;
mod script;
mod typescript;

use std::cell::Cell;

use oxc::allocator::Allocator;

pub(crate) use parse::{CLOSING, Language, OPENING, Reader};
pub(crate) use promises::value_used_by;
pub(crate) use script::Script;

use crate::{
    Refusal,
    source::{Edits, Kind, Lexer, Nesting, Source},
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
    then: impl FnOnce(&Script) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    thread_local!(static IDLE_ARENA: Cell<Option<Allocator>> = const { Cell::new(None) });

    let parenthesized = (shapes == Shapes::Any).then(|| parenthesize_function(source)).flatten();
    let source = parenthesized.as_ref().unwrap_or(source);
    let nesting = Nesting::of(source)?;
    let mut allocator = IDLE_ARENA.take().unwrap_or_default();
    let result = stacker::maybe_grow(nesting.stack_bytes, nesting.stack_bytes, || {
        let reader = Reader { allocator: &allocator, source, shapes, tokens: nesting.tokens };
        then(&reader.read(&nesting)?)
    });
    if allocator.capacity() <= MAX_IDLE_ARENA_BYTES {
        allocator.reset();
        IDLE_ARENA.set(Some(allocator));
    }
    result
}

/// A script that is only `async function () {…}` parses once it is in parentheses.
fn parenthesize_function<'s>(source: &Source<'s>) -> Option<Source<'s>> {
    let code = Lexer::new(source.text()).filter(|token| token.kind != Kind::Comment);
    let mut tokens = code.skip_while(|token| token.text == "async").peekable();
    tokens.next_if(|token| token.text == "function")?;
    tokens.next_if(|token| token.text == "(")?;
    let last = tokens.filter(|token| token.text != ";").last()?;

    let mut edits = Edits::default();
    edits.insert(0, &["("]);
    edits.insert(last.end, &[")"]);
    let mut source = source.clone();
    source.edit(edits);
    Some(source)
}
