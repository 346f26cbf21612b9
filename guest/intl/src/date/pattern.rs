//! Date patterns such as `MMM d, y`, and skeletons, which are their fields alone.

use crate::parts::{slot, unquote};

/// A pattern's letter, and how often it is repeated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Field(pub(super) char, pub(super) usize);

#[derive(Clone, PartialEq)]
pub(super) enum Token {
    Literal(String),
    Field(Field),
}

pub(super) type Pattern = Vec<Token>;

/// What a field shows, from the largest part of a date to the smallest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    Era,
    Year,
    Month,
    Weekday,
    Day,
    Period,
    Hour,
    Minute,
    Second,
    Fraction,
    Zone,
}

const PARTS: [&str; 9] =
    ["era", "year", "month", "weekday", "day", "dayPeriod", "hour", "minute", "second"];

/// The field for each [`Unit`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Skeleton(pub(super) [Option<Field>; 11]);

impl Field {
    pub(super) fn unit(self) -> Unit {
        match self.0 {
            'G' => Unit::Era,
            'y' | 'Y' | 'u' | 'r' | 'U' => Unit::Year,
            'M' | 'L' => Unit::Month,
            'E' | 'c' | 'e' => Unit::Weekday,
            'd' => Unit::Day,
            'a' | 'b' | 'B' => Unit::Period,
            'h' | 'H' | 'k' | 'K' => Unit::Hour,
            'm' => Unit::Minute,
            's' => Unit::Second,
            'S' => Unit::Fraction,
            _ => Unit::Zone,
        }
    }

    /// The field's type in the result of `formatToParts`.
    pub(super) fn part(self) -> &'static str {
        match (self.0, self.unit()) {
            ('r', _) => "relatedYear",
            ('U', _) => "yearName",
            (_, Unit::Fraction) => "fractionalSecond",
            (_, Unit::Zone) => "timeZoneName",
            (_, unit) => PARTS[unit as usize],
        }
    }

    pub(super) fn is_numeric(self) -> bool {
        match self.0 {
            'M' | 'L' | 'c' | 'e' => self.1 < 3,
            letter => "yYurdhHkKmsS".contains(letter),
        }
    }
}

impl Skeleton {
    pub(super) fn of(pattern: &[Token]) -> Self {
        fields(pattern).fold(Self::default(), Self::with)
    }

    /// Reads a skeleton, or the fields of a pattern.
    pub(super) fn parse(text: &str) -> Self {
        Self::of(&parse(text))
    }

    pub(super) fn get(&self, unit: Unit) -> Option<Field> {
        self.0[unit as usize]
    }

    /// Zero for a field that is absent.
    pub(super) fn width(&self, unit: Unit) -> usize {
        self.get(unit).map_or(0, |field| field.1)
    }

    pub(super) fn with(mut self, field: Field) -> Self {
        self.0[field.unit() as usize] = Some(field);
        self
    }

    pub(super) fn only(self, keep: impl Fn(Unit) -> bool) -> Self {
        Self(self.0.map(|field| field.filter(|field| keep(field.unit()))))
    }

    pub(super) fn date_and_time(self) -> [Self; 2] {
        [self.only(|unit| unit <= Unit::Day), self.only(|unit| unit > Unit::Day)]
    }

    pub(super) fn fields(self) -> impl DoubleEndedIterator<Item = Field> {
        self.0.into_iter().flatten()
    }

    pub(super) fn is_empty(self) -> bool {
        self == Self::default()
    }
}

pub(super) fn parse(text: &str) -> Pattern {
    let mut pattern = Pattern::new();
    for (letter, quoted) in unquote(text) {
        let is_field = letter.is_ascii_alphabetic() && !quoted;
        match pattern.last_mut() {
            Some(Token::Field(field)) if is_field && field.0 == letter => field.1 += 1,
            _ if is_field => pattern.push(Token::Field(Field(letter, 1))),
            Some(Token::Literal(text)) => text.push(letter),
            _ => pattern.push(Token::Literal(letter.into())),
        }
    }
    pattern
}

pub(super) fn fields(pattern: &[Token]) -> impl Iterator<Item = Field> {
    pattern.iter().filter_map(|it| if let Token::Field(field) = it { Some(*field) } else { None })
}

pub(super) fn map_fields(pattern: Pattern, change: impl Fn(Field) -> Field) -> Pattern {
    let change =
        |token| if let Token::Field(field) = token { Token::Field(change(field)) } else { token };
    pattern.into_iter().map(change).collect()
}

/// Fills a pattern such as `{1} 'at' {0}` with other patterns.
pub(super) fn join(glue: &str, halves: &[&[Token]]) -> Pattern {
    let fill = |piece| slot(piece, halves).map_or_else(|| parse(piece), <[_]>::to_vec);
    glue.split(['{', '}']).flat_map(fill).collect()
}

/// Gives the hour the letter of a clock, if there is one.
pub(super) fn on_clock(pattern: Pattern, letter: Option<char>) -> Pattern {
    map_fields(pattern, |it| {
        Field(letter.filter(|_| it.unit() == Unit::Hour).unwrap_or(it.0), it.1)
    })
}
