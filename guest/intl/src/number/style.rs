//! What a number stands for: a plain amount, a percentage, money or a measure.

use rquickjs::Object;

use crate::call::put;
use crate::data::{Data, find};
use crate::error::{Result, bail, quoted, refuse};
use crate::options::Options;
use crate::parts::fill;

/// The last three fields are empty where they do not apply.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Style {
    pub(super) name: &'static str,
    /// The currency's code, or the unit.
    pub(super) id: String,
    pub(super) display: &'static str,
    pub(super) sign: &'static str,
}

impl Style {
    pub(super) fn new(options: &Options<'_>) -> Result<Self> {
        let name = options.one_of("style", &["decimal", "percent", "currency", "unit"])?;
        let required = |example| match options.text(name)? {
            Some(id) => Ok(id),
            None => bail!(Type, "style \"{name}\" needs the option {name}, such as \"{example}\""),
        };
        let mut style = Self { name, ..Self::default() };
        if name == "currency" {
            style.id = currency_code(&required("USD")?)?;
            style.display =
                options.one_of("currencyDisplay", &["symbol", "narrowSymbol", "code", "name"])?;
            style.sign = options.one_of("currencySign", &["standard", "accounting"])?;
            if options.text("signDisplay")?.is_some_and(|display| display == "never") {
                style.sign = "standard";
            }
        } else if name == "unit" {
            style.id = unit_id(required("kilometer")?)?;
            style.display = options.one_of("unitDisplay", &["short", "long", "narrow"])?;
        }
        Ok(style)
    }

    pub(super) fn resolve(&self, to: &Object<'_>) -> Result<()> {
        put(to, "style", self.name)?;
        if !self.id.is_empty() {
            put(to, self.name, &self.id)?;
            put(to, &format!("{}Display", self.name), self.display)?;
        }
        put(to, "currencySign", (self.name == "currency").then_some(self.sign))
    }

    /// The pattern that puts the name around a number, such as `{0} US dollars`.
    pub(super) fn name_pattern(&self, data: Data, plural: &str) -> String {
        let form = |name, plural| data.get(&["currency", name, plural]);
        let form = |name| form(name, plural).or_else(|| form(name, "other"));
        match self.name {
            "currency" => {
                let name = form(&self.id).or_else(|| data.get(&["currency", &self.id]));
                form("pattern").unwrap_or_default().replace("{1}", name.unwrap_or(&self.id))
            }
            "unit" => unit_pattern(data, &self.id, self.display, plural),
            _ => unit_pattern(data, "percent", "short", plural),
        }
    }
}

pub(crate) fn currency_code(code: &str) -> Result<String> {
    if code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        bail!(Range, "the currency {} is not a three-letter code such as \"USD\"", quoted(code));
    }
    Ok(code.to_ascii_uppercase())
}

pub(crate) fn simple_units() -> impl Iterator<Item = &'static str> {
    let rows = Data::ROOT.under(&["unit/short"]).into_iter();
    rows.filter_map(|(key, _)| key.strip_suffix("/other")).filter(|unit| !unit.contains("-per-"))
}

fn unit_id(id: String) -> Result<String> {
    let is_simple = |unit: &str| {
        !unit.contains("-per-") && Data::ROOT.get(&["unit/short", unit, "other"]).is_some()
    };
    // ICU drops the divisor of a percentage, but only in some notations.
    if id.splitn(2, "-per-").all(is_simple) && !id.starts_with("percent-per-") {
        return Ok(id);
    }
    let examples = "\"megabyte\", \"hour\" or \"kilometer-per-hour\"";
    let id = quoted(&id);
    refuse!("the unit {id}", format!("use a singular ECMA-402 unit such as {examples}"))
}

/// The pattern that names a unit, such as `{0} bytes per second`.
fn unit_pattern(data: Data, id: &str, width: &str, plural: &str) -> String {
    let form = |unit, plural| {
        let forms = data.under(&["unit", width, unit]);
        find(&forms, plural).or_else(|| find(&forms, "other"))
    };
    let ratio = || {
        let (dividend, divisor) = id.split_once("-per-")?;
        let dividend = form(dividend, plural)?;
        let own = data.get(&["unit", width, divisor, "per"]);
        let divisor = form(divisor, "one")?.replace("{0}", "");
        Some(fill(own.unwrap_or(data.text(&["unit", width, "per"])), &[dividend, divisor.trim()]))
    };
    form(id, plural).map(String::from).or_else(ratio).unwrap_or_default()
}
