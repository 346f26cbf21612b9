//! The entries between an object's brackets: what it holds, then its properties.

use fuelcell_realm::engine::{self, Property};
use fuelcell_realm::{Entries, Kind, Remaining, well_formed};
use rquickjs::promise::PromiseState;
use rquickjs::{ArrayBuffer, Object, Result, Value};

use super::layout::Block;
use super::primitive::{self, more, plural};
use super::{Inspector, heading};

/// A longer list is shown without its named properties, as finding them means listing every index.
const MAX_LISTED_ITEMS: usize = 10_000;

/// An object's own keys.
pub(super) struct Keys<'js> {
    /// The first indices of a list that are not holes.
    indices: Vec<usize>,
    pub named: Vec<Value<'js>>,
}

impl<'js> Inspector<'js> {
    pub(super) fn keys(&self, object: &Object<'js>, kind: Kind) -> Result<Keys<'js>> {
        if matches!(kind, Kind::Array | Kind::TypedArray) {
            let length = heading::size(object, kind)?;
            let shown = 0..length.min(self.options.max_items);
            if length > MAX_LISTED_ITEMS
                && shown.clone().all(|at| object.contains_key(at as u32).unwrap_or(false))
            {
                return Ok(Keys { indices: shown.collect(), named: Vec::new() });
            }
        }
        let mut keys = engine::own_keys(object, self.options.show_hidden)?;
        let has_items = matches!(kind, Kind::Array | Kind::TypedArray | Kind::String);
        // Indices come first, in order.
        let named = keys.split_off(if has_items {
            keys.partition_point(|key| index(key).is_some())
        } else {
            0
        });
        Ok(Keys {
            indices: keys.iter().take(self.options.max_items).filter_map(index).collect(),
            named,
        })
    }

    pub(super) fn property(
        &mut self,
        object: &Object<'js>,
        key: &Value<'js>,
        indent: usize,
    ) -> Result<String> {
        let property = engine::own_property(object, key)?;
        let name =
            primitive::key(key, property.as_ref().is_none_or(|property| property.enumerable))?;
        Ok([&name, ": ", &self.property_value(property, indent)?].concat())
    }

    fn property_value(&mut self, property: Option<Property<'js>>, indent: usize) -> Result<String> {
        Ok(match property {
            None => "undefined".into(),
            Some(Property { has_getter: true, has_setter: true, .. }) => "[Getter/Setter]".into(),
            Some(Property { has_getter: true, .. }) => "[Getter]".into(),
            Some(Property { has_setter: true, .. }) => "[Setter]".into(),
            Some(Property { value, .. }) => self.value(&value, indent)?,
        })
    }

    pub(super) fn contents(
        &mut self,
        object: &Object<'js>,
        kind: Kind,
        keys: &Keys,
        indent: usize,
    ) -> Result<Vec<String>> {
        match kind {
            Kind::Array | Kind::TypedArray => {
                self.items(object, heading::size(object, kind)?, &keys.indices, indent)
            }
            Kind::Map | Kind::Set => {
                self.limited(Entries::of(object)?, heading::size(object, kind)?, |this, entry| {
                    let [key, value] = entry?;
                    let key = this.value(&key, indent)?;
                    Ok(if kind == Kind::Set {
                        key
                    } else {
                        format!("{key} => {}", this.value(&value, indent)?)
                    })
                })
            }
            Kind::MapIterator | Kind::SetIterator => {
                let Remaining { entries, half } = Remaining::of(object)?;
                self.limited(entries.iter(), entries.len(), |this, entry| match half {
                    Some(half) => this.value(&entry[half], indent),
                    None => {
                        let pair = [this.value(&entry[0], indent)?, this.value(&entry[1], indent)?];
                        let block = Block {
                            label: "",
                            opening: "[",
                            closing: "]",
                            indent,
                            options: this.options,
                        };
                        Ok(block.on_one_line(&pair).unwrap_or_else(|| block.on_many_lines(&pair)))
                    }
                })
            }
            Kind::Promise => Ok(vec![match object.as_promise().map(|promise| promise.state()) {
                Some(PromiseState::Resolved) => {
                    self.value(&engine::promise_result(object)?, indent)?
                }
                Some(PromiseState::Rejected) => {
                    format!("<rejected> {}", self.value(&engine::promise_result(object)?, indent)?)
                }
                _ => "<pending>".into(),
            }]),
            Kind::ArrayBuffer => Ok(self.bytes(object)),
            Kind::DataView => ["byteLength", "byteOffset", "buffer"]
                .iter()
                .map(|&name| Ok(format!("[{name}]: {}", self.value(&object.get(name)?, indent)?)))
                .collect(),
            Kind::WeakCollection => Ok(vec!["<items unknown>".into()]),
            _ => Ok(Vec::new()),
        }
    }

    /// The items of a list. A run of holes counts as one.
    fn items(
        &mut self,
        list: &Object<'js>,
        length: usize,
        indices: &[usize],
        indent: usize,
    ) -> Result<Vec<String>> {
        let (mut entries, mut next) = (Vec::new(), 0);
        let mut indices = indices.iter().copied().peekable();
        while next < length && entries.len() < self.options.max_items {
            if indices.next_if_eq(&next).is_some() {
                entries.push(self.property_value(item_at(list, next)?, indent)?);
                next += 1;
            } else {
                let holes =
                    indices.peek().map_or(length, |&index| index).saturating_sub(next).max(1);
                entries.push(format!("<{holes} empty item{}>", plural(holes)));
                next += holes;
            }
        }
        entries.extend((next < length).then(|| more(length - next, "item")));
        Ok(entries)
    }

    fn limited<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        count: usize,
        mut show: impl FnMut(&mut Self, T) -> Result<String>,
    ) -> Result<Vec<String>> {
        let shown = count.min(self.options.max_items);
        let mut entries: Vec<_> =
            items.take(shown).map(|item| show(self, item)).collect::<Result<_>>()?;
        entries.extend((shown < count).then(|| more(count - shown, "item")));
        Ok(entries)
    }

    #[expect(unsafe_code, reason = "borrows the engine's memory")]
    fn bytes(&self, buffer: &Object<'js>) -> Vec<String> {
        let attached = ArrayBuffer::from_object(buffer.clone());
        // SAFETY: No JavaScript runs while the bytes are formatted.
        let Some(bytes) = attached.as_ref().and_then(|it| unsafe { it.as_bytes() }) else {
            buffer.ctx().catch();
            return vec!["(detached)".into(), "[byteLength]: 0".into()];
        };
        vec![
            format!("[Uint8Contents]: <{}>", primitive::bytes(bytes, self.options.max_items)),
            format!("[byteLength]: {}", bytes.len()),
        ]
    }
}

/// Whether a list starts with `count` numbers.
pub(super) fn all_numeric(list: &Object<'_>, count: usize) -> Result<bool> {
    for index in 0..count {
        if !item_at(list, index)?
            .is_some_and(|item| item.value.is_number() || item.value.is_big_int())
        {
            return Ok(false);
        }
    }
    Ok(true)
}

fn item_at<'js>(list: &Object<'js>, index: usize) -> Result<Option<Property<'js>>> {
    engine::own_property(list, &Value::new_number(list.ctx().clone(), index as f64))
}

fn index(key: &Value<'_>) -> Option<usize> {
    if let Some(index) = key.as_int() {
        return Some(index as usize);
    }
    let text = well_formed(key.as_string()?).ok()?;
    let index =
        text.parse::<u32>().ok().filter(|&index| index < u32::MAX && index.to_string() == text)?;
    Some(index as usize)
}
