//! Turns the arguments of a console call into its text, as Node's `util.format` does.

use fuelcell_realm::{Kind, intrinsics, text_of, well_formed};
use rquickjs::atom::PredefinedAtom;
use rquickjs::{Object, Result, Value};

use crate::inspect::{Options, inspect, show};

pub(super) fn format(args: &[Value<'_>]) -> Result<String> {
    let Some((first, rest)) = args.split_first() else { return Ok(String::new()) };
    let mut text = show(first)?;
    let mut rest = rest.iter();
    if first.is_string() && rest.len() > 0 && text.contains('%') {
        text = substitute(&text, &mut rest)?;
    }
    append(&mut text, rest)?;
    Ok(text)
}

/// Adds each value after a space.
pub(super) fn append<'a, 'js: 'a>(
    text: &mut String,
    values: impl Iterator<Item = &'a Value<'js>>,
) -> Result<()> {
    for value in values {
        text.extend([" ", &show(value)?]);
    }
    Ok(())
}

fn substitute(template: &str, args: &mut std::slice::Iter<Value<'_>>) -> Result<String> {
    let mut text = String::with_capacity(template.len());
    let mut characters = template.chars();
    while let Some(character) = characters.next() {
        match (character == '%').then(|| characters.next()).flatten() {
            None => text.push(character),
            Some('%') => text.push('%'),
            Some(specifier) => {
                match "sdifjoOc".contains(specifier).then(|| args.next()).flatten() {
                    Some(value) => text += &convert(specifier, value)?,
                    None => text.extend(['%', specifier]),
                }
            }
        }
    }
    Ok(text)
}

fn convert(specifier: char, value: &Value<'_>) -> Result<String> {
    match specifier {
        's' => match value.as_object() {
            Some(object) if !object.is_function() && !has_own_text(object)? => {
                Options { depth: 0, ..Options::default() }.inspect(value)
            }
            Some(_) => text_of(value),
            None => show(value),
        },
        'd' | 'i' if value.is_big_int() => inspect(value),
        'd' | 'i' | 'f' if value.is_symbol() => Ok("NaN".into()),
        'd' => inspect(&intrinsics::apply("Number", value)?),
        'i' => inspect(&intrinsics::apply("parseInt", value)?),
        'f' => inspect(&intrinsics::apply("parseFloat", value)?),
        'j' => json(value),
        'o' => Options { depth: 4, show_hidden: true, ..Options::default() }.inspect(value),
        'O' => inspect(value),
        // `%c` takes a style, which plain text has no use for.
        _ => Ok(String::new()),
    }
}

/// Whether the object turns into text by a method that is not the engine's.
fn has_own_text(object: &Object<'_>) -> Result<bool> {
    let is_custom = |key| {
        object
            .get(key)
            .map(|method: Value| method.is_function() && Kind::of(&method) != Kind::NativeFunction)
    };
    Ok(is_custom(PredefinedAtom::ToString)? || is_custom(PredefinedAtom::SymbolToPrimitive)?)
}

fn json(value: &Value<'_>) -> Result<String> {
    let ctx = value.ctx();
    match ctx.json_stringify(value) {
        Ok(json) => json.as_ref().map_or(Ok("undefined".into()), well_formed),
        Err(_) => {
            // The engine marks a cycle by nothing but the wording of its error.
            let error = ctx.catch();
            let message = error.as_exception().and_then(|error| error.message());
            if message.as_deref() == Some("circular reference") {
                Ok("[Circular]".into())
            } else {
                Err(ctx.throw(error))
            }
        }
    }
}
