//! Scripts that are as long as the limit allows, and as costly as they can be made.

use fuelcell_guard::DEFAULT_MAX_CODE_LENGTH;

pub fn lines() -> impl Iterator<Item = &'static str> {
    include_str!("floods.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub fn script(line: &str) -> String {
    let (without, with_one) = (expand(line, 0).len(), expand(line, 1).len());
    let filling = (DEFAULT_MAX_CODE_LENGTH - without).checked_div(with_one - without);
    expand(line, filling.unwrap_or(0))
}

/// `filling` is the number of repeats for a part that states none.
fn expand(line: &str, filling: usize) -> String {
    let mut script = String::new();
    for part in line.replace("\\n", "\n").split(" | ") {
        let (repeats, text) = match part.split_once("* ") {
            Some(("", text)) => (filling, text),
            Some((repeats, text)) => (repeats.parse().expect("a count"), text),
            None => (1, part),
        };
        script.extend((0..repeats).map(|index| text.replace('%', &name(index))));
    }
    script
}

/// Three characters that are no keyword.
fn name(index: usize) -> String {
    let digit = |place: u32| char::from_digit((index / 36_usize.pow(place) % 36) as u32, 36);
    [char::from(b'A' + (index / 36 / 36) as u8)]
        .into_iter()
        .chain(digit(1))
        .chain(digit(0))
        .collect()
}
