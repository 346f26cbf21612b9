//! `Intl.NumberFormat`.

mod digits;
mod layout;
mod notation;
mod range;
mod style;
mod value;

use std::rc::Rc;

use fixed_decimal::{Decimal, Sign, UnsignedDecimal};
use rquickjs::Coerced;

pub(crate) use self::digits::Digits;
use self::layout::Layout;
pub(crate) use self::layout::{Numerals, symbol};
use self::notation::{Notation, Scaled};
use self::style::Style;
pub(crate) use self::style::{currency_code, simple_units};
pub(crate) use self::value::{Number, range_ends};
use crate::error::Result;
use crate::locale::Locale;
use crate::options::{Options, Resolved, choose};
use crate::parts::Parts;
use crate::plural::Plurals;
use crate::service::{Method, Service};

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
        ("formatRange", |this, call| call.reply(this.range(range_ends(call)?).0.text())),
        ("formatRangeToParts", |this, call| {
            let (parts, spans) = this.range(range_ends(call)?);
            parts.range_to_js(call.ctx(), &spans)
        }),
    ];
    const BOUND: Option<(&str, Method<Self>)> = Some(("format", |this, call| {
        call.reply(this.format(Number::from_js(call.arg(0))?).text())
    }));

    fn new(mut locale: Locale, options: &Options<'_>) -> Result<Self> {
        let system = locale.numbering_system(options)?;
        Self::with_system(locale, system, options)
    }

    fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("locale", &self.locale.tag());
        resolved.text("numberingSystem", self.system);
        self.style.resolve(resolved);
        self.digits.resolve_counts(resolved);
        match self.grouping {
            Some(grouping) => resolved.text("useGrouping", grouping),
            None => resolved.flag("useGrouping", false),
        }
        self.notation.resolve(resolved);
        resolved.text("signDisplay", self.sign_display);
        self.digits.resolve_rounding(resolved);
    }
}

impl NumberFormat {
    /// The format of a number within a phrase, which ICU rounds in its own way.
    pub(crate) fn for_counts(locale: Locale, system: &'static str) -> Result<Self> {
        let mut format = Self::with_system(locale, system, &Options::default())?;
        format.digits.mode = "halfEven";
        Ok(format)
    }

    fn with_system(locale: Locale, system: &'static str, options: &Options<'_>) -> Result<Self> {
        let (style, notation) = (Style::new(options)?, Notation::new(options)?);
        let compact = notation.is_compact().then_some(notation.compact_display);
        let layout = Layout::shared(locale.data, system, &style, compact);
        let default_fraction = match style {
            Style::Currency { .. } if notation.name == "standard" => {
                layout.currency_digits..=layout.currency_digits
            }
            Style::Percent => 0..=0,
            _ => 0..=3,
        };
        Ok(Self {
            digits: Digits::new(options, default_fraction, notation.is_compact())?,
            grouping: grouping(options, if notation.is_compact() { "min2" } else { "auto" })?,
            sign_display: options.choice_or_first(
                "signDisplay",
                &["auto", "never", "always", "exceptZero", "negative"],
            )?,
            locale,
            system,
            style,
            notation,
            layout,
        })
    }

    pub(crate) fn format(&self, number: Number) -> Parts {
        self.write(&self.figure(number), false)
    }

    pub(crate) fn format_with_plural(&self, number: Number) -> (Parts, &'static str) {
        let figure = self.figure(number);
        (self.write(&figure, false), self.plural(&figure))
    }

    fn write(&self, figure: &Figure, approximate: bool) -> Parts {
        let signed = self.layout.surround(&figure.digits, figure.compact, figure.sign, approximate);
        self.layout.name(signed, || self.plural(figure))
    }

    fn plurals(&self) -> Plurals {
        Plurals::of(self.locale.name, false)
    }

    fn plural(&self, figure: &Figure) -> &'static str {
        figure.amount.as_ref().map_or("other", |(digits, exponent)| {
            self.plurals().select(&digits.absolute, *exponent)
        })
    }

    fn figure(&self, number: Number) -> Figure {
        let mut digits = Parts::default();
        let (sign, compact, amount) = match number {
            Number::Finite(mut number) => {
                if self.style == Style::Percent {
                    number.absolute.multiply_pow10(2);
                }
                let scaled = self.notation.scale(&number, &self.digits, &self.layout);
                // A name after a compact number agrees with the whole amount.
                let amount = match self.notation.is_compact() {
                    true => (self.digits.round(number), 0),
                    false => (scaled.number.clone(), scaled.exponent),
                };
                let Scaled { number, exponent, magnitude } = scaled;
                self.write_digits(&number.absolute, &mut digits);
                if self.notation.shows_exponent() {
                    self.write_exponent(exponent, &mut digits);
                }
                let step = self.layout.compact_step(magnitude);
                let compact = step.and_then(|step| {
                    step.pattern(&number, self.plurals().select(&number.absolute, 0))
                });
                (self.shown_sign(number.sign, number.absolute.is_zero()), compact, Some(amount))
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
        parts.push(
            "exponentInteger",
            &self.layout.numerals.write(exponent.unsigned_abs().to_string()),
        );
    }

    fn write_digits(&self, number: &UnsignedDecimal, parts: &mut Parts) {
        let layout = &self.layout;
        let (lowest, highest) = number.magnitude_range().into_inner();
        let [last_size, size] = layout.group_sizes;
        let grouped = match self.grouping {
            None => false,
            Some("always") => true,
            Some("auto") if !self.notation.is_compact() => {
                highest + 1 >= last_size + layout.fewest_in_first_group
            }
            Some(_) => highest + 1 >= last_size + 2,
        };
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
    if !value.get::<Coerced<bool>>()?.0 {
        return Ok(None);
    }
    if value.is_bool() {
        return Ok(Some("always"));
    }
    Ok(Some(match choose("useGrouping", value, &["auto", "always", "min2", "true", "false"])? {
        "true" | "false" => default,
        grouping => grouping,
    }))
}
