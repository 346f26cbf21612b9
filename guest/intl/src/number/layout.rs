//! A locale's symbols and patterns for one style of number.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use fixed_decimal::{Decimal, Sign};

use super::style::{Style, currency_pattern, unit_pattern};
use crate::data::{Data, Memo, Rows, find};
use crate::parts::{Parts, is_padding, unquote};

pub(super) struct Layout {
    data: Data,
    system: &'static str,
    style: Style,
    pub(super) numerals: Numerals,
    pub(super) decimal: &'static str,
    pub(super) group: &'static str,
    /// The size of the last group, and of each of the others.
    pub(super) group_sizes: [i16; 2],
    pub(super) fewest_in_first_group: i16,
    pub(super) currency_digits: i16,
    currency_symbol: String,
    /// Such as `¤#,##0.00;(¤#,##0.00)`.
    pattern: &'static str,
    /// Whether a unit or a currency's name goes around the number.
    is_named: bool,
    /// For compact numbers, one for each magnitude from zero up.
    steps: Vec<Step>,
    known_affixes: RefCell<Vec<(AffixKey, Rc<Affixes>)>>,
    /// The pattern of the name for each plural form that was needed so far.
    known_names: RefCell<BTreeMap<&'static str, String>>,
}

/// A pattern, a sign and whether the number is approximate.
type AffixKey = (&'static str, Sign, bool);

#[derive(PartialEq)]
pub(super) struct Affixes {
    pub(super) before: Parts,
    pub(super) after: Parts,
    /// A pattern may be a word alone, as in French "mille".
    has_digits: bool,
}

#[derive(Default)]
pub(super) struct Step {
    pub(super) exponent: i16,
    /// By plural form, such as `00K`.
    patterns: Rows,
}

impl Step {
    pub(super) fn pattern(&self, number: &Decimal, plural: &str) -> Option<&'static str> {
        let forms = [&number.to_string(), plural, "other"];
        forms.iter().find_map(|form| find(&self.patterns, form)).filter(|pattern| *pattern != "0")
    }
}

/// The digits of a numbering system.
#[derive(Clone, Copy)]
pub(crate) struct Numerals([char; 10]);

impl Numerals {
    pub(crate) fn of(system: &str) -> Self {
        let digits = if system == "latn" {
            "0123456789"
        } else {
            Data::ROOT.text(&["number/digits", system])
        };
        Self(std::array::from_fn(|digit| digits.chars().nth(digit).unwrap_or('?')))
    }

    pub(super) fn digit(&self, digit: u8) -> char {
        self.0[usize::from(digit)]
    }

    /// Replaces the ASCII digits in a text.
    pub(crate) fn write(&self, text: String) -> String {
        let own = |letter: char| letter.to_digit(10).map_or(letter, |digit| self.0[digit as usize]);
        if self.0[0] == '0' { text } else { text.chars().map(own).collect() }
    }
}

fn element(data: Data, system: &str, group: &str, name: &str) -> Option<&'static str> {
    [system, "latn"].iter().find_map(|system| data.get(&["number", system, group, name]))
}

pub(crate) fn symbol(data: Data, system: &str, name: &str) -> &'static str {
    element(data, system, "symbols", name).unwrap_or_default()
}

impl Layout {
    /// `compact` is the value of `compactDisplay`, for that notation.
    pub(super) fn shared(
        data: Data,
        system: &'static str,
        style: &Style,
        compact: Option<&'static str>,
    ) -> Rc<Self> {
        type Key = (Data, &'static str, Style, Option<&'static str>);
        thread_local! {
            static LAYOUTS: Memo<Key, Rc<Layout>> = const { Memo::new() };
        }
        Memo::get(&LAYOUTS, (data, system, style.clone(), compact), |_| {
            Rc::new(Self::new(data, system, style, compact))
        })
    }

    fn new(data: Data, system: &'static str, style: &Style, compact: Option<&str>) -> Self {
        let (kind, is_named) = match style {
            Style::Decimal => ("decimalFormat", false),
            Style::Percent if compact.is_none() => ("percentFormat", false),
            Style::Unit { id, display: "short" | "narrow" }
                if id == "percent" && compact.is_none() =>
            {
                ("percentFormat", false)
            }
            Style::Percent | Style::Unit { .. } | Style::Currency { display: "name", .. } => {
                ("decimalFormat", true)
            }
            Style::Currency { sign: "accounting", .. } => ("accountingFormat", false),
            Style::Currency { .. } => ("currencyFormat", false),
        };
        let mut pattern = element(data, system, "patterns", kind).unwrap_or_default();
        let [mut decimal, mut group] = ["decimal", "group"].map(|name| symbol(data, system, name));
        let (mut currency_symbol, mut currency_digits) = (String::new(), 2);
        if let Style::Currency { code, display, .. } = style {
            decimal = element(data, system, "symbols", "currencyDecimal").unwrap_or(decimal);
            group = element(data, system, "symbols", "currencyGroup").unwrap_or(group);
            let own = [code, data.text(&["symbol/local"])]
                .iter()
                .find_map(|code| data.get(&["symbol", code, "pattern"]));
            if let [own_pattern, own_decimal, own_group] =
                own.unwrap_or_default().split('^').collect::<Vec<_>>()[..]
            {
                (pattern, decimal, group) = (own_pattern, own_decimal, own_group);
            }
            let narrow =
                data.get(&["symbol", code, "narrow"]).filter(|_| *display == "narrowSymbol");
            let symbol =
                narrow.or_else(|| data.get(&["symbol", code])).filter(|_| *display != "code");
            currency_symbol = symbol.unwrap_or(code).into();
            currency_digits = Data::ROOT.item(&["symbol", code, "digits"], 0).parse().unwrap_or(2);
        }

        let integer = pattern.split(['.', ';']).next().unwrap_or_default();
        let sizes: Vec<_> = integer
            .split(',')
            .skip(1)
            .map(|group| group.matches(['#', '0']).count() as i16)
            .collect();
        let has_symbol = matches!(kind, "currencyFormat" | "accountingFormat");
        Self {
            style: style.clone(),
            numerals: Numerals::of(system),
            group_sizes: [sizes.last(), sizes.first()].map(|size| *size.unwrap_or(&3)),
            fewest_in_first_group: data
                .text(&["number/minimumGroupingDigits"])
                .parse()
                .unwrap_or(1),
            steps: compact
                .map(|display| steps(data, system, display, has_symbol))
                .unwrap_or_default(),
            known_affixes: RefCell::default(),
            known_names: RefCell::default(),
            data,
            system,
            decimal,
            group,
            currency_digits,
            currency_symbol,
            pattern,
            is_named,
        }
    }

    pub(super) fn symbol(&self, name: &str) -> &'static str {
        symbol(self.data, self.system, name)
    }

    pub(super) fn range_pattern(&self) -> &'static str {
        element(self.data, self.system, "miscPatterns", "range").unwrap_or_default()
    }

    pub(super) fn compact_step(&self, magnitude: i16) -> Option<&Step> {
        self.steps.get(usize::try_from(magnitude).ok()?).or(self.steps.last())
    }

    /// Puts the sign and the symbols around the digits.
    pub(super) fn surround(
        &self,
        digits: &Parts,
        compact: Option<&'static str>,
        sign: Sign,
        approximate: bool,
    ) -> Parts {
        let affixes = self.affixes(compact, sign, approximate);
        // A currency that ends like a word keeps its distance: "$5", but "CHF 5".
        let gap = |part: Option<(&str, &str)>, edge: Option<char>, digit: Option<char>| {
            let touches = part.is_some_and(|part| part.0 == "currency")
                && digit.is_some_and(|digit| digit.is_numeric() && digit != '〇');
            if touches && edge.is_some_and(|edge| !is_currency_sign(edge)) { "\u{a0}" } else { "" }
        };
        let Affixes { before, after, has_digits } = &*affixes;
        let mut parts = before.clone();
        if *has_digits {
            let text = digits.as_str();
            parts.push(
                "literal",
                gap(before.iter().last(), before.as_str().chars().next_back(), text.chars().next()),
            );
            parts.append(digits);
            parts.push(
                "literal",
                gap(after.iter().next(), after.as_str().chars().next(), text.chars().next_back()),
            );
        }
        parts.append(after);
        parts
    }

    pub(super) fn affixes(
        &self,
        compact: Option<&'static str>,
        sign: Sign,
        approximate: bool,
    ) -> Rc<Affixes> {
        let key = (compact.unwrap_or(self.pattern), sign, approximate);
        let mut known = self.known_affixes.borrow_mut();
        let index = known.iter().position(|known| known.0 == key).unwrap_or_else(|| {
            known.push((
                key,
                Rc::new(
                    self.read_affixes(key, if compact.is_some() { "compact" } else { "literal" }),
                ),
            ));
            known.len() - 1
        });
        known[index].1.clone()
    }

    /// The pattern's own words are of the type `kind`.
    fn read_affixes(&self, (pattern, sign, approximate): AffixKey, kind: &'static str) -> Affixes {
        let (plain, negative) = pattern
            .split_once(';')
            .map_or((pattern, None), |(plain, negative)| (plain, Some(negative)));
        // Any other sign takes the place of the minus.
        let is_signed = sign != Sign::None || approximate;
        let pattern = match negative {
            Some(negative) if sign == Sign::Negative || is_signed && negative.contains('-') => {
                negative.into()
            }
            _ if is_signed => format!("-{plain}"),
            _ => plain.to_string(),
        };
        let mut affixes =
            Affixes { before: Parts::default(), after: Parts::default(), has_digits: false };
        let mut letters = unquote(&pattern).peekable();
        let is_special = |&(letter, quoted): &(char, bool)| !quoted && "#0,.-%¤".contains(letter);
        while let Some(next @ (letter, _)) = letters.next() {
            let parts = if affixes.has_digits { &mut affixes.after } else { &mut affixes.before };
            match letter {
                _ if !is_special(&next) => {
                    let rest = std::iter::from_fn(|| letters.next_if(|next| !is_special(next)));
                    parts.push_word(
                        kind,
                        &[next].into_iter().chain(rest).map(|next| next.0).collect::<String>(),
                    );
                }
                '-' => {
                    if approximate {
                        parts.push_word("approximatelySign", self.symbol("approximatelySign"));
                    }
                    if sign != Sign::None {
                        let name = if sign == Sign::Negative { "minusSign" } else { "plusSign" };
                        parts.push_word(name, self.symbol(name));
                    }
                }
                '%' => parts.push_word(
                    if self.style == Style::Percent { "percentSign" } else { "unit" },
                    self.symbol("percentSign"),
                ),
                '¤' => parts.push_word("currency", &self.currency_symbol),
                _ => affixes.has_digits = true,
            }
        }
        affixes
    }

    /// Puts the unit or the currency's name around a number, if the style has one.
    pub(super) fn name(&self, number: Parts, plural: impl FnOnce() -> &'static str) -> Parts {
        if !self.is_named {
            return number;
        }
        let mut known = self.known_names.borrow_mut();
        let pattern = known.entry(plural()).or_insert_with_key(|plural| match &self.style {
            Style::Currency { code, .. } => currency_pattern(self.data, code, plural),
            Style::Unit { id, display } => unit_pattern(self.data, id, display, plural),
            _ => unit_pattern(self.data, "percent", "short", plural),
        });
        Parts::fill(
            pattern,
            if self.currency_symbol.is_empty() { "unit" } else { "currency" },
            &[&number],
        )
    }
}

fn is_currency_sign(letter: char) -> bool {
    is_padding(letter)
        || matches!(letter, '$' | '¢'..='¥' | '֏' | '؋' | '৳' | '฿' | '៛' | '₠'..='\u{20cf}' | '﷼' | '\u{ffe0}'..='\u{ffe6}')
}

fn steps(data: Data, system: &str, display: &str, has_symbol: bool) -> Vec<Step> {
    let kind = if has_symbol { "currencyFormat" } else { "decimalFormat" };
    let widths =
        if display == "long" { &["patternsLong", "patternsShort"][..] } else { &["patternsShort"] };
    let places = widths.iter().flat_map(|width| [[system, width], ["latn", width]]);
    let rows = places
        .map(|[system, width]| data.under(&["number", system, width, kind]))
        .find(|rows| !rows.is_empty());
    let mut steps = Vec::<Step>::new();
    // A key such as `10000/one` gives the magnitude and the plural form.
    for (key, pattern) in rows.unwrap_or_default() {
        let (power, plural) = key.split_once('/').unwrap_or_default();
        steps.resize_with(steps.len().max(power.len()), Step::default);
        let step = &mut steps[power.len() - 1];
        let zeros = pattern.split(';').next().unwrap_or(pattern).matches('0').count();
        if step.exponent == 0
            && zeros > 0
            && pattern != "0"
            && find(&step.patterns, plural).is_none()
        {
            step.exponent = (power.len() - zeros) as i16;
        }
        step.patterns.push((plural, pattern));
    }
    steps
}
