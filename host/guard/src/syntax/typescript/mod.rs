//! Turns TypeScript into JavaScript.

mod detect;
mod enums;
mod growth;
mod merging;

use std::path::Path;

use oxc::{
    ast::ast::{Function, Program, Statement},
    semantic::SemanticBuilder,
    transformer::{TransformOptions, Transformer},
};

pub(super) use detect::has_type_arguments;

use super::Reader;
use crate::Refusal;

/// Removes the types, and lowers enums, namespaces and parameter properties.
pub(super) fn strip<'a>(program: &mut Program<'a>, reader: Reader<'a>) -> Result<(), Refusal> {
    let built = reader.semantic_builder().with_check_syntax_error(true).build(program);
    reader.refuse_errors(program, built.diagnostics)?;
    let mut scoping = built.semantic.into_scoping();
    growth::check(&scoping, reader)?;
    merging::check(program, &scoping, reader)?;
    if scoping.symbol_ids().any(|symbol| scoping.symbol_flags(symbol).is_enum()) {
        enums::lower(program, &scoping, reader.allocator);
        scoping = SemanticBuilder::new().build(program).semantic.into_scoping();
    }

    // The default options lower no JavaScript syntax.
    let options = TransformOptions::default();
    let transformer = Transformer::new(reader.allocator, Path::new("script.ts"), &options);
    let diagnostics = transformer.build_with_scoping(scoping, program).diagnostics;
    // oxc adds `export {}` to keep a file a module.
    program.body.retain(
        |it| !matches!(it, Statement::ExportNamedDeclaration(it) if it.specifiers.is_empty()),
    );
    reader.refuse_errors(program, diagnostics)
}

/// Whether a function was made for an enum or a namespace. Its parameters are nowhere in the text.
pub(crate) fn is_generated(function: &Function) -> bool {
    function.params.span.is_empty()
}
