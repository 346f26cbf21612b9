//! Reads an object, from its opening brace.

use super::{Memory, Parser, Result};
use crate::mentions::Mentions;
use crate::raw::{Key, Raw};
use crate::shapes::{NodeId, ROOT};

/// What follows a member, or stands at the opening brace, when the trie did not expect it.
enum Next {
    Known(NodeId),
    End(usize),
    NoRoom,
}

impl Parser<'_> {
    #[inline(never)]
    pub(super) fn object(&mut self, mut at: usize, owner: NodeId) -> Result<usize> {
        let (text, mut path) = (self.text.as_bytes(), ROOT);
        let mut guess = self.memory.shapes.node(owner).likely_inner;
        let end = loop {
            let mut node = self.memory.shapes.node(guess);
            if !node.is_at(text, at) {
                if self.byte(at) == b'}' {
                    break at + 1;
                }
                match self.unexpected(at, owner, path)? {
                    Next::Known(id) => (guess, node) = (id, self.memory.shapes.node(id)),
                    Next::End(end) => break end,
                    Next::NoRoom => return self.map(at, path),
                }
            }
            (path, guess, at) = (guess, node.likely_next, at + node.len());
            at = match self.deferring {
                Some(text) if node.may_wait => {
                    self.memory.stack.push(Raw::deferred(text, at));
                    self.skip(at)?
                }
                _ => self.value(at, path)?,
            };
        };
        self.has_deferred |= self.deferring.is_some() & self.memory.shapes.node(path).any_may_wait;
        let Memory { shapes, stack, .. } = self.memory;
        let object = shapes.build(path, self.deferring.is_some(), stack)?;
        stack.push(object);
        Ok(end)
    }

    #[inline(never)]
    fn unexpected(&mut self, at: usize, owner: NodeId, path: NodeId) -> Result<Next> {
        let text = self.text.as_bytes();
        if let Some(id) = self.memory.shapes.follow(owner, path, text, at) {
            return Ok(Next::Known(id));
        }
        let (key, end) = match self.key(at, path == ROOT)? {
            (Some(key), end) => (key, end),
            (None, end) => return Ok(Next::End(end)),
        };
        let Memory { shapes, source, mentions, .. } = self.memory;
        let may_wait = !mentions.get_or_init(|| Box::new(Mentions::of(source))).has(&text[at..end]);
        Ok(shapes
            .extend(owner, path, &text[at..end], key, may_wait)
            .map_or(Next::NoRoom, Next::Known))
    }

    /// Reads from the brace or comma before a key to its colon, or else the closing brace.
    fn key(&mut self, at: usize, is_first: bool) -> Result<(Option<Key>, usize)> {
        let mut at = at + usize::from(is_first);
        if let (b'}', brace) = self.token(at) {
            return Ok((None, brace + 1));
        }
        if !is_first {
            at = self.expect(at, b',')?;
        }
        let (name, end) = self.string(self.expect(at, b'"')?)?;
        Ok((Some(Key::new(&name)?), self.expect(end, b':')?))
    }

    /// Reads the rest of an object whose keys after `path` the trie has no room for.
    #[inline(never)]
    fn map(&mut self, mut at: usize, path: NodeId) -> Result<usize> {
        // A repeated key would replace a deferred member, so none may be left.
        if let Some(text) = self.deferring.take() {
            let waiting: Vec<bool> = self.memory.shapes.waiting(path).collect();
            for above in (0..waiting.len()).filter(|&above| waiting[above]) {
                let index = self.memory.stack.len() - 1 - above;
                self.value(self.memory.stack[index].place().1, ROOT)?;
                self.memory.stack.swap_remove(index);
            }
            self.deferring = Some(text);
        }
        let object = self.memory.shapes.build(path, false, &mut self.memory.stack)?;
        let mut is_first = path == ROOT;
        loop {
            let (key, end) = self.key(at, std::mem::take(&mut is_first))?;
            let Some(key) = key else {
                self.memory.stack.push(object);
                return Ok(end);
            };
            at = self.value(end, path)?;
            object.define(&key, self.memory.stack.pop().expect("a value was read"))?;
        }
    }
}
