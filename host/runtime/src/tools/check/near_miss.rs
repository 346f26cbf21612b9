//! Tells a misspelt key from a different word.

/// A key that is longer than this is not compared.
const MAX_BYTES: usize = 64;
/// Shorter words that differ by a letter are most often different words.
const MIN_LETTERS_FOR_A_TYPO: usize = 5;
const MIN_LETTERS_FOR_ANY_OMISSION: usize = 9;

/// A key in lower case, without the marks between its words. Marks that start it stay, because
/// `_id`, `$id` and `id` are three keys.
pub fn normalize(key: &str) -> Option<Vec<char>> {
    let words = key.trim_start_matches(|c: char| !c.is_alphanumeric());
    let marks = key[..key.len() - words.len()].chars();
    let words = words.chars().filter(|c| !"_- ".contains(*c)).flat_map(char::to_lowercase);
    // A key of one letter is not compared, since case may be all that tells two such options apart.
    let letters = || marks.chain(words).collect::<Vec<_>>();
    (key.len() <= MAX_BYTES)
        .then(letters)
        .filter(|it| it.iter().filter(|c| c.is_alphanumeric()).count() > 1)
}

/// Whether two keys, as [`normalize`] gives them, are surely meant to be the same.
///
/// A changed letter, a digit, or one more letter at either end does not count, since those too
/// often make other words: `content` and `context`, `line1` and `line2`, `label` and `labels`.
pub fn is_near_miss(a: &[char], b: &[char]) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if long.len() - short.len() > 1 {
        return false;
    }
    let at = short.iter().zip(long).take_while(|(a, b)| a == b).count();
    match (&short[at..], &long[at..]) {
        ([], []) => true,
        _ if long.len() < MIN_LETTERS_FOR_A_TYPO || at == 0 => false,
        ([a, b, rest @ ..], [c, d, others @ ..]) if (a, b) == (d, c) && rest == others => {
            a.is_alphabetic() && b.is_alphabetic()
        }
        (rest, [extra, others @ ..]) if rest == others && extra.is_alphabetic() => {
            let is_likely = "aeiou".contains(*extra)
                || long.len() >= MIN_LETTERS_FOR_ANY_OMISSION && *extra != 's';
            long[at - 1] == *extra || !rest.is_empty() && is_likely
        }
        _ => false,
    }
}
