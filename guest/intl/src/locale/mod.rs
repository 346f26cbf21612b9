//! From the `locales` argument to a locale that has data.

mod class;
mod region;

use std::rc::Rc;

use icu_locale::extensions::unicode::{Key, Keywords};
use icu_locale::{LocaleCanonicalizer, LocaleExpander};
use rquickjs::Value;

pub(crate) use self::class::LocaleObject;
pub(crate) use self::region::{Week, usual_hour_cycle};
use crate::call::{to_number, to_text};
use crate::data::{Data, Provider, Rows, columns, memo};
use crate::error::{Result, bail, quoted, refuse};
use crate::options::Options;
use crate::service;

pub(crate) type Tag = icu_locale::Locale;

#[derive(Clone)]
pub(crate) struct Locale {
    /// As much of the requested tag as there is data for.
    pub(crate) name: &'static str,
    pub(crate) data: Data,
    /// The region that `name` has or implies.
    pub(crate) region: &'static str,
    /// Whether ICU has the locale only with a script, as it has zh-MY as zh-Hans-MY.
    pub(crate) is_implied: bool,
    /// The tag's `-u-` keywords.
    requested: Option<Rc<Keywords>>,
    /// Those of them that are in effect, by key.
    used: Vec<(&'static str, &'static str)>,
}

impl Locale {
    pub(crate) const DEFAULT: Self = Self {
        name: "en-US",
        data: Data::ENGLISH,
        region: "US",
        is_implied: false,
        requested: None,
        used: Vec::new(),
    };

    /// The first of `locales` that is in the `list` of a service, or else the default.
    pub(crate) fn from_js(locales: Value<'_>, list: &'static str) -> Result<Self> {
        let mut chosen = None;
        for text in texts(locales)? {
            let key = (text, list);
            let look_up = || canonical(&key.0).map(|tag| Self::find(&tag, list));
            chosen =
                chosen.or(memo!((String, &'static str), Option<Locale>).try_get(&key, look_up)?);
        }
        Ok(chosen.unwrap_or(Self::DEFAULT))
    }

    fn find(canonical_tag: &str, list: &str) -> Option<Self> {
        let tag: Tag = canonical_tag.parse().ok()?;
        let id = tag.id.to_string();
        let mut ends = id.match_indices('-').map(|(end, _)| end).chain([id.len()]).rev();
        let row = ends.find_map(|end| Data::ROOT.get(&[list, &id[..end]]))?;
        let [name, chain, region, implied] = columns(row, '|');
        let (data, is_implied) = (Data(chain), !implied.is_empty());
        let requested =
            Some(tag.extensions.unicode.keywords).filter(|all| !all.is_empty()).map(Rc::new);
        Some(Self { name, data, region, is_implied, requested, used: Vec::new() })
    }

    /// The rules that the locale or its language has in a table, such as those for plurals.
    pub(crate) fn rules(&self, table: &'static str, kind: &'static str) -> Rc<Rows> {
        memo!([&'static str; 3], Rc<Rows>).get(&[self.name, table, kind], || {
            let (id, [language]) = (self.name.replace('-', "_"), columns(self.name, '-'));
            let set = [&id, language].iter().find_map(|name| Data::ROOT.get(&[table, kind, name]));
            Rc::new(Data::ROOT.under(&[table, "rules", set.unwrap_or("none")]))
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
        let option = options.keyword("numberingSystem")?;
        let known =
            |name: &str| Some(columns::<1>(Data::ROOT.get(&["number/digits", name])?, '|')[0]);
        let (chosen, data) = (self.setting("nu", option.as_deref(), known), self.data);
        let usual = || data.text(&["number/default"]);
        Ok(chosen.unwrap_or_else(|| memo!(Data, &'static str).get(&data, usual)))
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

fn keyword(keywords: &Keywords, key: &str) -> Option<String> {
    Some(keywords.get(&key.parse::<Key>().ok()?)?.to_string())
}

/// Knows each language's likely script and region. Its tables are loaded when first needed.
struct Expander;

impl AsRef<LocaleExpander> for Expander {
    fn as_ref(&self) -> &LocaleExpander {
        let load = || LocaleExpander::try_new_extended_unstable(&Provider::default());
        let load = || &*Box::leak(Box::new(load().expect("the archive has the tables")));
        memo!((), &'static LocaleExpander).get(&(), load)
    }
}

pub(crate) fn parse(text: &str) -> Result<Tag> {
    let Ok(mut tag) = text.parse::<Tag>() else {
        bail!(Range, "the locale {} is not a tag such as \"en-US\"", quoted(text));
    };
    let mut variants = tag.id.variants.iter().map(|variant| variant.to_string());
    let in_keyword = keyword(&tag.extensions.unicode.keywords, "va");
    if variants.any(|it| it == "posix") || in_keyword.is_some_and(|it| it == "posix") {
        refuse!("the variant POSIX", "use \"en-US\", with useGrouping: false for plain numbers");
    }
    LocaleCanonicalizer::new_with_expander(Expander).canonicalize(&mut tag);
    Ok(tag)
}

/// A language may have five to eight letters, as "default" has. None does, and ICU4X refuses them.
fn canonical(text: &str) -> Result<String> {
    let (language, rest) = text.split_at(text.find('-').unwrap_or(text.len()));
    if matches!(language.len(), 5..=8) && language.bytes().all(|it| it.is_ascii_alphabetic()) {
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
    tags.retain(|tag| Locale::find(tag, list).is_some());
    Ok(tags)
}

fn texts(locales: Value<'_>) -> Result<Vec<String>> {
    let text = |value: Value<'_>| match value.is_string() || value.is_object() {
        true => to_text(value),
        false => bail!(Type, "a locale must be a string such as \"en-US\", or undefined"),
    };
    if locales.is_string() || locales.is_null() || service::is::<LocaleObject>(&locales) {
        return Ok(vec![text(locales)?]);
    }
    // As in Node, anything else is a list, and is empty if it has no length.
    let Some(list) = locales.as_object() else { return Ok(Vec::new()) };
    let length = to_number(list.get("length")?)? as u32;
    (0..length).map(|index| text(list.get(index)?)).collect()
}
