//! Lets visitors in JavaScript stand in the transformer. Its own visitors must be `Send`, so it
//! runs twice: to give the tree out as ESTree, and to take the changed code back.

use std::sync::{Arc, OnceLock};

use fuelcell_bindings::{read, write_transformed};
use fuelcell_guard::{Issue, TransformOptions, Transformer, Visitor};
use napi::Result;
use napi_derive::napi;
use oxc::allocator::Allocator;
use oxc::ast::ast::{Program, Statement};
use oxc::parser::Parser;
use oxc::span::SourceType;

use crate::{invalid, write};

/// Gives `{"tree": …}`, which has no fences or types, or `{"issues": […]}`.
#[napi(catch_unwind)]
pub fn estree(script: String) -> Result<String> {
    let tree = Arc::new(OnceLock::new());
    let slot = Arc::clone(&tree);
    let reader = Visitor::new("estree", move |_, program| {
        _ = slot.set(program.to_estree_json(false, false));
    });
    let outcome = transformer(TransformOptions::default(), reader)?.transform(&script);
    let issues: Vec<Issue> = outcome.err().map(|refusal| refusal.issues).unwrap_or_default();
    match tree.get() {
        Some(tree) => Ok(format!(r#"{{"tree":{tree}}}"#)),
        None => Ok(format!(r#"{{"issues":{}}}"#, write(&issues)?)),
    }
}

/// Transforms `script` as if a visitor had turned it into `changed`, which may use reserved names.
#[napi(catch_unwind)]
pub fn transform_changed(options: String, script: String, changed: String) -> Result<String> {
    let problem = Arc::new(OnceLock::new());
    let slot = Arc::clone(&problem);
    let writer = Visitor::new("additionalTransforms", move |allocator, program| {
        match parse_body(allocator, &changed) {
            Ok(parsed) => *program = parsed,
            Err(message) => _ = slot.set(message),
        }
    });
    let outcome = transformer(read(&options).map_err(invalid)?, writer)?.transform(&script);
    match problem.get() {
        Some(problem) => Err(invalid(format!(
            "the script is not JavaScript after additionalTransforms: {problem}"
        ))),
        None => write_transformed(outcome).map_err(invalid),
    }
}

fn transformer(options: TransformOptions, visitor: Visitor) -> Result<Transformer> {
    Transformer::new(TransformOptions { additional_transforms: vec![visitor], ..options })
        .map_err(invalid)
}

/// Parses a function's body. It is wrapped, because oxc reads sloppy code with `await` only inside
/// an async function.
fn parse_body<'a>(
    allocator: &'a Allocator,
    body: &str,
) -> std::result::Result<Program<'a>, String> {
    let text = allocator.alloc_concat_strs_array(["async function _() {\n", body, "\n}"]);
    let parsed = Parser::new(allocator, text, SourceType::cjs()).parse();
    if let Some(error) = parsed.diagnostics.into_iter().next() {
        return Err(error.to_string());
    }
    let mut program = parsed.program;
    let body = match &mut program.body[..] {
        [Statement::FunctionDeclaration(function)] => function.body.take(),
        _ => None,
    };
    let body = body.ok_or("Unexpected `}`")?.unbox();
    (program.directives, program.body) = (body.directives, body.statements);
    Ok(program)
}
