//! Refuses characters that reorder text, because they can make code read differently from how it
//! runs.

use oxc::span::Span;

use crate::{Context, Finding, Rule};

/// `no-bidi-controls`: refuses the Unicode embeddings, overrides and isolates, in strings and
/// comments too. Right-to-left text, the direction marks and escapes pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoBidiControls;

impl Rule for NoBidiControls {
    fn name(&self) -> &str {
        "no-bidi-controls"
    }

    fn check(&self, cx: &mut Context) {
        let text = cx.script.text();
        // In UTF-8, all of these characters start with the byte 0xE2.
        for offset in memchr::memchr_iter(0xE2, text.as_bytes()) {
            let c = text[offset..].chars().next().unwrap_or_default();
            if matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}') && !cx.is_full() {
                let code = c as u32;
                let message =
                    format!("the invisible character U+{code:04X} reorders the text around it");
                let help = format!("remove it, or write it as `\\u{code:04X}` in a string");
                let span = Span::sized(offset as u32, c.len_utf8() as u32);
                cx.report(Finding::new("BIDI_CONTROL", message).at(span).help(help));
            }
        }
    }
}
