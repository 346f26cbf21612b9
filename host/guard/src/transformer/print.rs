//! Prints a changed tree and reads it back, so that it can be edited as text like any other.

use oxc::{
    allocator::CloneIn,
    codegen::{Codegen, CodegenOptions, CommentOptions, IndentChar},
    syntax::line_terminator::is_line_terminator,
};

use super::Visitor;
use crate::{
    Issue, Refusal, RefusalKind,
    source::{Nesting, Source, too_deep},
    syntax::Script,
};

/// The sum of the depths of a tree's nodes bounds both its indentation and what the parser reads
/// twice. Past this sum, the code is not indented, and its nesting is checked before it is parsed
/// again.
const MAX_TOTAL_DEPTH: usize = 400_000;

/// Pairs of an offset in the printed code and the offset it came from, sorted.
pub(super) struct SourceMap(Vec<(u32, u32)>);

impl SourceMap {
    pub fn of(&self, printed: usize) -> Option<u32> {
        let known = self.0.partition_point(|&(offset, _)| offset as usize <= printed);
        self.0[..known].last().map(|&(_, origin)| origin)
    }
}

/// Runs the visitors, prints the tree and parses the result. The source map is empty unless
/// `with_source_map` is set.
pub(super) fn reprint<'a>(
    script: &Script<'a>,
    visitors: &[Visitor],
    with_source_map: bool,
) -> Result<(Script<'a>, SourceMap), Refusal> {
    let reader = script.reader;
    let mut program = script.program;
    if !visitors.is_empty() {
        let changed = reader.allocator.alloc(program.clone_in(reader.allocator));
        visitors.iter().for_each(|visitor| (visitor.visit)(reader.allocator, changed));
        program = changed;
    }

    let is_deep = total_depth(script) > MAX_TOTAL_DEPTH;
    let options = CodegenOptions {
        single_quote: true,
        comments: CommentOptions::disabled(),
        source_map_path: with_source_map.then(|| "script".into()),
        indent_char: IndentChar::Space,
        indent_width: if is_deep { 0 } else { 2 },
        ..CodegenOptions::default()
    };
    let printed = Codegen::new().with_options(options).build(program);
    if is_deep && Nesting::of(&Source::verbatim(&printed.code)).is_err() {
        return Err(too_deep(script.position(program.span)));
    }
    let source_map = printed.map.iter().flat_map(|map| {
        let (from, to) = (Lines::of(script.text()), Lines::of(&printed.code));
        map.get_tokens().filter_map(move |token| {
            let printed = to.offset(token.get_dst_line(), token.get_dst_col())?;
            Some((printed, from.offset(token.get_src_line(), token.get_src_col())?))
        })
    });
    let source_map = SourceMap(source_map.collect());

    let script = reader.read_printed(&printed.code).map_err(|errors| {
        let names: Vec<_> = visitors.iter().map(Visitor::name).collect();
        let stage = if names.is_empty() { "removing types".to_owned() } else { names.join(", ") };
        let message = format!("the script is not JavaScript after {stage}: {}", errors[0].message);
        Issue::error("SYNTAX_ERROR", message).refuse(RefusalKind::Syntax)
    })?;
    Ok((script, source_map))
}

fn total_depth(script: &Script) -> usize {
    let nodes = script.semantic.nodes();
    // Parents come before their children, and the root is its own parent.
    let mut depths = vec![0; nodes.len()];
    for node in nodes.iter() {
        depths[node.id().index()] = depths[nodes.parent_id(node.id()).index()] + 1;
    }
    depths.iter().sum()
}

/// Turns the places of oxc's source map, which are lines and UTF-16 units, into byte offsets.
struct Lines {
    /// The byte offset of each unit.
    offsets: Vec<u32>,
    /// The first unit of each line.
    starts: Vec<u32>,
}

impl Lines {
    fn of(text: &str) -> Self {
        let (mut offsets, mut starts) = (Vec::with_capacity(text.len()), vec![0]);
        for (offset, c) in text.char_indices() {
            offsets.extend(std::iter::repeat_n(offset as u32, c.len_utf16()));
            if is_line_terminator(c) && !text[offset..].starts_with("\r\n") {
                starts.push(offsets.len() as u32);
            }
        }
        Self { offsets, starts }
    }

    fn offset(&self, line: u32, column: u32) -> Option<u32> {
        self.offsets.get((self.starts.get(line as usize)? + column) as usize).copied()
    }
}
