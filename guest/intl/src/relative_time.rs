//! `Intl.RelativeTimeFormat`.

use crate::call::{Call, to_number, to_text};
use crate::error::{Error, Result, quoted};
use crate::locale::Locale;
use crate::number::NumberFormat;
use crate::options::{Options, Resolved, WIDTHS};
use crate::parts::Parts;
use crate::service::{Method, Service};

const UNITS: &[&str] = &["second", "minute", "hour", "day", "week", "month", "quarter", "year"];

pub(crate) struct RelativeTimeFormat {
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

    fn new(mut locale: Locale, options: &Options<'_>) -> Result<Self> {
        let system = locale.numbering_system(options)?;
        Ok(Self {
            style: options.choice_or_first("style", WIDTHS)?,
            numeric: options.choice_or_first("numeric", &["always", "auto"])?,
            count: NumberFormat::for_counts(locale, system)?,
        })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("locale", &self.count.locale.tag());
        resolved.text("style", self.style);
        resolved.text("numeric", self.numeric);
        resolved.text("numberingSystem", self.count.system);
    }
}

impl RelativeTimeFormat {
    fn format(&self, amount: f64, unit: &str) -> Parts {
        let field =
            if self.style == "long" { unit.into() } else { format!("{unit}-{}", self.style) };
        let row = |key: &[&str]| self.count.locale.data.get(&[&["fields", &field], key].concat());
        // ICU takes an amount within half a hundredth of a whole one as that whole one.
        let hundredths = (amount * 100.0).round() as i64;
        let is_named = self.numeric == "auto" && hundredths % 100 == 0 && amount.abs() < 2.1;
        let phrase =
            is_named.then(|| row(&["relative", &(hundredths / 100).to_string()])).flatten();

        let (count, plural) = self.count.format_with_plural(amount.abs().into());
        let tense = if amount.is_sign_negative() { "past" } else { "future" };
        let counted = |plural| row(&["relativeTime", tense, plural]);
        let pattern = phrase.or_else(|| counted(plural)).or_else(|| counted("other"));
        Parts::fill(pattern.unwrap_or_default(), "literal", &[&count])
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
