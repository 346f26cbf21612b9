//! Transformations that users write.

use std::{fmt, sync::Arc};

use oxc::{allocator::Allocator, ast::ast::Program};

type Visit = dyn for<'a> Fn(&'a Allocator, &mut Program<'a>) + Send + Sync;

/// A named change to the syntax tree. Cheap to clone.
///
/// It gets the script as plain JavaScript, after validation. Loops that it adds are counted, and it
/// may use reserved names. [`Guard::locate`](crate::Guard::locate) runs it again, so it should give
/// the same result each time.
///
/// ```
/// use fuelcell_guard::oxc::{ast::ast::StaticMemberExpression, ast_visit::{VisitMut, walk_mut}};
/// use fuelcell_guard::{TransformOptions, Transformer, Visitor};
///
/// struct Quieten;
///
/// impl<'a> VisitMut<'a> for Quieten {
///     fn visit_static_member_expression(&mut self, member: &mut StaticMemberExpression<'a>) {
///         if member.object.is_specific_id("console") {
///             member.property.name = "debug".into();
///         }
///         walk_mut::walk_static_member_expression(self, member);
///     }
/// }
///
/// let quieten = Visitor::new("quieten", |_allocator, program| Quieten.visit_program(program));
/// let options = TransformOptions { additional_transforms: vec![quieten], ..Default::default() };
/// let transformed = Transformer::new(options)?.transform("console.error(1)")?;
/// assert!(transformed.code.contains("__safe_console.debug(1)"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Visitor {
    name: Arc<str>,
    pub(super) visit: Arc<Visit>,
}

impl Visitor {
    /// Makes a visitor. `visit` gets the arena to build new nodes in, and the tree to change.
    pub fn new(
        name: &str,
        visit: impl for<'a> Fn(&'a Allocator, &mut Program<'a>) + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), visit: Arc::new(visit) }
    }

    /// The name, which appears in the error if the visitor leaves a tree that is not JavaScript.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Debug for Visitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Visitor").field(&self.name).finish()
    }
}
