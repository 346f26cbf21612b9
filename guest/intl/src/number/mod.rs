//! `Intl.NumberFormat`.

mod digits;
mod notation;
mod style;
mod value;

use fixed_decimal::{Sign, UnsignedDecimal};
use rquickjs::Coerced;

pub(crate) use self::digits::Digits;
use self::notation::{Notation, Scaled};
use self::style::Style;
pub(crate) use self::value::Number;
use crate::error::{Error, Result};
use crate::locale::Locale;
use crate::options::{Options, Resolved, choose};
use crate::parts::{Parts, Token, tokens};
use crate::plural::is_singular;
use crate::service::{Method, Service};

pub(crate) struct NumberFormat {
    locale: Locale,
    style: Style,
    notation: Notation,
    digits: Digits,
    /// The `useGrouping` option, unless that is `false`.
    grouping: Option<&'static str>,
    sign_display: &'static str,
    symbols: Symbols,
}

pub(crate) struct Symbols {
    pub(crate) decimal: &'static str,
    group: &'static str,
    minus: &'static str,
    exponent: &'static str,
    /// The size of each group but the last, which has three digits.
    group_size: i16,
    /// The fewest integer digits that the locale groups.
    fewest_grouped: i16,
}

impl Symbols {
    pub(crate) fn of(locale: Locale) -> Self {
        let [decimal, group, minus, exponent, group_size, fewest_grouped] =
            locale.columns(&["symbols"]);
        let count = |column: &str| column.parse().expect("every locale has its group sizes");
        Self {
            decimal,
            group,
            minus,
            exponent,
            group_size: count(group_size),
            fewest_grouped: count(fewest_grouped),
        }
    }
}

impl Service for NumberFormat {
    const NAME: &str = "NumberFormat";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("formatToParts", |this, call| {
            this.format(Number::from_js(call.arg(0))?).to_js(call.ctx(), None)
        }),
        ("formatRange", |_, _| Err(Error::unsupported("formatRange", "format each end"))),
    ];
    const BOUND: Option<(&str, Method<Self>)> = Some(("format", |this, call| {
        call.reply(this.format(Number::from_js(call.arg(0))?).text())
    }));

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        options.choice("numberingSystem", &["latn"])?;
        let style = Style::new(locale, options)?;
        let notation = Notation::new(
            locale,
            options,
            matches!(style.pattern_name(), "currency" | "accounting"),
        )?;
        let default_fraction = match &style {
            Style::Currency(currency) if notation.name == "standard" => {
                currency.digits..=currency.digits
            }
            Style::Percent => 0..=0,
            _ => 0..=3,
        };
        Ok(Self {
            locale,
            digits: Digits::new(options, default_fraction, notation.is_compact())?,
            grouping: grouping(options, if notation.is_compact() { "min2" } else { "auto" })?,
            sign_display: options.choice_or_first(
                "signDisplay",
                &["auto", "never", "always", "exceptZero", "negative"],
            )?,
            symbols: Symbols::of(locale),
            style,
            notation,
        })
    }

    fn resolve(&self, resolved: &mut Resolved) {
        resolved.text("locale", self.locale.tag);
        resolved.text("numberingSystem", "latn");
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
    pub(crate) fn format(&self, number: Number) -> Parts {
        let mut body = Parts::default();
        let (sign, singular, suffixed) = match number {
            Number::Finite(mut number) => {
                if matches!(self.style, Style::Percent) {
                    number.absolute.multiply_pow10(2);
                }
                let scaled = self.notation.scale(&number, &self.digits);
                self.write_scaled(&scaled, &mut body);
                let Scaled { number, exponent, suffix } = scaled;
                let singular = exponent == 0 && is_singular(&number.absolute);
                (
                    self.shown_sign(number.sign, number.absolute.is_zero()),
                    singular,
                    !suffix.is_empty(),
                )
            }
            Number::Infinite(sign) => {
                body.push("infinity", "∞");
                (self.shown_sign(sign, false), false, false)
            }
            Number::NaN => {
                body.push("nan", "NaN");
                (self.shown_sign(Sign::None, true), false, false)
            }
        };
        let mut parts = self.surround(&body, self.pattern(sign, suffixed));
        if let Some((kind, word)) = self.style.word(singular) {
            parts.push_suffix(kind, word);
        }
        parts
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

    fn pattern(&self, sign: Sign, suffixed: bool) -> &'static str {
        let name = self.style.pattern_name();
        let [unsigned, negative, positive] = match self.notation.is_compact() {
            true => self.locale.columns(&[
                "number",
                name,
                if suffixed { "suffixed" } else { "compact" },
            ]),
            false => self.locale.columns(&["number", name]),
        };
        match sign {
            Sign::Negative => negative,
            Sign::Positive => positive,
            _ => unsigned,
        }
    }

    /// Fills a pattern such as `{minusSign=-}{currency}{number}`.
    fn surround(&self, body: &Parts, pattern: &'static str) -> Parts {
        let mut parts = Parts::default();
        let mut tokens = tokens(pattern).peekable();
        while let Some(token) = tokens.next() {
            match (token, &self.style) {
                (Token::Literal(text), _) => parts.push("literal", text),
                (Token::Field("currency"), Style::Currency(currency)) => {
                    parts.push("currency", &currency.symbol);
                    // A symbol that ends like a word keeps its distance: "$5", but "CHF 5".
                    if tokens.peek() == Some(&Token::Field("number"))
                        && currency
                            .symbol
                            .ends_with(|last: char| last.is_alphabetic() || last == '.')
                        && body.as_str().starts_with(|first: char| first.is_ascii_digit())
                    {
                        parts.push("literal", "\u{a0}");
                    }
                }
                (Token::Field(field), _) => match field.split_once('=') {
                    Some((kind, text)) => parts.push(kind, text),
                    None => parts.append(body),
                },
            }
        }
        parts
    }

    fn write_scaled(&self, scaled: &Scaled, parts: &mut Parts) {
        self.write_digits(&scaled.number.absolute, parts);
        parts.push_suffix("compact", scaled.suffix);
        if self.notation.shows_exponent() {
            parts.push("exponentSeparator", self.symbols.exponent);
            if scaled.exponent < 0 {
                parts.push("exponentMinusSign", self.symbols.minus);
            }
            parts.push("exponentInteger", &scaled.exponent.unsigned_abs().to_string());
        }
    }

    fn write_digits(&self, number: &UnsignedDecimal, parts: &mut Parts) {
        let (lowest, highest) = number.magnitude_range().into_inner();
        let grouped = match self.grouping {
            None => false,
            Some("always") => true,
            Some("auto") if !self.notation.is_compact() => {
                highest + 1 >= self.symbols.fewest_grouped
            }
            Some(_) => highest + 1 >= 5,
        };
        // Even en-IN keeps its accounts in thousands.
        let group_size =
            if self.style.pattern_name() == "accounting" { 3 } else { self.symbols.group_size };
        let mut run = String::new();
        for magnitude in (lowest..=highest).rev() {
            run.push(char::from(b'0' + number.digit_at(magnitude)));
            let ends_group = grouped && magnitude >= 3 && (magnitude - 3) % group_size == 0;
            if ends_group || magnitude == 0 {
                parts.push("integer", &run);
                run.clear();
            }
            if ends_group {
                parts.push("group", self.symbols.group);
            }
        }
        if !run.is_empty() {
            parts.push("decimal", self.symbols.decimal);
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
