//! Writes engine values as JSON, refusing those that would lose their content in silence.

use std::collections::BTreeSet;

use rquickjs::Value;
use rquickjs::function::This;

use crate::MAX_DEPTH;
use crate::exotic::{self, Form};
use crate::invalid::{Result, Slot, WriteError, check_map_keys, describe, invalid, tag, within};
use crate::layouts::{Layout, Layouts};
use crate::quote::quote;
use crate::raw::{Key, Kind, Raw, Text};

/// Writes like `JSON.stringify`, with a form for the built-in types that it turns into `{}`.
pub struct Writer {
    layouts: Layouts,
    to_json: Key,
}

/// What a value is for, which decides what becomes of NaN and the infinities.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// They are invalid: a tool would act on them.
    Arguments,
    /// They become text, so that the rest of the result is not lost.
    Result,
    /// They become null, as in `JSON.stringify`. Anything but plain data is invalid.
    Plain,
}

impl Writer {
    pub fn new() -> rquickjs::Result<Self> {
        Ok(Self { layouts: Layouts::new(), to_json: Key::new(&Raw::latin1(b"toJSON")?)? })
    }

    /// Writes one value as itself, and several as an array. Script code may run meanwhile.
    pub fn write(&self, values: &[Value<'_>], role: Role, max_bytes: usize) -> Result<String> {
        let out = String::with_capacity(64);
        let mut job = Job { writer: self, role, max_bytes, out, ancestors: Vec::new() };
        if let [value] = values {
            if !job.value(&value.into(), Slot::Whole)? {
                if !value.is_undefined() && (value.is_function() || !value.is_object()) {
                    return Err(invalid(if value.is_symbol() { "a symbol" } else { "a function" }));
                }
                job.out.push_str("null");
            }
        } else {
            job.ancestors.push(0);
            job.list(values.len() as u32, |index| Ok((&values[index as usize]).into()))?;
        }
        job.check_size(0)?;
        Ok(job.out)
    }

    /// Writes just as `JSON.stringify` does, or gives up. No script code runs meanwhile.
    pub fn stringify(&self, object: &Raw, max_bytes: usize) -> Option<String> {
        let (out, ancestors) = (String::with_capacity(128), Vec::new());
        let mut job = Job { writer: self, role: Role::Plain, max_bytes, out, ancestors };
        job.value(object, Slot::Whole).ok()?;
        // This character may stand for a lone surrogate, which `JSON.stringify` would keep.
        Some(job.out).filter(|out| out.is_ascii() || !out.contains(char::REPLACEMENT_CHARACTER))
    }
}

struct Job<'a> {
    writer: &'a Writer,
    role: Role,
    max_bytes: usize,
    out: String,
    ancestors: Vec<usize>,
}

impl Job<'_> {
    #[inline]
    fn check_size(&self, more: usize) -> Result<()> {
        if self.out.len() + more > self.max_bytes {
            Err(WriteError::TooLarge.into())
        } else {
            Ok(())
        }
    }

    /// Returns false, having written nothing, for a value that JSON leaves out.
    #[inline]
    fn value(&mut self, value: &Raw, slot: Slot<'_>) -> Result<bool> {
        let written = match value.kind() {
            Kind::Object => self.object(value, slot),
            kind => self.primitive(value, kind),
        };
        written.map_err(|error| within(error, slot))
    }

    fn primitive(&mut self, value: &Raw, kind: Kind) -> Result<bool> {
        match kind {
            Kind::Absent | Kind::Object => return Ok(false),
            Kind::Null => self.out.push_str("null"),
            Kind::Bool(true) => self.out.push_str("true"),
            Kind::Bool(false) => self.out.push_str("false"),
            Kind::Int(int) => self.out.push_str(itoa::Buffer::new().format(int)),
            Kind::Float(float) if write_cents(float, &mut self.out) => {}
            Kind::Float(float) => {
                let mut buffer = ryu_js::Buffer::new();
                let text = buffer.format(float);
                match (float.is_finite(), self.role) {
                    (true, _) => self.out.push_str(text),
                    (false, Role::Result) => quote(Text::Latin1(text.as_bytes()), &mut self.out),
                    (false, Role::Plain) => self.out.push_str("null"),
                    (false, Role::Arguments) => return Err(invalid(text)),
                }
            }
            Kind::BigInt if self.role == Role::Plain => return Err(invalid("a BigInt")),
            Kind::BigInt => self.out.push_str(&value.to_text()?),
            Kind::String => self.string(value)?,
        }
        Ok(true)
    }

    #[inline]
    fn string(&mut self, value: &Raw) -> Result<()> {
        value.with_text(|text| {
            self.check_size(text.len())?;
            quote(text, &mut self.out);
            Ok(())
        })?
    }

    fn object(&mut self, object: &Raw, slot: Slot<'_>) -> Result<bool> {
        if self.role == Role::Plain {
            return if object.is_plain_data() {
                self.converted(object)
            } else {
                Err(invalid("special"))
            };
        }
        let to_json = object.get(&self.writer.to_json)?;
        if !matches!(to_json.kind(), Kind::Object) {
            return self.converted(object);
        }
        let Some(to_json) = to_json.to_value().into_function() else {
            return self.converted(object);
        };
        let key = match slot {
            Slot::Whole => String::new(),
            Slot::Index(index) => index.to_string(),
            Slot::Name(name) => name.to_text()?,
        };
        let json: Value = to_json.call((This(object.to_value()), key))?;
        if json.is_null() && object.class() == fuelcell_realm::Kind::Date {
            return Err(invalid("an invalid Date"));
        }
        self.converted(&Raw::from(&json))
    }

    /// Writes a value whose `toJSON` has had its turn.
    fn converted(&mut self, value: &Raw) -> Result<bool> {
        let form = match value.kind() {
            Kind::Object => Form::of(value)?,
            kind => return self.primitive(value, kind),
        };
        match form {
            Form::Absent => return Ok(false),
            Form::Promise => return Err(invalid("a promise")),
            Form::Opaque => return Err(invalid(&describe(value)?)),
            Form::Inner(built_in) => return self.converted(&exotic::inner(value, built_in)?),
            Form::Error => return self.converted(&exotic::name_and_message(value)?),
            _ if self.ancestors.contains(&value.identity()) => return Err(invalid("a cycle")),
            _ if self.ancestors.len() == MAX_DEPTH => return Err(WriteError::TooDeep.into()),
            _ => self.ancestors.push(value.identity()),
        }
        if form == Form::List {
            self.list(value.length()?, |index| value.at(index))?;
        } else if form == Form::Set {
            let items = exotic::entries(value)?;
            self.list(items.len() as u32, |index| Ok(items[index as usize].0.clone()))?;
        } else if form == Form::Map {
            let entries = exotic::entries(value)?;
            check_map_keys(&entries)?;
            self.record(entries.into_iter().map(Ok))?;
        } else if let Some(layout) = self.writer.layouts.find(value) {
            self.laid_out(value, &layout)?;
        } else {
            let keys = value.own_keys()?;
            self.writer.layouts.learn(value, &keys)?;
            // A tag marks a class such as URLSearchParams, whose content is private.
            if keys.is_empty() && self.role != Role::Plain && tag(value)?.is_some() {
                return Err(invalid(&describe(value)?));
            }
            self.record(keys.iter().map(|key| Ok((key.name()?, value.get(key)?))))?;
        }
        self.ancestors.pop();
        Ok(true)
    }

    fn list(&mut self, len: u32, item: impl Fn(u32) -> rquickjs::Result<Raw>) -> Result<()> {
        self.out.push('[');
        for index in 0..len {
            if index > 0 {
                self.out.push(',');
            }
            if !self.value(&item(index)?, Slot::Index(index))? {
                self.out.push_str("null");
            }
            self.check_size(0)?;
        }
        self.out.push(']');
        Ok(())
    }

    fn laid_out(&mut self, object: &Raw, layout: &Layout) -> Result<()> {
        self.out.push('{');
        let empty = self.out.len();
        for (index, member) in layout.members.iter().enumerate() {
            // A `toJSON` further in may have changed the object.
            let value = layout.shape.value(object, index);
            let value = value.map_or_else(|| object.get(&member.key), Ok)?;
            let start = self.out.len();
            if start > empty {
                self.out.push(',');
            }
            self.out.push_str(&member.label);
            if !self.value(&value, Slot::Name(&member.name))? {
                self.out.truncate(start);
            }
            self.check_size(0)?;
        }
        self.out.push('}');
        Ok(())
    }

    fn record(
        &mut self,
        members: impl Iterator<Item = rquickjs::Result<(Raw, Raw)>>,
    ) -> Result<()> {
        self.out.push('{');
        let empty = self.out.len();
        let mut mended_names = BTreeSet::new();
        for member in members {
            let (name, value) = member?;
            let start = self.out.len();
            if start > empty {
                self.out.push(',');
            }
            let is_wide = name.with_text(|text| {
                let is_wide = matches!(text, Text::Utf16(_));
                quote(text, &mut self.out);
                is_wide
            })?;
            // Keys that differ only in their lone surrogates would be written alike.
            if is_wide
                && self.out[start..].contains(char::REPLACEMENT_CHARACTER)
                && let Some(name) = mended_names.replace(name.to_text()?)
            {
                return Err(invalid(&format!("an object with two keys that both read {name:?}")));
            }
            self.out.push(':');
            if !self.value(&value, Slot::Name(&name))? {
                self.out.truncate(start);
            }
            self.check_size(0)?;
        }
        self.out.push('}');
        Ok(())
    }
}

/// Most fractions that people send have two decimals or fewer, and the general way to write one
/// multiplies 128-bit numbers, which wasm cannot. Returns false for any other number.
fn write_cents(float: f64, out: &mut String) -> bool {
    // No two decimals of up to 15 digits are the same double, so this one is the shortest.
    let cents = (float * 100.0).round_ties_even();
    if !(1.0..1e15).contains(&cents) || cents / 100.0 != float {
        return false;
    }
    let cents = cents as u64;
    out.push_str(itoa::Buffer::new().format(cents / 100));
    let fraction = [b'.', b'0' + (cents / 10 % 10) as u8, b'0' + (cents % 10) as u8];
    let len = if cents.is_multiple_of(100) { 0 } else { 3 - usize::from(cents.is_multiple_of(10)) };
    out.extend(fraction[..len].iter().copied().map(char::from));
    true
}
