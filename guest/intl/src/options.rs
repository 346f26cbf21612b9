//! The `options` argument, and the answer of `resolvedOptions()`.

use std::ops::RangeInclusive;

use rquickjs::object::Property;
use rquickjs::{Coerced, Ctx, IntoJs, Object, Value};

use crate::call::{to_bytes, to_number, to_text};
use crate::error::{Error, Result, quoted};

/// The widths in which names come.
pub(crate) const WIDTHS: &[&str] = &["long", "short", "narrow"];

#[derive(Default)]
pub(crate) struct Options<'js>(Option<Object<'js>>);

impl<'js> Options<'js> {
    pub(crate) fn from_js(value: Value<'js>) -> Result<Self> {
        if value.is_null() {
            return Err(Error::Type("options must be an object or undefined, not null".into()));
        }
        Ok(Self(value.into_object()))
    }

    #[inline]
    pub(crate) fn get(&self, name: &str) -> Result<Option<Value<'js>>> {
        let Some(object) = &self.0 else { return Ok(None) };
        Ok(Some(object.get::<_, Value>(name)?).filter(|value| !value.is_undefined()))
    }

    pub(crate) fn text(&self, name: &str) -> Result<Option<String>> {
        self.get(name)?.map(to_text).transpose()
    }

    pub(crate) fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.get(name)?.map(|value| Ok(value.get::<Coerced<bool>>()?.0)).transpose()
    }

    pub(crate) fn choice(
        &self,
        name: &str,
        choices: &[&'static str],
    ) -> Result<Option<&'static str>> {
        self.get(name)?.map(|value| choose(name, value, choices)).transpose()
    }

    /// Like [`Self::choice`], with the first choice as the default.
    pub(crate) fn choice_or_first(
        &self,
        name: &str,
        choices: &[&'static str],
    ) -> Result<&'static str> {
        Ok(self.choice(name, choices)?.unwrap_or(choices[0]))
    }

    pub(crate) fn integer(&self, name: &str, range: RangeInclusive<i16>) -> Result<Option<i16>> {
        let Some(value) = self.get(name)? else { return Ok(None) };
        let (number, min, max) = (to_number(&value)?, *range.start(), *range.end());
        if !(f64::from(min)..=f64::from(max)).contains(&number) {
            return Err(Error::Range(format!("{name} must be from {min} to {max}")));
        }
        Ok(Some(number as i16))
    }

    /// An option that stands for one of a tag's `-u-` keywords, such as `calendar`.
    pub(crate) fn keyword(&self, name: &str) -> Result<Option<String>> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let is_subtag = |word: &str| {
            (3..=8).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        if !text.split('-').all(is_subtag) {
            return Err(Error::Range(format!("{} is no valid {name}", quoted(&text))));
        }
        Ok(Some(text.to_lowercase()))
    }
}

/// Finds `String(value)` among the `choices` for the option `name`.
pub(crate) fn choose(
    name: &str,
    value: Value<'_>,
    choices: &[&'static str],
) -> Result<&'static str> {
    let given = to_bytes(value)?;
    let given: &[u8] = given.as_ref();
    choices.iter().copied().find(|choice| choice.as_bytes() == given).ok_or_else(|| {
        let what = format!("{name} {}", quoted(&String::from_utf8_lossy(given)));
        Error::not_among(&what, choices)
    })
}

/// The settings of a formatter, in order.
#[derive(Default)]
pub(crate) struct Resolved(Vec<(&'static str, Setting)>);

enum Setting {
    Text(String),
    Integer(i16),
    Flag(bool),
    List(Vec<&'static str>),
}

impl Resolved {
    pub(crate) fn text(&mut self, name: &'static str, text: &str) {
        self.0.push((name, Setting::Text(text.into())));
    }

    pub(crate) fn integer(&mut self, name: &'static str, integer: i16) {
        self.0.push((name, Setting::Integer(integer)));
    }

    pub(crate) fn flag(&mut self, name: &'static str, flag: bool) {
        self.0.push((name, Setting::Flag(flag)));
    }

    pub(crate) fn list(&mut self, name: &'static str, list: Vec<&'static str>) {
        self.0.push((name, Setting::List(list)));
    }

    pub(crate) fn into_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let object = Object::new(ctx.clone())?;
        for (name, setting) in self.0 {
            let value = match setting {
                Setting::Text(text) => text.into_js(ctx),
                Setting::Integer(integer) => integer.into_js(ctx),
                Setting::Flag(flag) => flag.into_js(ctx),
                Setting::List(list) => list.into_js(ctx),
            };
            object.prop(name, Property::from(value?).writable().enumerable().configurable())?;
        }
        Ok(object.into_value())
    }
}
