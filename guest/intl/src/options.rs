//! The `options` argument.

use std::ops::RangeInclusive;

use rquickjs::{Coerced, Object, Value};

use crate::call::{to_bytes, to_number, to_text};
use crate::error::{Result, bail, quoted, refuse};

/// The widths in which names come.
pub(crate) const WIDTHS: &[&str] = &["long", "short", "narrow"];

type Choices<'a> = &'a [&'static str];

#[derive(Default)]
pub(crate) struct Options<'js>(Option<Object<'js>>);

impl<'js> Options<'js> {
    pub(crate) fn from_js(value: Value<'js>) -> Result<Self> {
        if value.is_null() {
            bail!(Type, "options must be an object or undefined, not null");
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

    pub(crate) fn choice(&self, name: &str, choices: Choices) -> Result<Option<&'static str>> {
        self.get(name)?.map(|value| choose(name, value, choices)).transpose()
    }

    /// Like [`Self::choice`], with the first choice as the default.
    pub(crate) fn one_of(&self, name: &str, choices: Choices) -> Result<&'static str> {
        Ok(self.choice(name, choices)?.unwrap_or(choices[0]))
    }

    pub(crate) fn integer(&self, name: &str, range: RangeInclusive<i16>) -> Result<Option<i16>> {
        let Some(value) = self.get(name)? else { return Ok(None) };
        let (number, min, max) = (to_number(value)?, *range.start(), *range.end());
        if !(f64::from(min)..=f64::from(max)).contains(&number) {
            bail!(Range, "{name} must be from {min} to {max}");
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
            bail!(Range, "{} is no valid {name}", quoted(&text));
        }
        Ok(Some(text.to_lowercase()))
    }
}

/// Finds `String(value)` among the `choices` for the option `name`.
pub(crate) fn choose(name: &str, value: Value<'_>, choices: Choices) -> Result<&'static str> {
    let given = to_bytes(value)?;
    let given: &[u8] = given.as_ref();
    if let Some(choice) = choices.iter().find(|choice| choice.as_bytes() == given) {
        return Ok(choice);
    }
    let given = quoted(&String::from_utf8_lossy(given));
    refuse!("{name} {given}", format!("use one of: {}", choices.join(", ")))
}

pub(crate) fn among(choices: Choices, text: &str) -> Option<&'static str> {
    choices.iter().copied().find(|choice| *choice == text)
}

/// The place of a choice that was made among `choices`.
pub(crate) fn place(choices: Choices, choice: &str) -> usize {
    choices.iter().take_while(|other| **other != choice).count()
}
