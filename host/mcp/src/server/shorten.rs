//! Shortens JSON by its structure. It stays JSON, and a `…` at each cut says what is missing.

use fuelcell::Json;

use super::structure::{Container, Member};

/// Room for any marker and the brackets around it. No value is given less.
pub(super) const MARKER_CHARS: usize = 40;
/// A list keeps its first items whole, unless one would take more than this share of the room.
const MIN_ITEMS: usize = 8;
/// An object with more keys than this is taken to be a list by another name.
const MAX_RECORD_KEYS: usize = 50;

/// At most `budget` characters, which should be no less than [`MARKER_CHARS`].
pub(super) fn shortened(json: &Json, budget: usize) -> Json {
    shorten(json.text(), budget).try_into().expect("it stays JSON")
}

/// As [`shortened`], on the text.
pub(super) fn shorten(json: &str, budget: usize) -> String {
    if size(json, budget) <= budget {
        return json.into();
    }
    match Container::open(json, budget) {
        Some(container) => shorten_container(&container, budget),
        // What is not a string is a number of very many digits.
        None => {
            shorten_text(&serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()), budget)
        }
    }
}

/// Counts no further than one past `limit`.
fn size(json: &str, limit: usize) -> usize {
    json.chars().take(limit.saturating_add(1)).count()
}

fn shorten_text(text: &str, budget: usize) -> String {
    let mut room = budget.saturating_sub(MARKER_CHARS);
    let overflows = |c: char| {
        let written = match c {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            ..' ' => 6,
            _ => 1,
        };
        room.checked_sub(written).map(|left| room = left).is_none()
    };
    let (kept, rest) = text.split_at(text.find(overflows).unwrap_or(text.len()));
    serde_json::Value::from(format!("{kept}… {} more characters", rest.chars().count())).to_string()
}

fn shorten_container(container: &Container, budget: usize) -> String {
    let Container { is_object, members, len } = container;
    let mut room = budget.saturating_sub(MARKER_CHARS);
    let is_record = *is_object && *len <= MAX_RECORD_KEYS;
    let least = if is_record { MARKER_CHARS } else { (room / MIN_ITEMS).max(MARKER_CHARS) };

    // Keep as many members as can each have their least share.
    let (mut sizes, mut promised) = (Vec::new(), 0);
    for Member { key, value } in members {
        let (frame, size) = (size(key, budget) + 1 + usize::from(*is_object), size(value, budget));
        if promised + frame + size.min(least) > room {
            break;
        }
        room -= frame;
        promised += size.min(least);
        sizes.push(size);
    }

    let share = fair_share(sizes.clone(), room);
    let (kept, dropped) = (&members[..sizes.len()], len - sizes.len());
    let marker = (dropped > 0).then(|| match is_object {
        true => ("\"…\"", format!("\"{dropped} more keys\"")),
        false => ("", format!("\"… {dropped} more items\"")),
    });
    container.close(kept.iter().map(|it| (it.key, shorten(it.value, share))).chain(marker))
}

/// The largest cap under which all of `sizes` fit in `room`.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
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
    fn each_cut_says_what_is_missing() {
        let rows = (0..1000).map(|id| format!(r#"{{"id":{id}}}"#)).collect::<Vec<_>>().join(",");
        let json = format!(r#"{{"rows":[{rows}],"log":"{}","id":{}}}"#, "é".repeat(500), u128::MAX);
        expect_test::expect![[r#"{"rows":[{"id":0},{"id":1},{"id":2},"… 997 more items"],"log":"éééééééééééééééééééééééééééééé… 470 more characters","id":340282366920938463463374607431768211455}"#]].assert_eq(&shorten(&json, 240));
    }

    fn generate(rng: &mut Rng, depth: u32) -> Value {
        let text = |rng: &mut Rng, most| -> String {
            (0..rng.usize(..most))
                .map(|_| rng.choice(['a', '"', '\n', '\u{1}', 'é', '😀']).unwrap())
                .collect()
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
            let (json, budget) = (generate(&mut rng, 3).to_string(), rng.usize(MARKER_CHARS..2000));
            let short = shorten(&json, budget);
            assert!(short.chars().count() <= budget, "{budget}: {short}");
            serde_json::from_str::<Value>(&short).unwrap();
            assert_eq!(short.contains('…'), json.chars().count() > budget, "{budget}: {short}");
        }
    }
}
