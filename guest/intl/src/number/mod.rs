//! `Intl.NumberFormat`.

mod digits;
mod layout;
mod notation;
mod numerals;
mod range;
mod style;
mod value;

use std::rc::Rc;

use fixed_decimal::{Decimal, Sign, UnsignedDecimal};
use rquickjs::{Coerced, Object};

pub(crate) use self::digits::Digits;
pub(crate) use self::layout::symbol;
use self::layout::{Layout, LayoutKey};
use self::notation::{Notation, Scaled};
pub(crate) use self::numerals::Numerals;
use self::style::Style;
pub(crate) use self::style::{currency_code, simple_units};
pub(crate) use self::value::{Number, range_ends};
use crate::call::put;
use crate::data::memo;
use crate::error::{Result, refuse};
use crate::locale::Locale;
use crate::options::{Options, choose};
use crate::parts::Parts;
use crate::service::{Method, Service, no_range_parts};

const GROUPINGS: &[&str] = &["auto", "always", "min2", "true", "false"];
const SIGN_DISPLAYS: &[&str] = &["auto", "never", "always", "exceptZero", "negative"];

pub(crate) struct NumberFormat {
    pub(crate) locale: Locale,
    pub(crate) system: &'static str,
    style: Style,
    notation: Notation,
    digits: Digits,
    /// The `useGrouping` option, unless that is `false`.
    grouping: Option<&'static str>,
    sign_display: &'static str,
    layout: Rc<Layout>,
}

/// A number before its sign, symbols and unit are put around it.
struct Figure {
    digits: Parts,
    sign: Sign,
    /// The pattern that a compact number has in place of the usual one.
    compact: Option<&'static str>,
    /// The digits and the power of ten, which decide the plural form.
    amount: Option<(Decimal, i16)>,
}

impl Service for NumberFormat {
    const NAME: &str = "NumberFormat";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("formatToParts", |this, call| {
            this.format(Number::from_js(call.arg(0))?).to_js(call.ctx(), None)
        }),
        ("formatRange", |this, call| call.reply(this.range(range_ends(call, Number::from_js)?))),
        ("formatRangeToParts", no_range_parts),
    ];
    const BOUND: Option<(&str, Method<Self>)> = Some(("format", |this, call| {
        call.reply(this.format(Number::from_js(call.arg(0))?).text())
    }));

    fn new(mut locale: Locale, options: &Options<'_>) -> Result<Self> {
        let system = locale.numbering_system(options)?;
        Self::with_system(locale, system, options)
    }

    fn resolve(&self, to: &Object<'_>) -> Result<()> {
        put(to, "locale", self.locale.tag())?;
        put(to, "numberingSystem", self.system)?;
        self.style.resolve(to)?;
        self.digits.resolve_counts(to, true)?;
        match self.grouping {
            Some(grouping) => put(to, "useGrouping", grouping)?,
            None => put(to, "useGrouping", false)?,
        }
        put(to, "notation", self.notation.name)?;
        put(to, "compactDisplay", self.notation.compact)?;
        put(to, "signDisplay", self.sign_display)?;
        self.digits.resolve_rounding(to)
    }
}

impl NumberFormat {
    /// The format of a number within a phrase.
    pub(crate) fn for_counts(locale: Locale, system: &'static str) -> Result<Self> {
        let mut format = Self::with_system(locale, system, &Options::default())?;
        format.digits.round_to_even();
        Ok(format)
    }

    fn with_system(locale: Locale, system: &'static str, options: &Options<'_>) -> Result<Self> {
        let (style, notation) = (Style::new(options)?, Notation::new(options)?);
        let key @ (.., compact) = &(locale.data, system, style.clone(), notation.compact);
        let layout = memo!(LayoutKey, Rc<Layout>).try_get(key, || Layout::new(key))?;
        // Node cuts such digits in half.
        if notation.shows_exponent() && layout.numerals.digit(0).len_utf16() > 1 {
            refuse!("an exponent in the numbering system {system}", "use \"latn\"");
        }
        let usual_fraction = match (style.name, notation.name) {
            ("currency", "standard") => layout.currency_digits..=layout.currency_digits,
            ("percent", _) => 0..=0,
            _ => 0..=3,
        };
        let digits = Digits::new(options, usual_fraction, compact.is_some())?;
        if digits.increment > 1 && notation.name != "standard" {
            refuse!("roundingIncrement in this notation", "use maximumSignificantDigits");
        }
        let grouping = grouping(options, if compact.is_some() { "min2" } else { "auto" })?;
        let sign_display = options.one_of("signDisplay", SIGN_DISPLAYS)?;
        Ok(Self { locale, system, style, notation, digits, grouping, sign_display, layout })
    }

    /// The separator between hours and minutes in a duration.
    pub(crate) fn time_separator(&self) -> &'static str {
        self.layout.symbol("timeSeparator")
    }

    pub(crate) fn format(&self, number: Number) -> Parts {
        self.write(&self.figure(number), false)
    }

    pub(crate) fn format_with_plural(&self, number: Number) -> (Parts, &'static str) {
        let figure = self.figure(number);
        (self.write(&figure, false), self.plural(&figure))
    }

    fn write(&self, figure: &Figure, approximate: bool) -> Parts {
        let affixes = (figure.compact, figure.sign, approximate);
        self.layout.name(self.layout.surround(&figure.digits, affixes), || self.plural(figure))
    }

    fn plural(&self, figure: &Figure) -> &'static str {
        let Some((digits, exponent)) = &figure.amount else { return "other" };
        self.locale.plural("cardinal", &digits.absolute, *exponent)
    }

    fn figure(&self, number: Number) -> Figure {
        let mut digits = Parts::default();
        let (sign, compact, amount) = match number {
            Number::Finite(mut number) => {
                if self.style.name == "percent" {
                    number.absolute.multiply_pow10(2);
                }
                let scaled = self.notation.scale(&number, &self.digits, &self.layout);
                // A name after a compact number agrees with the whole amount.
                let whole = self.notation.compact.map(|_| (self.digits.round(number), 0));
                let Scaled { number, exponent, magnitude } = scaled;
                self.write_digits(&number.absolute, &mut digits);
                if self.notation.shows_exponent() {
                    self.write_exponent(exponent, &mut digits);
                }
                let plural = || self.locale.plural("cardinal", &number.absolute, 0);
                let step = self.layout.compact_step(magnitude);
                let compact = step.and_then(|step| step.pattern(&number, plural()));
                let sign = self.shown_sign(number.sign, number.absolute.is_zero());
                (sign, compact, whole.or(Some((number, exponent))))
            }
            Number::Infinite(sign) => {
                digits.push("infinity", self.layout.symbol("infinity"));
                (self.shown_sign(sign, false), None, None)
            }
            Number::NaN => {
                digits.push("nan", self.layout.symbol("nan"));
                (self.shown_sign(Sign::None, true), None, None)
            }
        };
        Figure { digits, sign, compact, amount }
    }

    fn shown_sign(&self, sign: Sign, is_zero: bool) -> Sign {
        match self.sign_display {
            "never" => Sign::None,
            "exceptZero" | "negative" if is_zero => Sign::None,
            _ if sign == Sign::Negative => Sign::Negative,
            "always" | "exceptZero" => Sign::Positive,
            _ => Sign::None,
        }
    }

    fn write_exponent(&self, exponent: i16, parts: &mut Parts) {
        parts.push_word("exponentSeparator", self.layout.symbol("exponential"));
        if exponent < 0 {
            parts.push_word("exponentMinusSign", self.layout.symbol("minusSign"));
        }
        parts.push("exponentInteger", &self.layout.numerals.write(exponent.abs().to_string()));
    }

    fn write_digits(&self, number: &UnsignedDecimal, parts: &mut Parts) {
        let layout = &self.layout;
        let (lowest, highest) = number.magnitude_range().into_inner();
        let [last_size, size] = layout.group_sizes.unwrap_or([3, 3]);
        let fewest = match self.grouping {
            Some("always") => 1,
            Some("auto") if self.notation.compact.is_none() => layout.fewest_in_first_group,
            _ => layout.fewest_in_first_group.max(2),
        };
        let wants_groups =
            self.grouping.is_some_and(|it| it == "always" || layout.group_sizes.is_some());
        let grouped = wants_groups && highest + 1 >= last_size + fewest;
        let mut run = String::new();
        for magnitude in (lowest..=highest).rev() {
            run.push(layout.numerals.digit(number.digit_at(magnitude)));
            let ends_group =
                grouped && magnitude >= last_size && (magnitude - last_size) % size == 0;
            if ends_group || magnitude == 0 {
                parts.push("integer", &run);
                run.clear();
            }
            if ends_group {
                parts.push("group", layout.group);
            }
        }
        if !run.is_empty() {
            parts.push("decimal", layout.decimal);
            parts.push("fraction", &run);
        }
    }
}

/// Reads `useGrouping`, which may be a boolean or a string.
fn grouping(options: &Options<'_>, default: &'static str) -> Result<Option<&'static str>> {
    let Some(value) = options.get("useGrouping")? else { return Ok(Some(default)) };
    let chosen = match (value.get::<Coerced<bool>>()?.0, value.is_bool()) {
        (false, _) => return Ok(None),
        (true, true) => "always",
        (true, false) => choose("useGrouping", value, GROUPINGS)?,
    };
    Ok(Some(if matches!(chosen, "true" | "false") { default } else { chosen }))
}
