//! Edits rare shapes of script into common ones, which are then parsed again, so that later stages
//! need not know them.

use oxc::{
    ast::ast::{
        BindingIdentifier, BindingPattern, Expression, FormalParameters, Program, Statement,
    },
    span::GetSpan,
};

use super::{
    Entry, Script, commonjs,
    entry::{is_hoisted_or_empty, last_statement},
    in_source, with_reader,
};
use crate::source::{Edits, Kind, Lexer, Shapes, Source};

/// Gives the edits for one shape, or none. There is no script if the text did not parse.
type Step = fn(&Source, Option<&Script>) -> Option<Edits>;

/// The steps, each of which is tried once, in this order.
pub(super) const STEPS: [Step; 3] = [
    return_final_object,
    |_, script| Some(commonjs::edits(script?)).filter(|edits| !edits.is_empty()),
    |_, script| unshadow_globals(script?),
];

/// Puts parentheses around a script that is only `async function () {…}`, so that it parses.
pub(super) fn parenthesize_function<'s>(source: &Source<'s>) -> Option<Source<'s>> {
    let code = Lexer::new(source.text()).filter(|token| token.kind != Kind::Comment);
    let mut tokens = code.skip_while(|token| token.text == b"async").peekable();
    tokens.next_if(|token| token.text == b"function")?;
    tokens.next_if(|token| token.text == b"(")?;
    let last = tokens.filter(|token| token.text != b";").last()?;

    let mut edits = Edits::default();
    edits.insert(0, &["("]);
    edits.insert(last.end, &[")"]);
    let mut source = source.clone();
    source.edit(edits);
    Some(source)
}

/// Puts `return` before a final object. To the parser, `{ a: 1 }` is a block there, and `{ a: 1, b:
/// 2 }` an error.
fn return_final_object(source: &Source, script: Option<&Script>) -> Option<Edits> {
    let start = match script.map(last_statement) {
        None => final_braces(source.text())?,
        // `{ if (a) {} }` would parse as an object too, with a method.
        Some(Some(Statement::BlockStatement(block))) => match &block.body[..] {
            [Statement::LabeledStatement(_) | Statement::ExpressionStatement(_)] => {
                in_source(block.span).start
            }
            _ => return None,
        },
        Some(_) => return None,
    };
    let mut edits = Edits::default();
    edits.insert(start, &["return "]);
    let mut edited = source.clone();
    edited.edit(edits.clone());
    let ends_with_object = |program: Program| {
        let last =
            program.body.iter().rfind(|it| !is_hoisted_or_empty(it) && !it.is_typescript_syntax());
        matches!(last, Some(Statement::ReturnStatement(it)) if in_source(it.span).start == start
            && matches!(it.argument, Some(Expression::ObjectExpression(_))))
    };
    let fits =
        with_reader(&edited, Shapes::Any, |it| it.parse_only().is_some_and(ends_with_object));
    fits.ok()?.then_some(edits)
}

/// Where the last outer pair of braces opens, those of functions and types aside.
fn final_braces(text: &str) -> Option<usize> {
    let (mut depth, mut start, mut awaits_body, mut previous) = (0_usize, None, false, &b""[..]);
    for token in Lexer::new(text).filter(|it| it.kind != Kind::Comment) {
        match token.text {
            _ if depth > 0 => {}
            b"function" | b"interface" => awaits_body = true,
            b"{" if matches!(previous, b"=" | b":" | b"<" | b"," | b"|" | b"&") => {}
            b"{" if awaits_body => awaits_body = false,
            b"{" => start = Some(token.range().start),
            _ => {}
        }
        match token.kind {
            Kind::Open => depth += 1,
            Kind::Close => depth = depth.checked_sub(1)?,
            _ => {}
        }
        previous = token.text;
    }
    start
}

/// An entry function that expects to be given `callTool` or `tools` gets the global, by having its
/// parameter renamed. Passing it as an argument would hide the calls from the rules on tool names.
fn unshadow_globals(script: &Script) -> Option<Edits> {
    let scoping = script.semantic.scoping();
    scoping.symbol_names().find(|&name| matches!(name, "callTool" | "tools" | "store" | "load"))?;
    // A parameter that the function assigns to is the script's own.
    let is_one_of = |names: &[&str], it: &BindingIdentifier| {
        names.contains(&it.name.as_str())
            && (it.name == "callTool" || !scoping.symbol_is_mutated(it.symbol_id()))
    };
    let first = entry_parameters(script)?.items.first()?;
    let mut edits = Edits::default();
    match &first.pattern {
        BindingPattern::BindingIdentifier(it)
            if is_one_of(&["callTool", "tools"], it) && first.initializer.is_none() =>
        {
            edits.insert(in_source(it.span).start, &["_"]);
        }
        BindingPattern::ObjectPattern(pattern) => {
            if first.initializer.as_ref().is_some_and(
                |it| !matches!(&**it, Expression::ObjectExpression(it) if it.properties.is_empty()),
            ) {
                return None;
            }
            for property in pattern.properties.iter().filter(|it| it.shorthand) {
                if let BindingPattern::BindingIdentifier(it) = &property.value
                    && is_one_of(&["callTool", "tools", "store", "load", "console", "parallel"], it)
                {
                    edits.insert(in_source(it.span).start, &["_"]);
                }
            }
            if !edits.is_empty() && first.initializer.is_none() {
                edits.insert(in_source(first.span).end, &[" = {}"]);
            }
        }
        _ => {}
    }
    (!edits.is_empty()).then_some(edits)
}

fn entry_parameters<'a>(script: &Script<'a>) -> Option<&'a FormalParameters<'a>> {
    let span = match script.entry().ok()? {
        Entry::Literal(span) | Entry::Method { function: span, .. } => span,
        Entry::Function(symbol) => script.semantic.symbol_declaration(symbol).span(),
        Entry::Export(None) => script.program.body.iter().find_map(|it| match it {
            Statement::ExportDefaultDeclaration(it) => {
                let value = it.declaration.as_expression();
                value.is_none_or(|it| it.without_parentheses().is_function()).then_some(it.span)
            }
            _ => None,
        })?,
        _ => return None,
    };
    script.parameters_in(span)
}
