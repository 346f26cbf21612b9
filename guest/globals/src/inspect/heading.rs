//! What is written before an object's entries: its class, its size, and any text that it stands
//! for.

use fuelcell_realm::{Kind, Remaining, engine, intrinsics, text_of, well_formed};
use rquickjs::atom::PredefinedAtom;
use rquickjs::{Atom, Coerced, Object, Result, Value};

use super::{layout, primitive};

pub(super) struct Heading {
    /// Text that can stand without braces, such as `[Function: f]` or a date.
    pub label: String,
    /// The text before the entries, such as `Map(2) {`.
    pub opening: String,
    /// All that is shown of an object that lies too deep, such as `[Object]`.
    pub collapsed: String,
    /// Whether there is something to show besides properties.
    pub has_contents: bool,
    pub is_list: bool,
    pub is_error: bool,
}

impl Heading {
    /// For an error, this also changes `keys`, the properties that will be shown.
    pub(super) fn of<'js>(
        object: &Object<'js>,
        kind: Kind,
        keys: &mut Vec<Value<'js>>,
        indent: usize,
    ) -> Result<Self> {
        // Made for every object, this call also has the engine check the stack at each level of our
        // recursion.
        let inherits_from_error: bool = intrinsics::apply("inheritsFromError", object)?;
        let class = Class::of(object)?;
        let fallback = match kind {
            Kind::Array
            | Kind::Map
            | Kind::Set
            | Kind::Date
            | Kind::RegExp
            | Kind::Error
            | Kind::Promise => kind.name(),
            _ => "Object",
        };
        let name = class.title(fallback, "");
        let mut heading = Self {
            label: String::new(),
            opening: "{".into(),
            collapsed: if class.name.is_some() { format!("[{name}]") } else { name.clone() },
            has_contents: false,
            is_list: matches!(kind, Kind::Array | Kind::TypedArray),
            is_error: false,
        };
        let unless_usual =
            |text: String| if name == fallback { text } else { format!("{name} {text}") };
        match kind {
            Kind::Array | Kind::TypedArray | Kind::Map | Kind::Set => {
                let size = size(object, kind)?;
                let title = class.title(fallback, &format!("({size})"));
                let bracket = if heading.is_list { '[' } else { '{' };
                heading.opening =
                    if name == "Array" { "[".into() } else { format!("{title} {bracket}") };
                heading.has_contents = size > 0;
            }
            Kind::Arguments => heading.opening = "[Arguments] {".into(),
            Kind::MapIterator | Kind::SetIterator => {
                let collection = if kind == Kind::MapIterator { "Map" } else { "Set" };
                let yields =
                    if Remaining::of(object)?.half.is_some() { "Iterator" } else { "Entries" };
                heading.opening = format!("[{collection} {yields}] {{");
                heading.has_contents = true;
            }
            Kind::ArrayBuffer | Kind::DataView | Kind::Promise | Kind::WeakCollection => {
                heading.opening = format!("{name} {{");
                heading.has_contents = true;
            }
            Kind::Date if intrinsics::apply::<f64>("dateTime", object)?.is_nan() => {
                heading.label = unless_usual("Invalid Date".into());
            }
            Kind::Date => heading.label = unless_usual(intrinsics::apply("dateText", object)?),
            Kind::RegExp => {
                heading.label =
                    unless_usual(well_formed(&intrinsics::apply("regExpText", object)?)?);
                heading.collapsed.clone_from(&heading.label);
            }
            _ if object.is_function() => heading.label = function_label(object, kind, &class)?,
            _ if kind == Kind::Error || inherits_from_error => {
                heading.label = layout::indent_rest(&error_label(object, &class, keys)?, indent);
                heading.is_error = true;
            }
            _ => match unbox(object, kind)? {
                Some(value) => {
                    let type_name = kind.name();
                    let subclass = class.name.iter().find(|name| *name != type_name);
                    let subclass = subclass.map(|name| format!(" ({name})")).unwrap_or_default();
                    heading.label = format!(
                        "[{type_name}{subclass}: {}]",
                        primitive::show(&value, 0, usize::MAX)?
                    );
                }
                None => heading.opening = unless_usual("{".into()),
            },
        }
        Ok(heading)
    }

    pub(super) fn closing(&self) -> &'static str {
        if self.is_list { "]" } else { "}" }
    }

    /// The whole text of an object that has no entries.
    pub(super) fn alone(self) -> String {
        if self.label.is_empty() {
            format!("{}{}", self.opening, self.closing())
        } else {
            self.label
        }
    }
}

/// The number of items in an array, a typed array, a Map or a Set.
pub(super) fn size(object: &Object<'_>, kind: Kind) -> Result<usize> {
    let size: f64 = match kind {
        Kind::Map => intrinsics::apply("mapSize", object)?,
        Kind::Set => intrinsics::apply("setSize", object)?,
        Kind::TypedArray => intrinsics::apply("typedArrayLength", object)?,
        _ => object.get(PredefinedAtom::Length)?,
    };
    Ok(size as usize)
}

/// The primitive inside a wrapper such as `new Number(1)`.
fn unbox<'js>(object: &Object<'js>, kind: Kind) -> Result<Option<Value<'js>>> {
    let read = match kind {
        Kind::BigInt => "bigIntValue",
        Kind::Boolean => "booleanValue",
        Kind::Number => "numberValue",
        Kind::String => "stringValue",
        Kind::Symbol => "symbolValue",
        _ => return Ok(None),
    };
    intrinsics::apply(read, object).map(Some)
}

/// The class whose prototype `object` is.
pub(super) fn owning_class<'js>(object: &Object<'js>) -> Result<Option<Object<'js>>> {
    let constructor = engine::own_value(object, "constructor")?.filter(Value::is_function);
    let Some(class) = constructor.and_then(Value::into_object) else { return Ok(None) };
    let prototype: Value = class.get(PredefinedAtom::Prototype)?;
    Ok((prototype == *object.as_value()).then_some(class))
}

/// A property that is a string; otherwise the empty one.
fn string_at(object: &Object<'_>, key: PredefinedAtom) -> Result<String> {
    object.get::<_, Value>(key)?.as_string().map_or(Ok(String::new()), well_formed)
}

struct Class {
    /// The name of the nearest constructor that has one.
    name: Option<String>,
    /// `Symbol.toStringTag`, where it adds something.
    tag: Option<String>,
}

impl Class {
    fn of(object: &Object<'_>) -> Result<Self> {
        let mut name = None;
        let mut ancestor = engine::prototype(object)?;
        let has_prototype = ancestor.is_some();
        while let Some(prototype) = ancestor {
            if let Some(constructor) = owning_class(&prototype)? {
                name = Some(string_at(&constructor, PredefinedAtom::Name)?)
                    .filter(|name| !name.is_empty());
            }
            ancestor = if name.is_some() { None } else { engine::prototype(&prototype)? };
        }
        if has_prototype && name.is_none() {
            name = Some("Object <[Object: null prototype] {}>".into());
        }

        let key = Atom::from_predefined(object.ctx().clone(), PredefinedAtom::SymbolToStringTag)
            .to_value()?;
        let is_listed = engine::own_property(object, &key)?.is_some_and(|tag| tag.enumerable);
        let tag = string_at(object, PredefinedAtom::SymbolToStringTag)?;
        let adds_something = !is_listed && !tag.is_empty() && name.as_ref() != Some(&tag);
        Ok(Self { name, tag: adds_something.then_some(tag) })
    }

    fn title(&self, fallback: &str, size: &str) -> String {
        let mut title = match &self.name {
            Some(name) => format!("{name}{size}"),
            None => format!("[{fallback}{size}: null prototype]"),
        };
        if let Some(tag) = &self.tag {
            title.extend([" [", tag, "]"]);
        }
        title
    }
}

fn function_label(function: &Object<'_>, kind: Kind, class: &Class) -> Result<String> {
    let name = string_at(function, PredefinedAtom::Name)?;
    let source = well_formed(&intrinsics::apply("functionText", function)?)?;
    let after_keyword = source.strip_prefix("class").and_then(|rest| rest.chars().next());
    if function.is_constructor()
        && after_keyword.is_some_and(|next| next.is_whitespace() || "{/".contains(next))
    {
        let parent = engine::prototype(function)?
            .map(|parent| string_at(&parent, PredefinedAtom::Name))
            .transpose()?;
        let extends =
            parent.filter(|parent| !parent.is_empty()).map(|parent| format!(" extends {parent}"));
        let name = if name.is_empty() { "(anonymous)" } else { &name };
        return Ok(format!("[class {name}{}]", extends.unwrap_or_default()));
    }
    let flavour = match kind {
        Kind::AsyncFunction | Kind::AsyncGeneratorFunction | Kind::GeneratorFunction => kind.name(),
        _ => "Function",
    };
    let orphan = if class.name.is_none() { " (null prototype)" } else { "" };
    Ok(if name.is_empty() {
        format!("[{flavour}{orphan} (anonymous)]")
    } else {
        format!("[{flavour}{orphan}: {name}]")
    })
}

/// `Name: message`. Keys that would repeat it are dropped, and the hidden `cause` and `errors` are
/// added.
fn error_label<'js>(
    error: &Object<'js>,
    class: &Class,
    keys: &mut Vec<Value<'js>>,
) -> Result<String> {
    let mut name = string_at(error, PredefinedAtom::Name)?;
    let message: Value = error.get(PredefinedAtom::Message)?;
    let message =
        if message.get::<Coerced<bool>>()?.0 { text_of(&message)? } else { String::new() };
    // A subclass that sets no name of its own is still worth naming.
    if let Some(class) = &class.name
        && (class.ends_with("Error") || class == "DOMException")
        && !name.contains(class)
    {
        name = if class.contains(&name) { class.clone() } else { format!("{class} [{name}]") };
    }

    let key = |name| Atom::from_str(error.ctx().clone(), name)?.to_value();
    let repeated = [key("name")?, key("message")?, key("stack")?];
    keys.retain(|key| !repeated.contains(key));
    for hidden in [key("cause")?, key("errors")?] {
        if !keys.contains(&hidden) && engine::own_property(error, &hidden)?.is_some() {
            keys.push(hidden);
        }
    }
    Ok(if message.is_empty() { name } else { format!("{name}: {message}") })
}
