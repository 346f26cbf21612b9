//! Refuses a plain name that TypeScript would take from another block of the same namespace.
//!
//! Each block is lowered alone, so such a name would silently give an outer variable's value.

use std::collections::{BTreeMap, HashMap};

use oxc::{
    ast::ast::*,
    ast_visit::{Visit, walk},
    semantic::{ScopeId, Scoping, SymbolId},
};

use crate::{Issue, Refusal, RefusalKind, syntax::Reader};

pub(super) fn check(program: &Program, scoping: &Scoping, reader: Reader) -> Result<(), Refusal> {
    if !scoping.symbol_ids().any(|symbol| scoping.symbol_flags(symbol).is_value_module()) {
        return Ok(());
    }
    let mut merging = Merging {
        scoping,
        blocks: vec![None; scoping.scopes_len()],
        inner_objects: HashMap::new(),
        members: HashMap::new(),
        exporter: None,
        uses: Vec::new(),
    };
    merging.visit_program(program);
    let foreign = merging.uses.iter().find_map(|it| Some((it, merging.other_owner(it)?)));
    let Some((IdentifierReference { name, span, .. }, owner)) = foreign else { return Ok(()) };
    let owner = scoping.symbol_name(owner);
    Err(Issue::error("SYNTAX_ERROR", format!("`{name}` belongs to another block of `{owner}`"))
        .help(format!("write `{owner}.{name}`, or join the blocks"))
        .at(reader.position(*span))
        .refuse(RefusalKind::Syntax))
}

/// The object that the blocks of one namespace or enum add to. An enum and a namespace of one name
/// count as two, because neither sees the other's members by their plain names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Object {
    first_symbol: SymbolId,
    is_enum: bool,
}

/// One declaration of a namespace or an enum.
#[derive(Clone, Copy)]
struct Block {
    symbol: SymbolId,
    object: Object,
}

struct Merging<'a, 's> {
    scoping: &'s Scoping,
    /// The block that each scope is, if it is one.
    blocks: Vec<Option<Block>>,
    /// The first symbol of each namespace or enum that a namespace exports.
    inner_objects: HashMap<(SymbolId, &'a str), SymbolId>,
    /// The objects that have a member of each name, and the symbol of the block that added it.
    members: HashMap<&'a str, BTreeMap<Object, SymbolId>>,
    /// The namespace that exports the block about to be visited.
    exporter: Option<Object>,
    uses: Vec<&'a IdentifierReference<'a>>,
}

impl<'a> Merging<'a, '_> {
    fn enter(&mut self, id: &BindingIdentifier<'a>, scope: ScopeId, is_enum: bool) -> Block {
        let symbol = id.symbol_id();
        let first_symbol = self.exporter.take().map_or(symbol, |outer| {
            *self.inner_objects.entry((outer.first_symbol, id.name.as_str())).or_insert(symbol)
        });
        let block = Block { symbol, object: Object { first_symbol, is_enum } };
        *self.blocks[scope.index()].insert(block)
    }

    fn add(&mut self, name: &'a str, block: Block) {
        self.members.entry(name).or_default().insert(block.object, block.symbol);
    }

    fn export(&mut self, id: &BindingIdentifier<'a>, block: Block) {
        if self.scoping.symbol_flags(id.symbol_id()).is_value() {
            self.add(id.name.as_str(), block);
        }
    }

    /// The namespace or enum around a name that has it as a member, nearer than its declaration.
    fn other_owner(&self, it: &IdentifierReference) -> Option<SymbolId> {
        let owners = self.members.get(it.name.as_str())?;
        let reference = self.scoping.get_reference(it.reference_id());
        let declared_in = reference.symbol_id().map(|symbol| self.scoping.symbol_scope_id(symbol));
        let (block, &adder) = (self.scoping.scope_ancestors(reference.scope_id()))
            .take_while(|&scope| Some(scope) != declared_in)
            .filter_map(|scope| self.blocks[scope.index()])
            .find_map(|block| Some((block, owners.get(&block.object)?)))?;
        // The lowering of enums joins the blocks that lie side by side.
        let is_joined = block.object.is_enum && adder == block.symbol;
        (reference.is_value() && !is_joined).then_some(block.symbol)
    }
}

impl<'a> Visit<'a> for Merging<'a, '_> {
    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.uses.push(self.alloc(it));
    }

    fn visit_ts_enum_declaration(&mut self, it: &TSEnumDeclaration<'a>) {
        let block = self.enter(&it.id, it.body.scope_id(), true);
        for member in &it.body.members {
            self.add(member.id.static_name().as_str(), block);
        }
        walk::walk_ts_enum_declaration(self, it);
    }

    fn visit_ts_namespace_declaration(&mut self, it: &TSNamespaceDeclaration<'a>) {
        let block = self.enter(&it.id, it.scope_id(), false);
        let statements = match &it.body {
            TSNamespaceDeclarationBody::TSModuleBlock(body) => &body.body,
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                self.export(&inner.id, block);
                self.exporter = Some(block.object);
                return self.visit_ts_namespace_declaration(inner);
            }
        };
        for statement in statements {
            if let Statement::ExportDeclaration(export) = statement {
                match &export.declaration {
                    Declaration::VariableDeclaration(it) => (it.declarations.iter())
                        .flat_map(|it| it.id.get_binding_identifiers())
                        .for_each(|id| self.export(id, block)),
                    it => {
                        it.id().into_iter().for_each(|id| self.export(id, block));
                        let is_block = matches!(
                            it,
                            Declaration::TSEnumDeclaration(_)
                                | Declaration::TSNamespaceDeclaration(_)
                        );
                        self.exporter = is_block.then_some(block.object);
                    }
                }
            }
            self.visit_statement(statement);
        }
    }
}
