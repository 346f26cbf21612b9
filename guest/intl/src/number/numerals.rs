//! The digits of a numbering system.

use crate::data::{Data, columns};

#[derive(Clone, Copy)]
pub(crate) struct Numerals([char; 10]);

impl Numerals {
    pub(crate) const LATIN: Self = Self(['0', '1', '2', '3', '4', '5', '6', '7', '8', '9']);

    pub(crate) fn of(system: &str) -> Self {
        let [_, digits] = columns(Data::ROOT.text(&["number/digits", system]), '|');
        Vec::from_iter(digits.chars()).try_into().map_or(Self::LATIN, Self)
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
