//! Shortens JSON by its structure. It stays JSON, and a `…` at each cut says what is missing.

use std::collections::{BTreeMap, VecDeque};

use super::outline::{MAX_DEPTH, Member, Node, Outline};
use crate::Json;

/// The room for any marker and the brackets around it. No value is given less.
pub(super) const MARKER_CHARS: usize = 40;
/// A list keeps its items whole, unless one would take more than one part in this many of the room.
const MIN_ITEMS: usize = 8;
/// An object with more keys than this is shortened as a list is.
const MAX_RECORD_KEYS: usize = 50;
/// A cut keeps this many parts of the start for each part of the end.
const START_PARTS: usize = 2;

impl Json {
    /// At most `characters` of JSON, though 40 are always allowed. Long strings, arrays and objects
    /// lose their middles, and a marker there says how much is missing.
    ///
    /// ```
    /// let numbers = fuelcell::Json::new(&Vec::from_iter(0..1000))?;
    /// assert_eq!(numbers.shortened(52).text(), r#"[0,1,2,"… 996 more items",999]"#);
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[must_use]
    pub fn shortened(&self, characters: usize) -> Self {
        let budget = characters.max(MARKER_CHARS);
        if size(self.text(), budget) <= budget {
            return self.clone();
        }
        shorten(Outline::new(self.text()).root(), budget, 0).try_into().expect("it stays JSON")
    }
}

/// Shortens an array that is over the budget, keeping the items at the `first` positions before any.
pub(super) fn shorten_list(list: &Json, first: impl Iterator<Item = usize>, budget: usize) -> Json {
    let outline = Outline::new(list.text());
    let items: Vec<Member> = outline.root().members().into_iter().flatten().collect();
    let order = first.chain(ends_first(items.len())).map(|at| (at, items[at]));
    keep(order, items.len(), false, budget, 0).try_into().expect("it stays JSON")
}

/// The positions in a list, in the order in which they are kept.
pub(super) fn ends_first(len: usize) -> impl Iterator<Item = usize> {
    let mut left = 0..len;
    (0..)
        .map_while(move |n| if n % (START_PARTS + 1) == 1 { left.next_back() } else { left.next() })
}

/// The number of characters in `json`, counted no further than one past `limit`.
fn size(json: &str, limit: usize) -> usize {
    json.chars().take(limit.saturating_add(1)).count()
}

fn shorten(node: Node, budget: usize, depth: usize) -> String {
    if size(node.text, budget) <= budget {
        return node.text.into();
    }
    let Some(mut members) = node.members() else {
        // A scalar that is too long and is not a string is a number of very many digits.
        let text = serde_json::from_str::<String>(node.text);
        return shorten_text(text.as_deref().unwrap_or(node.text), budget);
    };
    // A member takes two characters or more, so those between these two lists are never shown.
    let most = if depth + 1 < MAX_DEPTH { budget / 2 } else { 0 };
    let start: Vec<Member> = members.by_ref().take(most).collect();
    let (mut end, mut len) = (VecDeque::new(), start.len());
    for member in members {
        len += 1;
        end.push_back(member);
        if end.len() > most {
            end.pop_front();
        }
    }
    let member = |at: usize| start.get(at).or_else(|| end.get(at.checked_sub(len - end.len())?));
    let order = ends_first(len).map_while(|at| Some((at, *member(at)?)));
    keep(order, len, node.is_object(), budget, depth)
}

/// A container with as many of its `len` members as fit, taken in `order` and shown in their own.
fn keep<'a>(
    order: impl Iterator<Item = (usize, Member<'a>)>,
    len: usize,
    is_object: bool,
    budget: usize,
    depth: usize,
) -> String {
    let mut room = budget.saturating_sub(MARKER_CHARS);
    let is_record = is_object && len <= MAX_RECORD_KEYS;
    let least = if is_record { MARKER_CHARS } else { (room / MIN_ITEMS).max(MARKER_CHARS) };

    // Keep as many members as can each have their least share.
    let (mut kept, mut sizes, mut promised) = (BTreeMap::new(), Vec::new(), 0);
    for (at, member) in order {
        if kept.contains_key(&at) {
            continue;
        }
        let is_gap = |at: usize| at < len && !kept.contains_key(&at);
        let splits_gap = at > 0 && is_gap(at - 1) && is_gap(at + 1);
        let marker = if splits_gap { MARKER_CHARS } else { 0 };
        let frame = size(member.key, budget) + 1 + usize::from(is_object) + marker;
        let size = size(member.value.text, budget);
        if promised + frame + size.min(least) > room {
            break;
        }
        room -= frame;
        promised += size.min(least);
        sizes.push(size);
        kept.insert(at, member);
    }

    let share = fair_share(sizes, room);
    let (open, colon, close) = if is_object { ("{", ":", "}") } else { ("[", "", "]") };
    let marker = |missing: usize| match (missing, is_object) {
        (0, _) => None,
        (_, true) => Some(format!("\"…\":\"{missing} more keys\"")),
        (_, false) => Some(format!("\"… {missing} more items\"")),
    };
    let (mut parts, mut next) = (Vec::new(), 0);
    for (at, Member { key, value }) in kept {
        parts.extend(marker(at - next));
        parts.push(format!("{key}{colon}{}", shorten(value, share, depth + 1)));
        next = at + 1;
    }
    parts.extend(marker(len - next));
    format!("{open}{}{close}", parts.join(","))
}

fn shorten_text(text: &str, budget: usize) -> String {
    /// The bytes of those `chars` whose JSON fits in `room`.
    fn fitting(chars: impl Iterator<Item = char>, mut room: usize) -> usize {
        let fits = |c: &char| {
            let written = match c {
                '"' | '\\' | '\n' | '\r' | '\t' => 2,
                ..' ' => 6,
                _ => 1,
            };
            room.checked_sub(written).map(|left| room = left).is_some()
        };
        chars.take_while(fits).map(char::len_utf8).sum()
    }
    let marker = |missing: usize| format!("… {missing} more characters …");
    let room = budget.saturating_sub(marker(text.len()).chars().count() + "\"\"".len());
    let end_room = room / (START_PARTS + 1);
    let (start, rest) = text.split_at(fitting(text.chars(), room - end_room));
    let (middle, end) = rest.split_at(rest.len() - fitting(rest.chars().rev(), end_room));
    let marker = if middle.is_empty() { String::new() } else { marker(middle.chars().count()) };
    serde_json::Value::from([start, &marker, end].concat()).to_string()
}

/// The largest cap under which all of `sizes` fit in `room`.
pub(super) fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (done, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - done);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn each_cut_keeps_both_ends_and_says_what_is_missing() {
        let rows = (0..1000).map(|id| format!(r#"{{"id":{id}}}"#)).collect::<Vec<_>>().join(",");
        let log = format!("start {} FAILED", "é".repeat(500));
        let json = format!(r#"{{"rows":[{rows}],"log":"{log}","id":{}}}"#, u128::MAX);
        expect_test::expect![[r#"{"rows":[{"id":0},{"id":1},{"id":2},"… 996 more items",{"id":999}],"log":"start éééééééééééééééééééééééééééééé… 459 more characters …ééééééééééé FAILED","id":340282366920938463463374607431768211455}"#]].assert_eq(json.parse::<Json>().unwrap().shortened(260).text());
    }

    #[test]
    fn no_depth_overflows_the_stack() {
        let deep: Json = ["[".repeat(500_000), "]".repeat(500_000)].concat().parse().unwrap();
        let (open, close) = ("[".repeat(MAX_DEPTH), "]".repeat(MAX_DEPTH));
        assert_eq!(deep.shortened(20_000).text(), format!("{open}\"… 1 more items\"{close}"));
    }

    fn generate(rng: &mut Rng, depth: u32) -> Value {
        let text = |rng: &mut Rng, most| -> String {
            let letters = ['a', '"', '\\', ']', '\n', '\u{1}', 'é', '😀'];
            (0..rng.usize(..most)).map(|_| rng.choice(letters).unwrap()).collect()
        };
        let count = rng.choice([0, 1, 3, 12]).unwrap();
        match rng.u8(..if depth == 0 { 2 } else { 5 }) {
            0 => json!(rng.i64(..)),
            1 => json!(text(rng, 200)),
            2 => (0..count).map(|_| (text(rng, 20), generate(rng, depth - 1))).collect(),
            _ => (0..count).map(|_| generate(rng, depth - 1)).collect(),
        }
    }

    #[test]
    fn any_value_fits_and_stays_json() {
        let mut rng = Rng::with_seed(7);
        for _ in 0..500 {
            let (value, budget) = (generate(&mut rng, 3), rng.usize(MARKER_CHARS..2000));
            let text = if rng.bool() { format!("{value}") } else { format!("{value:#}") };
            let short = text.parse::<Json>().unwrap().shortened(budget);
            assert!(short.text().chars().count() <= budget, "{budget}: {short}");
            let is_whole = short.to::<Value>().unwrap() == value;
            assert_eq!(short.text().contains('…'), !is_whole, "{budget}: {short}");
            assert!(is_whole || text.chars().count() > budget, "{budget}: {short}");
        }
    }
}
