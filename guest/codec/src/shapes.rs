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

pub struct Node {
    /// The key as the text spells it, from the brace or the end of the value before it to the colon.
    spelling: Box<[u8]>,
    head: [u8; LANES],
    key: Key,
    /// Whether the script is unlikely to read this key's value, and that of any key up to here.
    pub may_wait: bool,
    pub any_may_wait: bool,
    depth: u16,
    parent: NodeId,
    first_child: NodeId,
    next_sibling: NodeId,
    /// The key that came after this one last time.
    pub likely_next: NodeId,
    /// The first key of the last object found in this key's value.
    pub likely_inner: NodeId,
    /// For objects that are read whole, and for those whose values wait where they may.
    shapes: [Option<Shape>; 2],
}

impl Node {
    fn new(spelling: &[u8], key: Key) -> Self {
        Self {
            spelling: spelling.into(),
            head: window(spelling, 0),
            key,
            may_wait: false,
            any_may_wait: false,
            depth: 0,
            parent: ROOT,
            first_child: ROOT,
            next_sibling: ROOT,
            likely_next: ROOT,
            likely_inner: ROOT,
            shapes: [None; 2],
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.spelling.len()
    }

    #[inline(always)]
    pub fn is_at(&self, text: &[u8], at: usize) -> bool {
        let shared = common_prefix(self.head, window(text, at));
        shared >= self.len() || (shared == LANES && text[at..].starts_with(&self.spelling))
    }
}

pub struct Shapes {
    nodes: Vec<Node>,
    /// A bit for each key of the trie, by its number. A key with none cannot be a repeated one.
    seen: [u64; 64],
}

impl Shapes {
    pub fn new() -> Result<Self> {
        // No UTF-8 has this byte, so a guess of the root is always wrong.
        Ok(Self { nodes: vec![Node::new(&[0xff], Key::new(&Raw::NULL)?)], seen: [0; 64] })
    }

    #[inline(always)]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[usize::from(id)]
    }

    /// Notes that `id` came after `path`, in an object that is the value of `owner`.
    fn expect(&mut self, owner: NodeId, path: NodeId, id: NodeId) -> NodeId {
        if path == ROOT {
            self.nodes[usize::from(owner)].likely_inner = id;
        } else {
            self.nodes[usize::from(path)].likely_next = id;
        }
        id
    }

    /// Follows the key at `text[at..]`, if it is known.
    pub fn follow(
        &mut self,
        owner: NodeId,
        path: NodeId,
        text: &[u8],
        at: usize,
    ) -> Option<NodeId> {
        let id = self.children(path).find(|&child| self.node(child).is_at(text, at))?;
        Some(self.expect(owner, path, id))
    }

    fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let first = Some(self.node(id).first_child);
        std::iter::successors(first, |&child| Some(self.node(child).next_sibling))
            .take_while(|&child| child != ROOT)
    }

    /// The keys of a path, from the last to the first.
    fn ancestors(&self, path: NodeId) -> impl Iterator<Item = &Node> {
        let last = self.node(path);
        std::iter::successors(Some(last), |node| Some(self.node(node.parent)))
            .take(last.depth.into())
    }

    /// Whether each value of a path may wait, from the last to the first.
    pub fn waiting(&self, path: NodeId) -> impl Iterator<Item = bool> {
        self.ancestors(path).map(|node| node.may_wait)
    }

    /// Adds a key after `path`, unless there is no room or the path has it already.
    pub fn extend(
        &mut self,
        owner: NodeId,
        path: NodeId,
        spelling: &[u8],
        key: Key,
        may_wait: bool,
    ) -> Option<NodeId> {
        let &Node { depth, first_child, any_may_wait, .. } = self.node(path);
        let (word, bit) = (key.number() / 64 % self.seen.len(), 1 << (key.number() % 64));
        // The root is where every kind of object starts, so it may have more children.
        let max_children = if path == ROOT { 4 * MAX_SIBLINGS } else { MAX_SIBLINGS };
        if self.nodes.len() == MAX_NODES
            || depth == MAX_KEYS
            || spelling.len() > MAX_KEY_BYTES
            || self.children(path).count() == max_children
            || (self.seen[word] & bit != 0 && self.ancestors(path).any(|node| node.key == key))
        {
            return None;
        }
        let id = self.nodes.len() as NodeId;
        self.seen[word] |= bit;
        self.nodes.push(Node {
            may_wait,
            any_may_wait: any_may_wait || may_wait,
            depth: depth + 1,
            parent: path,
            next_sibling: first_child,
            ..Node::new(spelling, key)
        });
        self.nodes[usize::from(path)].first_child = id;
        Some(self.expect(owner, path, id))
    }

    /// Moves one value for each key of `path` from the top of `stack` into a new object.
    #[inline(always)]
    pub fn build(&mut self, path: NodeId, defers: bool, stack: &mut Vec<Raw>) -> Result<Raw> {
        let shape = self.node(path).shapes[usize::from(defers)];
        shape.unwrap_or_else(|| self.learn(path, defers)).fill(stack)
    }

    #[inline(never)]
    fn learn(&mut self, path: NodeId, defers: bool) -> Shape {
        let nodes: Vec<&Node> = self.ancestors(path).collect();
        let shape = Shape::new(nodes.iter().rev().map(|node| (&node.key, defers && node.may_wait)));
        *self.nodes[usize::from(path)].shapes[usize::from(defers)].insert(shape)
    }
}
