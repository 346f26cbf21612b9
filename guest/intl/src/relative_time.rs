//! `Intl.RelativeTimeFormat`, for English.

use crate::call::{Call, to_number, to_text};
use crate::error::{Error, Result, quoted};
use crate::locale::Locale;
use crate::number::NumberFormat;
use crate::options::{Options, Resolved, WIDTHS};
use crate::parts::{Parts, Token, tokens};
use crate::service::{Method, Service};

const UNITS: &[&str] = &["second", "minute", "hour", "day", "week", "month", "quarter", "year"];

pub(crate) struct RelativeTimeFormat {
    locale: Locale,
    style: &'static str,
    numeric: &'static str,
    count: NumberFormat,
}

impl Service for RelativeTimeFormat {
    const NAME: &str = "RelativeTimeFormat";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("format", |this, call| {
            let (amount, unit) = amount_and_unit(call)?;
            call.reply(this.format(amount, unit).text())
        }),
        ("formatToParts", |this, call| {
            let (amount, unit) = amount_and_unit(call)?;
            this.format(amount, unit).to_js(call.ctx(), Some(unit))
        }),
    ];

    fn supports(locale: Locale) -> bool {
        locale.is_english()
    }

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        options.choice("numberingSystem", &["latn"])?;
        Ok(Self {
            locale,
            style: options.choice_or_first("style", WIDTHS)?,
            numeric: options.choice_or_first("numeric", &["always", "auto"])?,
            count: NumberFormat::new(locale, &Options::default())?,
        })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("locale", self.locale.tag);
        resolved.text("style", self.style);
        resolved.text("numeric", self.numeric);
        resolved.text("numberingSystem", "latn");
    }
}

impl RelativeTimeFormat {
    fn format(&self, amount: f64, unit: &str) -> Parts {
        let [in_one, in_many, one_ago, many_ago, previous, current, next] =
            self.locale.columns(&["relative", unit, self.style]);
        // ICU takes an amount within half a hundredth of a whole one as that whole one.
        let phrase = match (amount * 100.0).round() {
            -100.0 => previous,
            0.0 => current,
            100.0 => next,
            _ => "",
        };
        let count = self.count.format(amount.abs().into());
        let pattern = match (amount.is_sign_negative(), count.as_str() == "1") {
            _ if self.numeric == "auto" && !phrase.is_empty() => phrase,
            (false, true) => in_one,
            (false, false) => in_many,
            (true, true) => one_ago,
            (true, false) => many_ago,
        };
        let mut parts = Parts::default();
        for token in tokens(pattern) {
            match token {
                Token::Literal(text) => parts.push("literal", text),
                Token::Field(_) => parts.append(&count),
            }
        }
        parts
    }
}

fn amount_and_unit(call: &Call<'_, '_>) -> Result<(f64, &'static str)> {
    let (amount, name) = (to_number(&call.arg(0))?, to_text(call.arg(1))?);
    if !amount.is_finite() {
        return Err(Error::Range("a relative time must be a finite number".into()));
    }
    let singular = name.strip_suffix('s').unwrap_or(&name);
    match UNITS.iter().find(|unit| **unit == singular) {
        Some(unit) => Ok((amount, unit)),
        None => Err(Error::not_among(&format!("the unit {}", quoted(&name)), UNITS)),
    }
}
