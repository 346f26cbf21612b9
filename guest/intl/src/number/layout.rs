//! A locale's symbols and patterns for one style of number.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use fixed_decimal::Sign;

use super::Numerals;
use super::notation::{Step, steps};
use super::style::Style;
use crate::data::{Data, columns};
use crate::error::{Result, refuse};
use crate::parts::{Parts, is_padding, unquote};

pub(super) struct Layout {
    data: Data,
    system: &'static str,
    style: Style,
    pub(super) numerals: Numerals,
    pub(super) decimal: &'static str,
    pub(super) group: &'static str,
    /// The size of the last group, and of each of the others, if the pattern has groups.
    pub(super) group_sizes: Option<[i16; 2]>,
    pub(super) fewest_in_first_group: i16,
    pub(super) currency_digits: i16,
    currency_symbol: String,
    /// CLDR's pattern, such as `¤#,##0.00;(¤#,##0.00)`.
    pattern: &'static str,
    /// Whether a unit or a currency's name goes around the number.
    is_named: bool,
    steps: Vec<Step>,
    known_affixes: RefCell<Vec<(AffixKey, Rc<Affixes>)>>,
    /// The pattern of the name for each plural form that was needed so far.
    known_names: RefCell<BTreeMap<&'static str, String>>,
}

/// The locale, the numbering system, the style, and `compactDisplay` for that notation.
pub(super) type LayoutKey = (Data, &'static str, Style, Option<&'static str>);
/// A compact number's own pattern, the sign, and whether the number is approximate.
pub(super) type AffixKey = (Option<&'static str>, Sign, bool);

#[derive(Default, PartialEq)]
pub(super) struct Affixes {
    pub(super) before: Parts,
    pub(super) after: Parts,
    /// A pattern may be a word alone, as in French "mille".
    has_digits: bool,
}

fn element(data: Data, system: &str, group: &str, name: &str) -> Option<&'static str> {
    [system, "latn"].iter().find_map(|system| data.get(&["number", system, group, name]))
}

pub(crate) fn symbol(data: Data, system: &str, name: &str) -> &'static str {
    element(data, system, "symbols", name).unwrap_or_default()
}

impl Layout {
    pub(super) fn new(&(data, system, ref style, compact): &LayoutKey) -> Result<Rc<Self>> {
        let (code, is_money) = (style.id.as_str(), style.name == "currency");
        let is_percent = style.name == "percent" || code == "percent" && style.display != "long";
        let (kind, is_named) = match (style.name, style.display, style.sign) {
            ("decimal", ..) => ("decimalFormat", false),
            _ if is_percent && compact.is_none() => ("percentFormat", false),
            ("percent" | "unit", ..) | (_, "name", _) => ("decimalFormat", true),
            (.., "accounting") => ("accountingFormat", false),
            _ => ("currencyFormat", false),
        };
        let mut pattern = element(data, system, "patterns", kind).unwrap_or_default();
        let [mut decimal, mut group] = ["decimal", "group"].map(|name| symbol(data, system, name));
        let (mut currency_symbol, mut currency_digits) = ("", 0);
        if is_money {
            decimal = element(data, system, "symbols", "currencyDecimal").unwrap_or(decimal);
            group = element(data, system, "symbols", "currencyGroup").unwrap_or(group);
            let own = |code| data.get(&["symbol", code, "pattern"]);
            if let Some(own) = own(code).or_else(|| own(data.get(&["symbol/local"])?)) {
                [pattern, decimal, group] = columns(own, '^');
            }
            let form = if style.display == "narrowSymbol" { "narrow" } else { "" };
            let symbol = data.get(&["symbol", code, form]).or_else(|| data.get(&["symbol", code]));
            currency_symbol = symbol.filter(|_| style.display != "code").unwrap_or(code);
            let [digits] = columns(Data::ROOT.text(&["symbol", code, "digits"]), '|');
            currency_digits = digits.parse().unwrap_or(2);
        }
        // Node puts the name among the digits, where a space follows the symbol.
        if is_named && pattern.starts_with("¤#") && !currency_symbol.ends_with(is_currency_sign) {
            refuse!("the name of {code} in this locale", "use currencyDisplay \"code\"");
        }

        let integer = pattern.split(['.', ';']).next().unwrap_or_default();
        let size = |group: &str| group.matches(['#', '0']).count() as i16;
        let sizes: Vec<_> = integer.split(',').skip(1).map(size).collect();
        let fewest = data.text(&["number/minimumGroupingDigits"]);
        let steps = compact.map(|display| steps(data, system, display, is_money && !is_named));
        Ok(Rc::new(Self {
            style: style.clone(),
            numerals: Numerals::of(system),
            group_sizes: sizes.last().zip(sizes.first()).map(|(&last, &other)| [last, other]),
            fewest_in_first_group: fewest.parse().unwrap_or(1),
            steps: steps.unwrap_or_default(),
            currency_symbol: currency_symbol.into(),
            known_affixes: RefCell::default(),
            known_names: RefCell::default(),
            data,
            system,
            decimal,
            group,
            currency_digits,
            pattern,
            is_named,
        }))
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
    pub(super) fn surround(&self, digits: &Parts, key: AffixKey) -> Parts {
        let Affixes { before, after, has_digits } = &*self.affixes(key);
        // A currency that ends like a word keeps its distance: "$5", but "CHF 5".
        let gap = |part: Option<(&str, &str)>, edge: Option<char>, digit: Option<char>| {
            let touches = part.is_some_and(|part| part.0 == "currency")
                && digit.is_some_and(|digit| digit.is_numeric() && digit != '〇');
            if touches && edge.is_some_and(|edge| !is_currency_sign(edge)) { "\u{a0}" } else { "" }
        };
        let first = |parts: &Parts| parts.as_str().chars().next();
        let last = |parts: &Parts| parts.as_str().chars().next_back();
        let mut parts = before.clone();
        if *has_digits {
            parts.push("literal", gap(before.iter().last(), last(before), first(digits)));
            parts.append(digits);
            parts.push("literal", gap(after.iter().next(), first(after), last(digits)));
        }
        parts.append(after);
        parts
    }

    pub(super) fn affixes(&self, key: AffixKey) -> Rc<Affixes> {
        let mut known = self.known_affixes.borrow_mut();
        let index = known.iter().position(|known| known.0 == key).unwrap_or_else(|| {
            known.push((key, Rc::new(self.read_affixes(key))));
            known.len() - 1
        });
        known[index].1.clone()
    }

    fn read_affixes(&self, (compact, sign, approximate): AffixKey) -> Affixes {
        let [plain, negative] = columns(compact.unwrap_or(self.pattern), ';');
        // Any other sign takes the place of the minus.
        let is_signed = sign != Sign::None || approximate;
        let is_own = negative.contains('-') || sign == Sign::Negative && !negative.is_empty();
        let pattern = match is_signed {
            true if is_own => negative.into(),
            true => format!("-{plain}"),
            false => plain.to_string(),
        };
        let percent = if self.style.name == "unit" { "unit" } else { "percentSign" };
        let mut affixes = Affixes::default();
        let mut letters = unquote(&pattern).peekable();
        let is_special = |&(letter, quoted): &(char, bool)| !quoted && "#0,.-%¤".contains(letter);
        while let Some(next @ (letter, _)) = letters.next() {
            let parts = if affixes.has_digits { &mut affixes.after } else { &mut affixes.before };
            match letter {
                _ if !is_special(&next) => {
                    let rest = std::iter::from_fn(|| letters.next_if(|next| !is_special(next)));
                    let word: String = [next].into_iter().chain(rest).map(|it| it.0).collect();
                    parts.push_word(compact.map_or("literal", |_| "compact"), &word);
                }
                '-' => {
                    if approximate {
                        parts.push_word("approximatelySign", self.symbol("approximatelySign"));
                    }
                    // A hyphen in a compact number's word is written as a minus too.
                    if sign != Sign::None || !approximate {
                        let name = if sign == Sign::Positive { "plusSign" } else { "minusSign" };
                        parts.push_word(name, self.symbol(name));
                    }
                }
                '%' => parts.push_word(percent, self.symbol("percentSign")),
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
        let read = |plural: &&str| self.style.name_pattern(self.data, plural);
        let kind = if self.style.name == "currency" { "currency" } else { "unit" };
        Parts::fill(known.entry(plural()).or_insert_with_key(read), kind, &[&number])
    }
}

fn is_currency_sign(letter: char) -> bool {
    is_padding(letter)
        || "$֏؋৳฿៛﷼".contains(letter)
        || matches!(letter, '¢'..='¥' | '₠'..='\u{20cf}' | '\u{ffe0}'..='\u{ffe6}')
}
