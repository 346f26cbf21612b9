//! The locale methods of numbers, dates, strings and arrays.

use fuelcell_realm::intrinsics::apply;
use icu_casemap::CaseMapper;
use rquickjs::function::This;
use rquickjs::{Array, Coerced, Ctx, Function, Object, Value};

use crate::call::{Call, define_method, to_number, to_text};
use crate::collator::Collator;
use crate::date::{DateTimeFormat, Defaults};
use crate::error::{Result, bail};
use crate::locale::{Locale, canonical_tags, parse};
use crate::number::{Number, NumberFormat};
use crate::options::Options;
use crate::service::Service;

/// Each method keeps the original that it builds on, which spares it a look-up at every call.
pub(crate) fn install<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<()> {
    for class in ["Number", "BigInt"] {
        let prototype = prototype(ctx, class)?;
        let value_of: Function = prototype.get("valueOf")?;
        define_method(&prototype, "toLocaleString", move |call| {
            let number = Number::from_js(call.forward(&value_of)?)?;
            call.reply(NumberFormat::from_arguments(call, 0)?.format(number).text())
        })?;
    }

    let date = prototype(ctx, "Date")?;
    for (name, defaults) in [
        ("toLocaleString", Defaults::DateAndTime),
        ("toLocaleDateString", Defaults::Date),
        ("toLocaleTimeString", Defaults::Time),
    ] {
        let value_of: Function = date.get("valueOf")?;
        define_method(&date, name, move |call| match to_number(call.forward(&value_of)?)? {
            time if time.is_nan() => call.reply("Invalid Date"),
            time => call.reply(DateTimeFormat::for_method(call, defaults)?.format(time)?),
        })?;
    }

    let string = prototype(ctx, "String")?;
    let usual = Collator::new(Locale::DEFAULT, &Options::default()).map_err(|it| it.throw(ctx))?;
    define_method(&string, "localeCompare", move |call| {
        let chosen = (call.len() > 1).then(|| Collator::from_arguments(call, 1)).transpose()?;
        call.reply(chosen.as_ref().unwrap_or(&usual).compare(receiver(call)?, call.arg(0))?)
    })?;
    for (name, original, upper) in
        [("toLocaleLowerCase", "toLowerCase", false), ("toLocaleUpperCase", "toUpperCase", true)]
    {
        let convert: Function = string.get(original)?;
        define_method(&string, name, move |call| {
            let tags = canonical_tags(call.arg(0))?;
            let language = tags.first().and_then(|tag| tag.split('-').next());
            // Only these languages have case rules of their own.
            let Some(language @ ("az" | "el" | "lt" | "tr")) = language else {
                return call.forward(&convert);
            };
            let (text, id) = (to_text(receiver(call)?)?, parse(language)?.id);
            call.reply(&*match upper {
                true => CaseMapper::new().uppercase_to_string(&text, &id),
                false => CaseMapper::new().lowercase_to_string(&text, &id),
            })
        })?;
    }

    define_method(&prototype(ctx, "Array")?, "toLocaleString", format_elements)?;
    let typed_array = prototype(ctx, "Uint8Array")?.get_prototype();
    let typed_array = typed_array.expect("typed arrays share a prototype");
    define_method(&typed_array, "toLocaleString", format_elements)
}

/// The prototype of a global class.
fn prototype<'js>(ctx: &Ctx<'js>, class: &str) -> rquickjs::Result<Object<'js>> {
    ctx.globals().get::<_, Object>(class)?.get("prototype")
}

fn receiver<'js>(call: &Call<'_, 'js>) -> Result<Value<'js>> {
    let this = call.this();
    if this.is_null() || this.is_undefined() {
        bail!(Type, "a locale method was called on null or undefined");
    }
    Ok(this)
}

/// QuickJS's own version does not pass the locale and options on to the elements.
fn format_elements<'js>(call: &Call<'_, 'js>) -> Result<Value<'js>> {
    let ctx = call.ctx();
    let elements: Object = receiver(call)?.get()?;
    let texts = Array::new(ctx.clone())?;
    for index in 0..to_number(elements.get("length")?)? as u32 {
        let element: Value = elements.get(index)?;
        if element.is_null() || element.is_undefined() {
            texts.as_object().set(index, "")?;
            continue;
        }
        let method: Function = holder_of_methods(&element)?.get("toLocaleString")?;
        let text: Coerced<rquickjs::String> =
            method.call((This(element), call.arg(0), call.arg(1)))?;
        texts.as_object().set(index, text.0)?;
    }
    Ok(apply("arrayJoin", &texts)?)
}

/// The value itself, or the prototype of a primitive.
fn holder_of_methods<'js>(value: &Value<'js>) -> Result<Object<'js>> {
    let class = match value.as_object() {
        Some(object) => return Ok(object.clone()),
        None if value.is_number() => "Number",
        None if value.is_big_int() => "BigInt",
        None => "Object",
    };
    Ok(prototype(value.ctx(), class)?)
}
