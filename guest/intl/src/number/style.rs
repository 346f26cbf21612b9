//! What a number stands for: a plain amount, a percentage, money or a measure.

use crate::data::{Data, find};
use crate::error::{Error, Result, quoted};
use crate::options::{Options, Resolved};
use crate::parts::fill;

#[derive(Clone, PartialEq)]
pub(super) enum Style {
    Decimal,
    Percent,
    Currency { code: String, display: &'static str, sign: &'static str },
    Unit { id: String, display: &'static str },
}

impl Style {
    pub(super) fn new(options: &Options<'_>) -> Result<Self> {
        let style =
            options.choice_or_first("style", &["decimal", "percent", "currency", "unit"])?;
        let required = |example| {
            let missing = || {
                Error::Type(format!(
                    "style \"{style}\" needs the option {style}, such as \"{example}\""
                ))
            };
            options.text(style)?.ok_or_else(missing)
        };
        Ok(match style {
            "percent" => Self::Percent,
            "currency" => {
                let code = currency_code(&required("USD")?)?;
                let display = options.choice_or_first(
                    "currencyDisplay",
                    &["symbol", "narrowSymbol", "code", "name"],
                )?;
                let sign = options.choice_or_first("currencySign", &["standard", "accounting"])?;
                let unsigned =
                    options.text("signDisplay")?.is_some_and(|display| display == "never");
                Self::Currency { code, display, sign: if unsigned { "standard" } else { sign } }
            }
            "unit" => Self::Unit {
                id: unit_id(required("kilometer")?)?,
                display: options.choice_or_first("unitDisplay", &["short", "long", "narrow"])?,
            },
            _ => Self::Decimal,
        })
    }

    pub(super) fn resolve(&self, resolved: &mut Resolved) {
        match self {
            Self::Decimal => resolved.text("style", "decimal"),
            Self::Percent => resolved.text("style", "percent"),
            Self::Currency { code, display, sign } => {
                resolved.text("style", "currency");
                resolved.text("currency", code);
                resolved.text("currencyDisplay", display);
                resolved.text("currencySign", sign);
            }
            Self::Unit { id, display } => {
                resolved.text("style", "unit");
                resolved.text("unit", id);
                resolved.text("unitDisplay", display);
            }
        }
    }
}

pub(crate) fn currency_code(code: &str) -> Result<String> {
    if code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        let code = quoted(code);
        return Err(Error::Range(format!(
            "the currency {code} is not a three-letter code such as \"USD\""
        )));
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
    let help =
        "use a singular ECMA-402 unit such as \"megabyte\", \"hour\" or \"kilometer-per-hour\"";
    Err(Error::unsupported(&format!("the unit {}", quoted(&id)), help))
}

/// Such as `{0} US dollars`.
pub(super) fn currency_pattern(data: Data, code: &str, plural: &str) -> String {
    let form = |name| {
        data.get(&["currency", name, plural]).or_else(|| data.get(&["currency", name, "other"]))
    };
    let name = form(code).or_else(|| data.get(&["currency", code])).unwrap_or(code);
    form("pattern").unwrap_or_default().replace("{1}", name)
}

/// Such as `{0} bytes per second`.
pub(super) fn unit_pattern(data: Data, id: &str, width: &str, plural: &str) -> String {
    let form = |unit, plural| {
        let forms = data.under(&["unit", width, unit]);
        find(&forms, plural).or_else(|| find(&forms, "other"))
    };
    let ratio = || {
        let (dividend, divisor) = id.split_once("-per-")?;
        let dividend = form(dividend, plural)?;
        Some(match data.get(&["unit", width, divisor, "per"]) {
            Some(per) => fill(per, &[dividend]),
            None => fill(
                data.text(&["unit", width, "per"]),
                &[dividend, form(divisor, "one")?.replace("{0}", "").trim()],
            ),
        })
    };
    form(id, plural).map(String::from).or_else(ratio).unwrap_or_default()
}
