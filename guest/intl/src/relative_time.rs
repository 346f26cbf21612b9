//! `Intl.RelativeTimeFormat`.

use rquickjs::Object;

use crate::call::{Call, put, to_number, to_text};
use crate::data::styled;
use crate::error::{Result, bail, quoted, refuse};
use crate::locale::Locale;
use crate::number::NumberFormat;
use crate::options::{Options, WIDTHS, among};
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
        ("format", |this, call| call.reply(this.format(call)?.0.text())),
        ("formatToParts", |this, call| {
            let (parts, unit) = this.format(call)?;
            parts.to_js(call.ctx(), Some(unit))
        }),
    ];

    fn new(mut locale: Locale, options: &Options<'_>) -> Result<Self> {
        let system = locale.numbering_system(options)?;
        Ok(Self {
            style: options.one_of("style", WIDTHS)?,
            numeric: options.one_of("numeric", &["always", "auto"])?,
            count: NumberFormat::for_counts(locale, system)?,
        })
    }

    fn resolve(&self, to: &Object<'_>) -> Result<()> {
        put(to, "locale", self.count.locale.tag())?;
        put(to, "style", self.style)?;
        put(to, "numeric", self.numeric)?;
        put(to, "numberingSystem", self.count.system)
    }
}

impl RelativeTimeFormat {
    /// Gives the phrase, and its unit in the singular.
    fn format(&self, call: &Call<'_, '_>) -> Result<(Parts, &'static str)> {
        let (amount, name) = (to_number(call.arg(0))?, to_text(call.arg(1))?);
        if !amount.is_finite() {
            bail!(Range, "a relative time must be a finite number");
        }
        let Some(unit) = among(UNITS, name.strip_suffix('s').unwrap_or(&name)) else {
            let name = quoted(&name);
            refuse!("the unit {name}", format!("use one of: {}", UNITS.join(", ")));
        };
        let field = styled(unit, self.style);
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
        Ok((Parts::fill(pattern.unwrap_or_default(), "literal", &[&count]), unit))
    }
}
