//! What a number stands for: a plain amount, a percentage, money or a measure.

use crate::error::{Error, Result, quoted};
use crate::locale::Locale;
use crate::options::{Options, Resolved};

pub(super) enum Style {
    Decimal,
    Percent,
    Currency(Currency),
    Unit(Unit),
}

pub(super) struct Currency {
    code: String,
    display: &'static str,
    sign: &'static str,
    pub(super) digits: i16,
    pub(super) symbol: String,
    /// With `currencyDisplay: "name"`, what follows the number in place of a symbol.
    name: Option<Words>,
}

pub(super) struct Unit {
    id: String,
    display: &'static str,
    name: Words,
}

/// The singular and the plural, each with the space that goes before it.
type Words = [String; 2];

impl Style {
    pub(super) fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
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
            "currency" => Self::Currency(Currency::new(&required("USD")?, locale, options)?),
            "unit" => Self::Unit(Unit::new(required("kilometer")?, locale, options)?),
            _ => Self::Decimal,
        })
    }

    /// The name of the patterns that put the sign and symbol around the digits.
    pub(super) fn pattern_name(&self) -> &'static str {
        match self {
            Self::Percent => "percent",
            Self::Currency(Currency { name: None, sign: "accounting", .. }) => "accounting",
            Self::Currency(Currency { name: None, .. }) => "currency",
            _ => "decimal",
        }
    }

    /// The type and text of the word that follows the number.
    pub(super) fn word(&self, singular: bool) -> Option<(&'static str, &str)> {
        let (kind, words) = match self {
            Self::Currency(currency) => ("currency", currency.name.as_ref()?),
            Self::Unit(unit) => ("unit", &unit.name),
            _ => return None,
        };
        Some((kind, &words[usize::from(!singular)]))
    }

    pub(super) fn resolve(&self, resolved: &mut Resolved) {
        match self {
            Self::Decimal => resolved.text("style", "decimal"),
            Self::Percent => resolved.text("style", "percent"),
            Self::Currency(currency) => {
                resolved.text("style", "currency");
                resolved.text("currency", &currency.code);
                resolved.text("currencyDisplay", currency.display);
                resolved.text("currencySign", currency.sign);
            }
            Self::Unit(unit) => {
                resolved.text("style", "unit");
                resolved.text("unit", &unit.id);
                resolved.text("unitDisplay", unit.display);
            }
        }
    }
}

impl Currency {
    fn new(code: &str, locale: Locale, options: &Options<'_>) -> Result<Self> {
        if code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Err(Error::Range(format!(
                "the currency {} is not a three-letter code such as \"USD\"",
                quoted(code)
            )));
        }
        let code = code.to_ascii_uppercase();
        let display = options
            .choice_or_first("currencyDisplay", &["symbol", "narrowSymbol", "code", "name"])?;
        let mut sign = options.choice_or_first("currencySign", &["standard", "accounting"])?;
        if options.text("signDisplay")?.is_some_and(|display| display == "never") {
            sign = "standard";
        }

        // A currency with no row has two digits, and its code for a symbol and a name.
        let [digits, symbol, narrow] = locale.columns(&["currency", &code]);
        let symbol = match display {
            "symbol" if !symbol.is_empty() => symbol,
            "narrowSymbol" if !narrow.is_empty() => narrow,
            _ => &code,
        };
        let mut name = None;
        if display == "name" {
            let words = locale
                .require("currencyDisplay \"name\"", Locale::is_english)?
                .columns(&["currency-name", &code]);
            name = Some(
                words.map(|word| if word.is_empty() { format!(" {code}") } else { word.into() }),
            );
        }
        Ok(Self {
            symbol: symbol.into(),
            digits: digits.parse().unwrap_or(2),
            code,
            display,
            sign,
            name,
        })
    }
}

impl Unit {
    fn new(id: String, locale: Locale, options: &Options<'_>) -> Result<Self> {
        locale.require("style \"unit\"", Locale::is_english)?;
        let display = options.choice_or_first("unitDisplay", &["short", "long", "narrow"])?;
        let row = |unit: &str| {
            Some(locale.columns::<3>(&["unit", unit, display])).filter(|[one, ..]| !one.is_empty())
        };
        let named = || row(&id).map(|[one, many, _]| [one.into(), many.into()]);
        let ratio = || {
            let (dividend, divisor) = id.split_once("-per-")?;
            // ICU drops the divisor of a percentage, but only in some notations.
            if dividend == "percent" {
                return None;
            }
            // Only a simple unit has the third column, its form as a divisor.
            let ([one, many, _], [.., per]) =
                (row(dividend)?, row(divisor).filter(|[.., per]| !per.is_empty())?);
            Some([[one, per].concat(), [many, per].concat()])
        };
        let name = named().or_else(ratio).ok_or_else(|| {
            let help = "use a singular ECMA-402 unit such as \"megabyte\", \"hour\" or \"kilometer-per-hour\"";
            Error::unsupported(&format!("the unit {}", quoted(&id)), help)
        })?;
        Ok(Self { id, display, name })
    }
}
