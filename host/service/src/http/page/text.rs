//! Shows what scripts and tools wrote, with nothing in it hidden.

use fuelcell::{Json, is_invisible};
use maud::{Markup, html};

/// Past this many members, an object reads no better as a list.
const MAX_MEMBERS: usize = 100;

/// Shows text, with each invisible character named inside a mark that no text can imitate.
pub(super) fn plain(text: &str) -> Markup {
    let is_hidden = |c: char| is_invisible(c) && !matches!(c, '\n' | '\t');
    html! {
        @for part in text.split_inclusive(is_hidden) {
            @match part.chars().next_back().filter(|&c| is_hidden(c)) {
                Some(c) => { (part[..part.len() - c.len_utf8()]) mark { (format!("U+{:04X}", u32::from(c))) } }
                None => (part),
            }
        }
    }
}

/// As [`plain`], up to `room` bytes, which it uses up.
pub(super) fn clipped(text: &str, room: &mut usize) -> Markup {
    let (shown, rest) = text.split_at(text.floor_char_boundary(*room));
    *room -= shown.len();
    html! { (plain(shown)) @if !rest.is_empty() { mark { (rest.len()) " more bytes are not shown" } } }
}

/// Shows a value: an object member by member, and a string as its own lines.
pub(super) fn value(json: &Json, mut room: usize) -> Markup {
    let members = json.members().filter(|members| (1..=MAX_MEMBERS).contains(&members.len()));
    let Some(members) = members else { return leaf(json, &mut room) };
    // A long member must not push the others out of sight.
    let share = room / members.len();
    html! {
        dl {
            @for (name, member) in members {
                dt { (clipped(&name, &mut { share })) }
                dd { (leaf(&member, &mut { share })) }
            }
        }
    }
}

fn leaf(json: &Json, room: &mut usize) -> Markup {
    match json.to::<String>() {
        Ok(text) => html! { pre.string { (clipped(&text, room)) } },
        Err(_) => html! { pre { (clipped(json.text(), room)) } },
    }
}
