//! What the inside of a single token can cost the parser.

use crate::source::token::Token;

/// How deep the groups and classes of a regex literal nest. Classes only do with the `v` flag.
pub(super) fn depth_of_regex(literal: &str) -> usize {
    let classes_nest = regex_flags(literal).contains('v');
    let (mut groups, mut classes, mut deepest) = (0_usize, 0_usize, 0);
    let mut bytes = literal.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'[' if classes == 0 || classes_nest => classes += 1,
            b']' => classes = classes.saturating_sub(1),
            b'(' if classes == 0 => groups += 1,
            b')' if classes == 0 => groups = groups.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(groups + classes);
    }
    deepest
}

/// The cost of a BigInt that is not decimal, in tokens read. The parser converts it in quadratic
/// time.
#[inline]
pub(super) fn cost_of_conversion(token: Token) -> usize {
    match token.text {
        [b'0', b'a'..=b'z' | b'A'..=b'Z', ..] => token.text.len().saturating_pow(2) / 2048,
        _ => 0,
    }
}

fn regex_flags(literal: &str) -> &str {
    literal.rsplit('/').next().unwrap_or_default()
}

/// How many errors oxc's lexer may record in the flags of a regex and still carry on.
pub(super) fn errors_in_regex(literal: &str) -> usize {
    let flags = regex_flags(literal);
    flags.len() - "dgimsuvy".chars().filter(|&flag| flags.contains(flag)).count()
}

/// How many errors oxc's lexer may record in a word. `text` is the whole script.
#[inline]
pub(super) fn errors_in_word(token: Token, text: &str) -> usize {
    // The word may be the flags of a regex, each of which can be an error.
    if token.is_uncertain && text[..token.range().start].ends_with('/') {
        token.text.len()
    } else if token.has_escape {
        text[token.range()].matches('\\').count()
    } else {
        0
    }
}

/// How many errors oxc's lexer may record in a number or a string.
pub(super) fn errors_in_literal(token: Token, text: &str) -> usize {
    let literal = &text[token.range()];
    if literal.starts_with(|c: char| c.is_ascii_digit()) {
        usize::from(is_unfinished_decimal(literal))
    } else if token.has_escape {
        literal.split('\\').skip(1).filter(|escape| is_bad_escape(escape)).count()
    } else {
        0
    }
}

fn is_unfinished_decimal(number: &str) -> bool {
    let lacks_digit = |part: &str| !part.starts_with(|c: char| c.is_ascii_digit());
    let mut parts = number.split(['_', 'e', 'E']).skip(1);
    !number.starts_with("0x") && parts.any(|part| lacks_digit(part.trim_start_matches(['+', '-'])))
}

fn is_bad_escape(escape: &str) -> bool {
    let digits = match escape.as_bytes() {
        [b'u', b'{', ..] => escape[2..].split_once('}').map(|(digits, _)| digits),
        [b'u', ..] => escape.get(1..5),
        [b'x', ..] => escape.get(1..3),
        _ => return false,
    };
    let digits = digits.filter(|digits| !digits.starts_with('+'));
    !digits
        .is_some_and(|digits| u32::from_str_radix(digits, 16).is_ok_and(|code| code <= 0x10_FFFF))
}
