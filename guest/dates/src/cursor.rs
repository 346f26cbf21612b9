//! The characters, numbers and words of a date's text.

/// What remains to be read. A NUL ends the text early.
#[derive(Clone, Copy)]
pub struct Cursor<'a, Unit>(&'a [Unit]);

/// A run of digits.
#[derive(Clone, Copy, Default)]
pub struct Number {
    /// The first nine digits after any leading zeros.
    pub value: i32,
    /// How many digits were written.
    pub width: usize,
}

impl Number {
    /// The milliseconds that these digits mean after a decimal point.
    pub fn thousandths(self) -> i32 {
        (i64::from(self.value) * 1000 / 10_i64.pow(self.width.min(9) as u32)) as i32
    }
}

/// What kind of thing comes next.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    End,
    Digit,
    Space,
    /// Anything else from `A` upwards, so `_`, `]` and `–` too.
    Letter,
    Punctuation(u8),
}

impl<'a, Unit: Copy + Into<u16>> Cursor<'a, Unit> {
    pub fn new(text: &'a [Unit]) -> Self {
        Self(text)
    }

    fn unit(&self) -> u16 {
        self.0.first().map_or(0, |&unit| unit.into())
    }

    pub fn peek(&self) -> Next {
        match self.unit() {
            0 => Next::End,
            0x30..=0x39 => Next::Digit,
            // The separators of lines and paragraphs, U+2028 and U+2029, are not among these.
            0x09..=0x0d | 0x20 | 0xa0 | 0x1680 | 0x2000..=0x200a => Next::Space,
            0x202f | 0x205f | 0x3000 | 0xfeff => Next::Space,
            0x41.. => Next::Letter,
            ascii => Next::Punctuation(ascii as u8),
        }
    }

    pub fn at_end(&self) -> bool {
        self.unit() == 0
    }

    pub fn at(&self, ascii: u8) -> bool {
        self.unit() == u16::from(ascii)
    }

    pub fn advance(&mut self) {
        self.0.split_off_first();
    }

    pub fn eat(&mut self, ascii: u8) -> bool {
        let found = self.at(ascii);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, ascii: u8) -> Option<()> {
        self.eat(ascii).then_some(())
    }

    /// Takes a letter, in either case, if it is a whole word.
    pub fn eat_letter(&mut self, lower: u8) -> bool {
        let found = self.attempt(|text| {
            let is_letter = text.eat(lower.to_ascii_uppercase()) || text.eat(lower);
            (is_letter && text.peek() != Next::Letter).then_some(())
        });
        found.is_some()
    }

    /// Takes nothing if `read` fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    /// Takes `+` as 1, or `-` as -1.
    pub fn sign(&mut self) -> Option<i32> {
        if self.eat(b'+') { Some(1) } else { self.eat(b'-').then_some(-1) }
    }

    /// Takes all the digits that come next, which may be none.
    pub fn number(&mut self) -> Number {
        let mut number = Number::default();
        while let digit @ 0..=9 = self.unit().wrapping_sub(b'0'.into()) {
            if number.value < 100_000_000 {
                number.value = number.value * 10 + i32::from(digit);
            }
            number.width += 1;
            self.advance();
        }
        number
    }

    /// Takes all the digits that come next, if there are just so many. It may take some if not.
    #[inline(always)]
    pub fn number_of_width(&mut self, width: usize) -> Option<i32> {
        let digits =
            self.0.split_off(..width)?.iter().map(|&unit| unit.into().wrapping_sub(b'0'.into()));
        let (value, most) = digits
            .fold((0, 0), |(value, most), digit| (value * 10 + i64::from(digit), digit.max(most)));
        (most <= 9 && self.peek() != Next::Digit).then_some(value as i32)
    }

    /// Takes the digits after a decimal point, of which there must be one.
    pub fn fraction(&mut self) -> Option<Number> {
        Some(self.number()).filter(|digits| digits.width > 0)
    }

    /// Takes a word, and gives as much of it as can matter: four letters, in lower case.
    pub fn word<'b>(&mut self, start: &'b mut [u8; 4]) -> &'b [u8] {
        let mut length = 0;
        while self.peek() == Next::Letter {
            if let Some(letter) = start.get_mut(length) {
                *letter = u8::try_from(self.unit()).unwrap_or(b'?').to_ascii_lowercase();
                length += 1;
            }
            self.advance();
        }
        &start[..length]
    }

    /// Takes a remark in parentheses, which may nest and need not be closed.
    pub fn skip_remark(&mut self) {
        let mut depth = 0_usize;
        while !self.at_end() {
            depth += usize::from(self.at(b'('));
            depth -= usize::from(self.at(b')'));
            self.advance();
            if depth == 0 {
                break;
            }
        }
    }
}
