//! Opens JSON text one level at a time, so that what is left alone keeps its order and its digits.
//!
//! A parser would read a value again for each level above it. Here one pass notes where the large
//! arrays and objects end, so that opening their parents jumps over them.

use std::ops::Range;

use crate::json_text::Tokens;

/// The deepest nesting that is followed. It is twice what a script's values may have, so only a
/// tool's result can be deeper.
pub(super) const MAX_DEPTH: usize = 200;
/// Smaller containers are read again, which keeps the notes far smaller than the text.
const MIN_NOTED_BYTES: usize = 8 << 10;

/// Well-formed JSON text, with the places of its large arrays and objects.
pub(super) struct Outline<'a> {
    text: &'a str,
    /// The large containers, in order of start.
    noted: Vec<Range<usize>>,
}

/// A value in an outline.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    outline: &'a Outline<'a>,
    start: usize,
    pub text: &'a str,
}

/// A member of an object or an item of an array. The key is JSON text, and is empty in an array.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub key: &'a str,
    pub value: Node<'a>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut noted, mut starts, mut depth) = (Vec::new(), [0; MAX_DEPTH], 0);
        for token in Tokens::new(text) {
            match text.as_bytes()[token.start] {
                b'[' | b'{' => {
                    if let Some(start) = starts.get_mut(depth) {
                        *start = token.start;
                    }
                    depth += 1;
                }
                b']' | b'}' => {
                    depth -= 1;
                    let container = starts.get(depth).map(|&start| start..token.end);
                    noted.extend(container.filter(|it| it.len() >= MIN_NOTED_BYTES));
                }
                _ => {}
            }
        }
        noted.sort_unstable_by_key(|container| container.start);
        Self { text, noted }
    }

    pub fn root(&'a self) -> Node<'a> {
        self.value(&mut Tokens::new(self.text)).expect("JSON text holds a value")
    }

    /// Reads one value, or the bracket that ends its container.
    fn value(&'a self, tokens: &mut Tokens) -> Option<Node<'a>> {
        let start = tokens.next()?.start;
        let nesting = |at: usize| match self.text.as_bytes()[at] {
            b'[' | b'{' => 1,
            b']' | b'}' => -1,
            _ => 0,
        };
        let mut depth: isize = nesting(start);
        if depth > 0
            && let Ok(noted) = self.noted.binary_search_by_key(&start, |it| it.start)
        {
            (tokens.at, depth) = (self.noted[noted].end, 0);
        }
        while depth > 0 {
            depth += nesting(tokens.next()?.start);
        }
        (depth == 0).then(|| Node { outline: self, start, text: &self.text[start..tokens.at] })
    }
}

impl<'a> Node<'a> {
    pub fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    /// The members of an array or an object. Any other value gives `None`.
    pub fn members(self) -> Option<impl Iterator<Item = Member<'a>>> {
        let mut tokens = Tokens { text: self.outline.text.as_bytes(), at: self.start + 1 };
        let next = move || {
            let key = if self.is_object() { self.outline.value(&mut tokens)?.text } else { "" };
            Some(Member { key, value: self.outline.value(&mut tokens)? })
        };
        self.text.starts_with(['[', '{']).then(|| std::iter::from_fn(next).fuse())
    }
}
