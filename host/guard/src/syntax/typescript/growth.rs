//! Bounds the code that enums and namespaces turn into, before it is made.
//!
//! In `namespace a.b.c {}`, two bytes become a function. oxc also repeats a name for each export.

use oxc::semantic::{Scoping, SymbolFlags};

use crate::{DEFAULT_MAX_CODE_LENGTH, Issue, Refusal, RefusalKind, syntax::Reader};

/// About how many bytes of code a declaration and a member become, apart from names and values.
const BYTES_PER_DECLARATION: usize = 80;
const BYTES_PER_MEMBER: usize = 32;

/// The room for that code, as a multiple of the text's length or of the default limit on it.
const MAX_GROWTH: usize = 2;

pub(super) fn check(scoping: &Scoping, reader: Reader) -> Result<(), Refusal> {
    let room = MAX_GROWTH * reader.source.text().len().max(DEFAULT_MAX_CODE_LENGTH);
    let alias = longest_alias(scoping);
    let mut bytes = 0_usize;
    for symbol in scoping.symbol_ids() {
        let flags = scoping.symbol_flags(symbol);
        let mut each = 0;
        if flags.intersects(SymbolFlags::Enum | SymbolFlags::ValueModule) {
            each += BYTES_PER_DECLARATION + alias;
        }
        if flags.is_enum_member() {
            each += BYTES_PER_MEMBER;
        } else if scoping.scope_flags(scoping.symbol_scope_id(symbol)).is_ts_module_block() {
            each += BYTES_PER_MEMBER + alias;
        }
        let declarations = scoping.symbol_redeclarations(symbol).len().max(1);
        bytes = bytes.saturating_add(each.saturating_mul(declarations));
        if bytes > room {
            let message = format!("enums and namespaces make the script longer than {room} bytes");
            return Err(Issue::error("SOURCE_TOO_LONG", message)
                .help("use plain objects in their place")
                .at(reader.position(scoping.symbol_span(symbol)))
                .refuse(RefusalKind::SourceLimit));
        }
    }
    Ok(())
}

/// The length of the longest alias that oxc may make. Within namespace `N` it calls the namespace
/// `_N`, with more underscores if the script has that name.
fn longest_alias(scoping: &Scoping) -> usize {
    let namespaces = (scoping.symbol_ids())
        .filter(|&symbol| scoping.symbol_flags(symbol).is_value_module())
        .map(|symbol| scoping.symbol_name(symbol));
    let globals = scoping.root_unresolved_references().keys().map(|name| name.as_str());
    let taken = scoping.symbol_names().chain(globals).filter(|name| name.starts_with('_'));
    namespaces.chain(taken).map(str::len).max().unwrap_or(0)
}
