//! `Intl.DisplayNames`.

use icu_locale::subtags::{Region, Script};
use rquickjs::Object;

use crate::call::{put, to_text};
use crate::data::{Data, styled};
use crate::date::calendar_key;
use crate::error::{Result, bail, quoted, refuse};
use crate::locale::{Locale, parse};
use crate::number::currency_code;
use crate::options::{Options, WIDTHS};
use crate::parts::fill;
use crate::service::{Method, Service};

const TYPES: &[&str] = &["language", "region", "script", "currency", "calendar", "dateTimeField"];
/// The fields of a date that have the same name in CLDR.
const FIELDS: &[&str] =
    &["era", "year", "quarter", "month", "weekday", "day", "hour", "minute", "second"];

pub(crate) struct DisplayNames {
    locale: Locale,
    style: &'static str,
    kind: &'static str,
    fallback: &'static str,
    language_display: &'static str,
}

impl Service for DisplayNames {
    const NAME: &str = "DisplayNames";
    const METHODS: &[(&str, Method<Self>)] =
        &[("of", |this, call| call.reply(this.name(&to_text(call.arg(0))?)?))];

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let style = options.one_of("style", WIDTHS)?;
        let Some(kind) = options.choice("type", TYPES)? else {
            bail!(Type, "Intl.DisplayNames needs the option type, such as \"region\"");
        };
        let Locale { name, data, .. } = locale;
        if !matches!(kind, "currency" | "dateTimeField") && !data.has("region") {
            refuse!("the name of a {kind} in the locale {name}", "use a more common language");
        }
        let fallback = options.one_of("fallback", &["code", "none"])?;
        let language_display = options.one_of("languageDisplay", &["dialect", "standard"])?;
        Ok(Self { locale, style, kind, fallback, language_display })
    }

    fn resolve(&self, to: &Object<'_>) -> Result<()> {
        put(to, "locale", self.locale.name)?;
        put(to, "style", self.style)?;
        put(to, "type", self.kind)?;
        put(to, "fallback", self.fallback)?;
        put(to, "languageDisplay", (self.kind == "language").then_some(self.language_display))
    }
}

impl DisplayNames {
    fn name(&self, code: &str) -> Result<Option<String>> {
        let data = self.locale.data;
        let field = |field| data.get(&["fields", &styled(field, self.style), "dn"]);
        let name = match (self.kind, code) {
            ("language", _) if parse(code)?.extensions.is_empty() => return self.language(code),
            // Node finds no name for a code in the wrong case.
            ("region", _) if code.parse::<Region>().is_ok() => {
                let successor = parse(&format!("und-{code}"))?.id.region;
                let successor = successor.filter(|_| code == code.to_uppercase());
                let name = self.row("region/Countries", code);
                name.or_else(|| data.get(&["region/Countries", successor?.as_str()]))
            }
            ("script", _) if code.parse::<Script>().is_ok() => self.row("language/Scripts", code),
            ("currency", _) => {
                data.get(&["currency", &currency_code(code)?]).filter(|name| *name != code)
            }
            ("calendar", _) => {
                let name =
                    data.get(&["language/Types/calendar", calendar_key(&code.to_lowercase())]);
                return Ok(self.or_code(name, calendar_key(code)));
            }
            ("dateTimeField", "weekOfYear") => field("week"),
            ("dateTimeField", "dayPeriod") => field("dayperiod"),
            ("dateTimeField", "timeZoneName") => field("zone"),
            ("dateTimeField", _) if FIELDS.contains(&code) => field(code),
            (kind, _) => bail!(Range, "{} is no valid code for a {kind}", quoted(code)),
        };
        Ok(self.or_code(name, code))
    }

    fn or_code(&self, name: Option<&str>, code: &str) -> Option<String> {
        name.or((self.fallback == "code").then_some(code)).map(String::from)
    }

    fn row(&self, table: &str, code: &str) -> Option<&'static str> {
        let data = self.locale.data;
        let short = (self.style != "long").then(|| data.get(&[&format!("{table}%short"), code]));
        short.flatten().or_else(|| data.get(&[table, code]))
    }

    /// A language's name, such as "Swiss High German" or "German (Belgium)".
    fn language(&self, code: &str) -> Result<Option<String>> {
        const LANGUAGES: &str = "language/Languages";
        let (id, Locale { name: locale, data, .. }) = (parse(code)?.id, &self.locale);
        // ICU has a name for "und", but looks for it as "root".
        let language = if id.language.is_unknown() { "root" } else { id.language.as_str() };
        let name = self.row(LANGUAGES, language);
        if name.is_none()
            && language.len() == 3
            && Data::ENGLISH.get(&[LANGUAGES, language]).is_some()
        {
            let what = format!("the name of the language \"{language}\"");
            refuse!("{what} in the locale {locale}", "ask for it in English");
        }

        let mut details = Vec::new();
        details.extend(id.script.map(|script| ("language/Scripts", script.to_string())));
        details.extend(id.region.map(|region| ("region/Countries", region.to_string())));
        let whole = details.iter().fold(language.to_string(), |key, detail| key + "_" + &detail.1);
        let dialect = self.row(LANGUAGES, &whole).filter(|_| self.language_display == "dialect");
        if dialect.is_some() {
            details.clear();
        }
        let variants = id.variants.iter().map(|variant| variant.as_str().to_uppercase());
        details.extend(variants.map(|variant| ("language/Variants", variant)));

        let details = details.iter().map(|(table, code)| self.or_code(self.row(table, code), code));
        let found =
            self.or_code(dialect.or(name), language).zip(details.collect::<Option<Vec<_>>>());
        let [pattern, separator] =
            ["pattern", "separator"].map(|key| data.text(&["language/localeDisplayPattern", key]));
        // Brackets within the brackets are square.
        let squared = |text: String| match pattern.contains('（') {
            true => text.replace('（', "［").replace('）', "］"),
            false => text.replace('(', "[").replace(')', "]"),
        };
        Ok(found.map(|(name, details)| {
            let details = details.into_iter().reduce(|all, next| fill(separator, &[&all, &next]));
            details.map_or(name.clone(), |details| fill(pattern, &[&name, &squared(details)]))
        }))
    }
}
