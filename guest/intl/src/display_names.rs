//! `Intl.DisplayNames`.

use icu_locale::subtags::{Region, Script};

use crate::call::to_text;
use crate::data::Data;
use crate::date::calendar_key;
use crate::error::{Error, Result, quoted};
use crate::locale::{Locale, parse};
use crate::number::currency_code;
use crate::options::{Options, Resolved, WIDTHS};
use crate::parts::fill;
use crate::service::{Method, Service};

const TYPES: &[&str] = &["language", "region", "script", "currency", "calendar", "dateTimeField"];
const FIELDS: &[&str] = &[
    "era",
    "year",
    "quarter",
    "month",
    "weekOfYear",
    "weekday",
    "day",
    "dayPeriod",
    "hour",
    "minute",
    "second",
    "timeZoneName",
];

pub(crate) struct DisplayNames {
    locale: Locale,
    style: &'static str,
    kind: &'static str,
    fallback: &'static str,
    language_display: &'static str,
}

impl Service for DisplayNames {
    const NAME: &str = "DisplayNames";
    const METHODS: &[(&str, Method<Self>)] = &[("of", |this, call| {
        let (code, name) = this.name(&to_text(call.arg(0))?)?;
        call.reply(name.or((this.fallback == "code").then_some(code)))
    })];

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        let style = options.choice_or_first("style", WIDTHS)?;
        let missing =
            || Error::Type("Intl.DisplayNames needs the option type, such as \"region\"".into());
        let kind = options.choice("type", TYPES)?.ok_or_else(missing)?;
        if !matches!(kind, "currency" | "dateTimeField") && !locale.data.has("region") {
            let what = format!("the name of a {kind} in the locale {}", locale.name);
            return Err(Error::unsupported(&what, "use a more common language"));
        }
        let fallback = options.choice_or_first("fallback", &["code", "none"])?;
        let language_display =
            options.choice_or_first("languageDisplay", &["dialect", "standard"])?;
        Ok(Self { locale, style, kind, fallback, language_display })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("locale", self.locale.name);
        resolved.text("style", self.style);
        resolved.text("type", self.kind);
        resolved.text("fallback", self.fallback);
        if self.kind == "language" {
            resolved.text("languageDisplay", self.language_display);
        }
    }
}

impl DisplayNames {
    /// What stands for the code if it has no name, and its name if it has one.
    fn name(&self, code: &str) -> Result<(String, Option<String>)> {
        let data = self.locale.data;
        let invalid =
            || Error::Range(format!("{} is no valid code for a {}", quoted(code), self.kind));
        let (code, name) = match self.kind {
            "language" => return self.language(code),
            // Node finds no name for a code in the wrong case.
            "region" => {
                let usual = code.parse::<Region>().map_err(|_| invalid())?;
                let successor = || {
                    parse(&format!("und-{code}")).ok()?.id.region.filter(|_| usual.as_str() == code)
                };
                let name = self.row("region/Countries", code);
                (
                    code.into(),
                    name.or_else(|| data.get(&["region/Countries", successor()?.as_str()])),
                )
            }
            "script" => (
                code.parse::<Script>().map(|_| code.into()).map_err(|_| invalid())?,
                self.row("language/Scripts", code),
            ),
            "currency" => (
                code.into(),
                data.get(&["currency", &currency_code(code)?]).filter(|name| *name != code),
            ),
            "calendar" => (
                code.into(),
                data.get(&["language/Types/calendar", calendar_key(&code.to_lowercase())]),
            ),
            _ => {
                let field =
                    match *FIELDS.iter().find(|field| **field == code).ok_or_else(invalid)? {
                        "weekOfYear" => "week",
                        "dayPeriod" => "dayperiod",
                        "timeZoneName" => "zone",
                        field => field,
                    };
                let field = if self.style == "long" {
                    field.into()
                } else {
                    format!("{field}-{}", self.style)
                };
                (code.into(), data.get(&["fields", &field, "dn"]))
            }
        };
        Ok((code, name.map(String::from)))
    }

    fn row(&self, table: &str, code: &str) -> Option<&'static str> {
        let short = || self.locale.data.get(&[&format!("{table}%short"), code]);
        (self.style != "long")
            .then(short)
            .flatten()
            .or_else(|| self.locale.data.get(&[table, code]))
    }

    /// Such as "Swiss High German", or "German (Belgium)".
    fn language(&self, code: &str) -> Result<(String, Option<String>)> {
        let tag = parse(code)?;
        if !tag.extensions.is_empty() {
            return Err(Error::Range(format!("{} is no valid code for a language", quoted(code))));
        }
        let (id, data) = (tag.id, self.locale.data);
        let language = id.language.as_str();
        let is_rare =
            language.len() == 3 && Data::ENGLISH.get(&["language/Languages", language]).is_some();
        if is_rare && self.row("language/Languages", language).is_none() {
            let what = format!(
                "the name of the language {} in the locale {}",
                quoted(language),
                self.locale.name
            );
            return Err(Error::unsupported(&what, "ask for it in English"));
        }

        let (script, region) =
            (id.script.as_ref().map(Script::as_str), id.region.as_ref().map(Region::as_str));
        let key: Vec<_> = [Some(language), script, region].into_iter().flatten().collect();
        let (name, script, region) = match self.row("language/Languages", &key.join("_")) {
            Some(dialect) if self.language_display == "dialect" => (Some(dialect), None, None),
            _ => (self.row("language/Languages", language), script, region),
        };

        let or_code = |name: Option<&str>, code: &str| {
            name.or((self.fallback == "code").then_some(code)).map(String::from)
        };
        let variants = id
            .variants
            .iter()
            .map(|variant| ("language/Variants", variant.as_str().to_uppercase()));
        let details = [("language/Scripts", script), ("region/Countries", region)];
        let details = details
            .into_iter()
            .filter_map(|(table, code)| Some((table, code?.to_string())))
            .chain(variants);
        let details: Option<Vec<_>> =
            details.map(|(table, code)| or_code(self.row(table, &code), &code)).collect();
        let [pattern, separator] =
            ["pattern", "separator"].map(|key| data.text(&["language/localeDisplayPattern", key]));
        let whole = or_code(name, language).zip(details).map(|(name, details)| {
            let Some(details) =
                details.into_iter().reduce(|all, next| fill(separator, &[&all, &next]))
            else {
                return name;
            };
            // Brackets within the brackets are square.
            let [open, close] = if pattern.contains('\u{ff08}') {
                [("\u{ff08}", "\u{ff3b}"), ("\u{ff09}", "\u{ff3d}")]
            } else {
                [("(", "["), (")", "]")]
            };
            fill(pattern, &[&name, &details.replace(open.0, open.1).replace(close.0, close.1)])
        });
        Ok((id.to_string(), whole))
    }
}
