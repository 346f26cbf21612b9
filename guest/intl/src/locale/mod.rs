//! From the `locales` argument to a locale that has data.

mod class;

use std::rc::Rc;

use icu_locale::extensions::unicode::{Key, Keywords};
use icu_locale::{LanguageIdentifier, LocaleCanonicalizer, LocaleExpander};
use rquickjs::Value;

pub(crate) use self::class::LocaleObject;
use crate::call::{to_number, to_text};
use crate::data::{Data, Memo};
use crate::error::{Error, Result, quoted};
use crate::options::Options;
use crate::service;

pub(crate) type Tag = icu_locale::Locale;

#[derive(Clone)]
pub(crate) struct Locale {
    /// As much of the requested tag as there is data for.
    pub(crate) name: &'static str,
    pub(crate) data: Data,
    /// Whether ICU has the locale only with a script, as it has zh-MY as zh-Hans-MY.
    pub(crate) is_implied: bool,
    /// The tag's `-u-` keywords.
    requested: Option<Rc<Keywords>>,
    /// Those of them that are in effect, by key.
    used: Vec<(&'static str, &'static str)>,
}

impl Default for Locale {
    fn default() -> Self {
        Self {
            name: "en-US",
            data: Data::ENGLISH,
            is_implied: false,
            requested: None,
            used: Vec::new(),
        }
    }
}

impl Locale {
    /// The first of `locales` that is in the `list` of a service, or else the default.
    pub(crate) fn from_js(locales: Value<'_>, list: &'static str) -> Result<Self> {
        thread_local! {
            static FOUND: Memo<(String, &'static str), Option<Option<Locale>>> = const { Memo::new() };
        }
        let mut chosen = None;
        for text in texts(locales)? {
            let look_up = |(text, _): &(String, _)| Some(Self::find(&parse(text).ok()?, list));
            let found = Memo::get(&FOUND, (text.clone(), list), look_up);
            // The invalid tag is parsed again for its error, unless it is only out of the ordinary.
            chosen = chosen.or(found.map_or_else(|| canonical(&text).map(|_| None), Ok)?);
        }
        Ok(chosen.unwrap_or_default())
    }

    pub(crate) fn find(tag: &Tag, list: &str) -> Option<Self> {
        let id = tag.id.to_string();
        let mut ends = id.match_indices('-').map(|(end, _)| end).chain([id.len()]).rev();
        let row = ends.find_map(|end| Data::ROOT.get(&[list, &id[..end]]))?;
        let (name, chain) = row.split_once(['|', '~'])?;
        let keywords = Some(&tag.extensions.unicode.keywords).filter(|all| !all.is_empty());
        let requested = keywords.cloned().map(Rc::new);
        Some(Self {
            name,
            data: Data(chain),
            is_implied: row.contains('~'),
            requested,
            used: Vec::new(),
        })
    }

    /// The value of an option, or else of the tag's keyword `key`, of those that are `supported`.
    pub(crate) fn setting(
        &mut self,
        key: &'static str,
        option: Option<&str>,
        supported: impl Fn(&str) -> Option<&'static str>,
    ) -> Option<&'static str> {
        let in_tag = self.requested.as_ref().and_then(|keywords| keyword(keywords, key));
        let in_tag =
            in_tag.and_then(|value| supported(if value.is_empty() { "true" } else { &value }));
        let chosen = option.and_then(&supported).or(in_tag);
        self.used.extend(in_tag.filter(|_| chosen == in_tag).map(|value| (key, value)));
        chosen
    }

    pub(crate) fn numbering_system(&mut self, options: &Options<'_>) -> Result<&'static str> {
        thread_local! {
            static USUAL: Memo<Data, &'static str> = const { Memo::new() };
            static NAMED: Memo<String, Option<&'static str>> = const { Memo::new() };
        }
        let find = |name: &String| numbering_systems().find(|known| known == name);
        let known = |name: &str| Memo::get(&NAMED, name.into(), find);
        let chosen = self.setting("nu", options.keyword("numberingSystem")?.as_deref(), known);
        Ok(chosen
            .unwrap_or_else(|| Memo::get(&USUAL, self.data, |data| data.text(&["number/default"]))))
    }

    /// The tag as `resolvedOptions()` gives it.
    pub(crate) fn tag(&self) -> String {
        let mut used = self.used.clone();
        used.sort_unstable();
        let words =
            used.iter().flat_map(|&(key, value)| [key, value]).filter(|word| *word != "true");
        let marker = (!used.is_empty()).then_some("u");
        [self.name].into_iter().chain(marker).chain(words).collect::<Vec<_>>().join("-")
    }
}

pub(crate) fn numbering_systems() -> impl Iterator<Item = &'static str> {
    Data::ROOT.under(&["number/digits"]).into_iter().map(|(name, _)| name)
}

pub(crate) fn keyword(keywords: &Keywords, key: &str) -> Option<String> {
    Some(keywords.get(&key.parse::<Key>().ok()?)?.to_string())
}

/// The region that a tag names or implies.
pub(crate) fn likely_region(id: &LanguageIdentifier) -> String {
    let mut id = id.clone();
    LocaleExpander::new_extended().maximize(&mut id);
    id.region.map_or("001".into(), |region| region.to_string())
}

pub(crate) fn parse(text: &str) -> Result<Tag> {
    let mut tag = text.parse().map_err(|_| {
        Error::Range(format!("the locale {} is not a tag such as \"en-US\"", quoted(text)))
    })?;
    LocaleCanonicalizer::new_extended().canonicalize(&mut tag);
    Ok(tag)
}

/// A language may have five to eight letters, as "default" has. None does, and ICU4X refuses them.
fn canonical(text: &str) -> Result<String> {
    let (language, rest) = text.split_at(text.find('-').unwrap_or(text.len()));
    if (5..=8).contains(&language.len()) && language.bytes().all(|byte| byte.is_ascii_alphabetic())
    {
        return Ok(language.to_lowercase() + &parse(&format!("und{rest}"))?.to_string()[3..]);
    }
    Ok(parse(text)?.to_string())
}

/// The answer of `Intl.getCanonicalLocales`.
pub(crate) fn canonical_tags(locales: Value<'_>) -> Result<Vec<String>> {
    let mut seen = std::collections::BTreeSet::new();
    let mut tags =
        texts(locales)?.iter().map(|text| canonical(text)).collect::<Result<Vec<_>>>()?;
    tags.retain(|tag| seen.insert(tag.clone()));
    Ok(tags)
}

/// The answer of `supportedLocalesOf`.
pub(crate) fn supported_among(locales: Value<'_>, list: &str) -> Result<Vec<String>> {
    let mut tags = canonical_tags(locales)?;
    tags.retain(|tag| parse(tag).is_ok_and(|tag| Locale::find(&tag, list).is_some()));
    Ok(tags)
}

fn texts(locales: Value<'_>) -> Result<Vec<String>> {
    let text = |value: Value<'_>| match value.is_string() || value.is_object() {
        true => to_text(value),
        false => {
            Err(Error::Type("a locale must be a string such as \"en-US\", or undefined".into()))
        }
    };
    if locales.is_string() || locales.is_null() || service::is::<LocaleObject>(&locales) {
        return Ok(vec![text(locales)?]);
    }
    // As in Node, anything else is a list, and is empty if it has no length.
    let Some(list) = locales.as_object() else { return Ok(Vec::new()) };
    let length = to_number(&list.get("length")?)? as u32;
    (0..length).map(|index| text(list.get(index)?)).collect()
}
