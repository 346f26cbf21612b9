//! Changes to a text that can be applied, and that map positions back.

use std::ops::Range;

/// Replacements of ranges that do not overlap, made in source order or else sorted before use.
#[derive(Clone, Default)]
pub(crate) struct Edits {
    edits: Vec<Edit>,
    /// All the new text, in one buffer.
    inserted: String,
}

#[derive(Clone)]
struct Edit {
    old: Range<usize>,
    /// A range of `Edits::inserted`.
    new: Range<usize>,
}

impl Edits {
    pub fn replace(&mut self, old: Range<usize>, parts: &[&str]) {
        if self.edits.is_empty() {
            self.edits.reserve(16);
            self.inserted.reserve(256);
        }
        let start = self.inserted.len();
        self.inserted.extend(parts.iter().copied());
        self.edits.push(Edit { old, new: start..self.inserted.len() });
    }

    pub fn insert(&mut self, offset: usize, parts: &[&str]) {
        self.replace(offset..offset, parts);
    }

    /// Sorts the edits into source order. Insertions at one offset keep the order that they were
    /// made in, ahead of a replacement there.
    pub fn sort(&mut self) {
        self.edits.sort_by_key(|edit| (edit.old.start, edit.old.end));
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn apply(&self, text: &str) -> String {
        let mut output = String::with_capacity(text.len() + self.inserted.len());
        let mut copied = 0;
        for Edit { old, new } in &self.edits {
            output.push_str(&text[copied..old.start]);
            output.push_str(&self.inserted[new.clone()]);
            copied = old.end;
        }
        output + &text[copied..]
    }

    /// The range of the old text that a range of the edited text came from.
    pub fn range_before(&self, range: Range<usize>) -> Range<usize> {
        let start = self.byte_before(range.start).start;
        start..if range.is_empty() { start } else { self.byte_before(range.end - 1).end }
    }

    /// The old byte that a byte of the edited text copies, or the old range that it replaces.
    pub fn byte_before(&self, mut offset: usize) -> Range<usize> {
        let mut copied = 0;
        for Edit { old, new } in &self.edits {
            let Some(past) = offset.checked_sub(old.start - copied) else { break };
            if past < new.len() {
                return old.clone();
            }
            (offset, copied) = (past - new.len(), old.end);
        }
        copied + offset..copied + offset + 1
    }
}
