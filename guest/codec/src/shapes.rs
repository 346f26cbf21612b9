//! Remembers the key sequences of the objects read so far, as a trie.
//!
//! Rows of a tool result repeat their keys. A key that the trie expects costs one comparison
//! instead of a hash lookup, and an object whose keys are a known path is made in one step.

use rquickjs::Result;

use crate::raw::{Key, Raw, Shape};
use crate::scan::{LANES, common_prefix, window};

/// Objects that are used as maps never repeat their keys. These caps bound what they waste.
const MAX_NODES: usize = 4096;
const MAX_SIBLINGS: usize = 32;
const MAX_KEYS: u16 = 128;
const MAX_KEY_BYTES: usize = 256;

pub type NodeId = u16;
pub const ROOT: NodeId = 0;

struct Node {
    /// The key as the text spells it, from the space before it to the colon.
    spelling: Box<[u8]>,
    head: [u8; LANES],
    key: Key,
    depth: u16,
    parent: NodeId,
    first_child: NodeId,
    next_sibling: NodeId,
    /// The key that came after this one last time.
    likely_next: NodeId,
    /// The first key of the last object found in this key's value.
    likely_inner: NodeId,
    shape: Option<Shape>,
}

impl Node {
    fn new(spelling: &[u8], key: Key, parent: NodeId, depth: u16, next_sibling: NodeId) -> Self {
        Self {
            spelling: spelling.into(),
            head: window(spelling, 0),
            key,
            depth,
            parent,
            first_child: ROOT,
            next_sibling,
            likely_next: ROOT,
            likely_inner: ROOT,
            shape: None,
        }
    }

    #[inline(always)]
    fn is_at(&self, text: &[u8], at: usize) -> bool {
        let len = self.spelling.len();
        let shared = common_prefix(self.head, window(text, at));
        if len <= LANES {
            shared >= len
        } else {
            shared == LANES && text[at..].starts_with(&self.spelling)
        }
    }
}

pub struct Shapes(Vec<Node>);

impl Shapes {
    pub fn new() -> Result<Self> {
        Ok(Self(vec![Node::new(b"", Key::new(&Raw::NULL)?, ROOT, 0, ROOT)]))
    }

    #[inline(always)]
    fn node(&self, id: NodeId) -> &Node {
        &self.0[usize::from(id)]
    }

    /// The guess for the key after `path`, in an object that is the value of `owner`.
    #[inline(always)]
    fn guess(&mut self, owner: NodeId, path: NodeId) -> &mut NodeId {
        if path == ROOT {
            &mut self.0[usize::from(owner)].likely_inner
        } else {
            &mut self.0[usize::from(path)].likely_next
        }
    }

    /// Follows the key at `text[at..]`, if it is known, and gives its length.
    #[inline(always)]
    pub fn follow(
        &mut self,
        owner: NodeId,
        path: NodeId,
        text: &[u8],
        at: usize,
    ) -> Option<(NodeId, usize)> {
        let mut id = *self.guess(owner, path);
        if id == ROOT || !self.node(id).is_at(text, at) {
            id = self.children(path).find(|&child| self.node(child).is_at(text, at))?;
            *self.guess(owner, path) = id;
        }
        Some((id, self.node(id).spelling.len()))
    }

    fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let first = Some(self.node(id).first_child);
        std::iter::successors(first, |&child| Some(self.node(child).next_sibling))
            .take_while(|&child| child != ROOT)
    }

    /// Adds a key after `path`, or hands it back if there is no room.
    pub fn extend(
        &mut self,
        path: NodeId,
        spelling: &[u8],
        key: Key,
    ) -> std::result::Result<NodeId, Key> {
        let &Node { depth, first_child, .. } = self.node(path);
        // The root is where every kind of object starts, so it may have more children.
        let max_children = if path == ROOT { 4 * MAX_SIBLINGS } else { MAX_SIBLINGS };
        if self.0.len() == MAX_NODES
            || depth == MAX_KEYS
            || spelling.len() > MAX_KEY_BYTES
            || self.children(path).count() == max_children
        {
            return Err(key);
        }
        let id = self.0.len() as NodeId;
        self.0.push(Node::new(spelling, key, path, depth + 1, first_child));
        self.0[usize::from(path)].first_child = id;
        Ok(id)
    }

    /// Moves one value for each key of `path` from the top of `stack` into a new object.
    #[inline(always)]
    pub fn build(&mut self, path: NodeId, stack: &mut Vec<Raw>) -> Result<Raw> {
        match self.node(path).shape {
            Some(shape) => shape.fill(stack),
            None => self.build_first(path, stack),
        }
    }

    #[inline(never)]
    fn build_first(&mut self, path: NodeId, stack: &mut Vec<Raw>) -> Result<Raw> {
        let depth = usize::from(self.node(path).depth);
        let nodes =
            std::iter::successors(Some(self.node(path)), |node| Some(self.node(node.parent)));
        let keys: Vec<&Key> = nodes.take(depth).map(|node| &node.key).collect();
        let values = stack.drain(stack.len() - depth..);
        let (object, shape) = Shape::learn(keys.into_iter().rev().zip(values))?;
        self.0[usize::from(path)].shape = shape;
        Ok(object)
    }
}
