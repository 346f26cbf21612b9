//! Lowers enums, and leaves their values for the engine to work out.
//!
//! oxc would fold them on the host, where thirty members like `b = a + a` fill the memory. Here each
//! member becomes one statement, which names no other member but the one before it:
//!
//! ```js
//! const Level = function (_) {    // enum Level {
//!   var Low = _['Low'];           //
//!   _[_['Low'] = Low = 0] = 'Low' //   Low,
//!   _['Name'] = `${Low}`          //   Name = `${Low}`,
//!   return _                      //
//! }({})                           // }
//! ```

use std::collections::{HashMap, HashSet};

use oxc::{
    allocator::{Allocator, ArenaVec, TakeIn},
    ast::{ast::*, builder::AstBuilder},
    ast_visit::{VisitMut, walk_mut},
    semantic::{Scoping, SymbolId},
    span::{GetSpan, SPAN},
};

/// Replaces every enum that is not ambient. The new nodes have no scopes or symbols yet.
pub(super) fn lower<'a>(program: &mut Program<'a>, scoping: &Scoping, allocator: &'a Allocator) {
    Lowering { scoping, allocator, mentions: Vec::new(), members: HashMap::new() }
        .visit_program(program);
}

struct Lowering<'a, 's> {
    scoping: &'s Scoping,
    allocator: &'a Allocator,
    /// Every name that the script has referred to so far, in order.
    mentions: Vec<&'a str>,
    /// The members of each enum so far. A later declaration of it may use them by their plain names.
    members: HashMap<SymbolId, HashSet<&'a str>>,
}

impl<'a> VisitMut<'a> for Lowering<'a, '_> {
    fn visit_identifier_reference(&mut self, it: &mut IdentifierReference<'a>) {
        self.mentions.push(it.name.as_str());
    }

    fn visit_statement(&mut self, statement: &mut Statement<'a>) {
        let first_mention = self.mentions.len();
        walk_mut::walk_statement(self, statement);
        let is_exported = matches!(statement, Statement::ExportDeclaration(_));
        let declaration = match statement {
            Statement::ExportDeclaration(it) => Some(&mut it.declaration),
            _ => statement.as_declaration_mut(),
        };
        let Some(declaration) = declaration else { return };
        let Declaration::TSEnumDeclaration(it) = declaration else { return };
        // TypeScript inlines the members of an ambient `const enum`, so they must exist here.
        if it.declare && !it.r#const {
            return;
        }

        let (ast, span) = (&AstBuilder::new(self.allocator), it.span);
        let (exists, function) = (self.exists(&it.id), self.function(it, first_mention));
        let call =
            |object| Expression::new_call_expression(span, function, None, [object], false, ast);
        let itself = Argument::new_identifier(it.id.span, it.id.name, ast);
        let scope = self.scoping.symbol_scope_id(it.id.symbol_id());
        if exists {
            *statement = Statement::new_expression_statement(span, call(itself), ast);
        } else if is_exported && self.scoping.scope_flags(scope).is_ts_module_block() {
            // Another block of the namespace may have made the object, which oxc finds for a namespace.
            let id = BindingIdentifier::new(it.id.span, it.id.name, ast);
            let body = [Statement::new_expression_statement(span, call(itself), ast)];
            let body = TSNamespaceDeclarationBody::new_ts_module_block(span, [], body, ast);
            let kind = TSNamespaceDeclarationKind::Namespace;
            *declaration =
                Declaration::new_ts_namespace_declaration(span, id, body, kind, false, ast);
        } else {
            let call = call(Argument::new_object_expression(SPAN, [], ast));
            *declaration =
                declare(VariableDeclarationKind::Const, it.id.name.as_str(), it.id.span, call, ast);
        }
    }
}

impl<'a> Lowering<'a, '_> {
    /// Whether an earlier enum or namespace has made the object that this declaration adds to.
    fn exists(&self, id: &BindingIdentifier) -> bool {
        self.members.contains_key(&id.symbol_id())
            || (self.scoping.symbol_redeclarations(id.symbol_id()).iter())
                .take_while(|it| it.span != id.span)
                .any(|it| it.flags.is_value_module() && !it.flags.is_ambient())
    }

    /// The function that adds the members to an object, and returns it.
    fn function(&mut self, it: &mut TSEnumDeclaration<'a>, first_mention: usize) -> Expression<'a> {
        let ast = &AstBuilder::new(self.allocator);
        let members = self.members.entry(it.id.symbol_id()).or_default();
        members.extend(it.body.members.iter().map(|member| member.id.static_name().as_str()));

        let (mut names, mut mentioned) = (self.mentions[first_mention..].to_vec(), HashSet::new());
        names.retain(|&name| mentioned.insert(name));
        let alias = (std::iter::once("_".to_owned()).chain((2..).map(|n| format!("_{n}"))))
            .find(|alias| !mentioned.contains(alias.as_str()))
            .expect("a script mentions only so many names");
        let body = Body { ast, alias: self.allocator.alloc_str(&alias), mentioned };

        // Variables stand for the members and for the enum itself, so values stay as they are written.
        let mut statements = ArenaVec::new_in(ast);
        for name in names {
            let value = match members.contains(name) {
                true => body.member(name).into(),
                false if name == it.id.name.as_str() => body.object(),
                false => continue,
            };
            statements.push(declare(VariableDeclarationKind::Var, name, SPAN, value, ast).into());
        }
        let mut next = Next::Number(0.0);
        for member in it.body.members.take_in(ast) {
            statements.push(body.define(member, &mut next));
        }
        statements.push(Statement::new_return_statement(SPAN, Some(body.object()), ast));
        body.into_function(statements, it.span)
    }
}

/// Builds the code for one declaration.
struct Body<'a, 'b> {
    ast: &'b AstBuilder<'a>,
    /// A short name for the enum's object, which no value mentions.
    alias: &'a str,
    mentioned: HashSet<&'a str>,
}

/// The value of a member that states none.
enum Next<'a> {
    Number(f64),
    After(&'a str),
}

impl<'a> Body<'a, '_> {
    fn define(&self, member: TSEnumMember<'a>, next: &mut Next<'a>) -> Statement<'a> {
        let (ast, span, name) = (self.ast, member.span, member.id.static_name().as_str());
        let number = |n| Expression::new_numeric_literal(SPAN, n, None, NumberBase::Decimal, ast);
        let binary =
            |left, op, right| Expression::new_binary_expression(SPAN, left, op, right, ast);
        let assign = |target: AssignmentTarget<'a>, value| {
            Expression::new_assignment_expression(
                span,
                AssignmentOperator::Assign,
                target,
                value,
                ast,
            )
        };
        let map_back = |value| assign(self.index(value).into(), self.string(name));

        let is_counted = member.initializer.is_none();
        let mut value = member.initializer.unwrap_or_else(|| match *next {
            Next::Number(n) => number(n),
            Next::After(last) => {
                binary(self.member(last).into(), BinaryOperator::Addition, number(1.0))
            }
        });
        *next = match &value {
            Expression::NumericLiteral(it) => Next::Number(it.value + 1.0),
            _ => Next::After(name),
        };
        let (is_number, is_string) =
            (is_counted || value.is_number_literal(), value.is_string_literal());

        if self.mentioned.contains(name) {
            value =
                assign(AssignmentTarget::new_assignment_target_identifier(SPAN, name, ast), value);
        }
        let set = assign(self.member(name).into(), value);
        // Only a number maps back to its name.
        let expression = if is_number {
            map_back(set)
        } else if is_string {
            set
        } else {
            let kind = Expression::new_unary_expression(SPAN, UnaryOperator::Typeof, set, ast);
            let is_string = binary(kind, BinaryOperator::StrictEquality, self.string("string"));
            let otherwise = map_back(self.member(name).into());
            Expression::new_logical_expression(span, is_string, LogicalOperator::Or, otherwise, ast)
        };
        Statement::new_expression_statement(span, expression, ast)
    }

    fn into_function(self, statements: ArenaVec<'a, Statement<'a>>, span: Span) -> Expression<'a> {
        let ast = self.ast;
        let alias = BindingPattern::new_binding_identifier(SPAN, self.alias, ast);
        let alias =
            FormalParameter::new(SPAN, [], alias, None, None, false, None, false, false, ast);
        let params =
            FormalParameters::boxed(SPAN, FormalParameterKind::FormalParameter, [alias], None, ast);
        let (kind, body) =
            (FunctionType::FunctionExpression, FunctionBody::boxed(span, [], statements, ast));
        Expression::new_function_expression(
            span,
            kind,
            None,
            false,
            false,
            false,
            None,
            None,
            params,
            None,
            Some(body),
            ast,
        )
    }

    fn object(&self) -> Expression<'a> {
        Expression::new_identifier(SPAN, self.alias, self.ast)
    }

    fn member(&self, name: &'a str) -> MemberExpression<'a> {
        self.index(self.string(name))
    }

    fn index(&self, key: Expression<'a>) -> MemberExpression<'a> {
        MemberExpression::new_computed_member_expression(SPAN, self.object(), key, false, self.ast)
    }

    fn string(&self, text: &'a str) -> Expression<'a> {
        Expression::new_string_literal(SPAN, text, None, self.ast)
    }
}

/// A declaration of one variable. `place` is where its name stands in the text.
fn declare<'a>(
    kind: VariableDeclarationKind,
    name: &'a str,
    place: Span,
    value: Expression<'a>,
    ast: &AstBuilder<'a>,
) -> Declaration<'a> {
    let (span, name) = (value.span(), BindingPattern::new_binding_identifier(place, name, ast));
    let declarator = VariableDeclarator::new(span, name, None, Some(value), false, ast);
    Declaration::new_variable_declaration(span, kind, [declarator], false, ast)
}
