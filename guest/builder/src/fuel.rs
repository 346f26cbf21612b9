//! Marks what each call and each round of a loop costs.
//!
//! By default wasmtime charges for every operator, and so adds to its count before every branch.
//! The runtime charges for `nop` alone, and this starts each function and loop with enough of them
//! for the operators that it can be expected to run. A host with the default costs ignores them.

use std::convert::Infallible;

use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, Instruction, Module};
use wasmparser::{FunctionBody, Operator, Parser};

/// The runtime charges 8 for a mark. The estimate leaves out a quarter of what really runs.
const OPERATORS_PER_MARK: f32 = 6.0;

pub fn mark(module: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut marked = Module::new();
    Marker.parse_core_module(&mut marked, Parser::new(0), module)?;
    Ok(marked.finish())
}

struct Marker;

impl Reencode for Marker {
    type Error = Infallible;

    fn parse_function_body(
        &mut self,
        code: &mut CodeSection,
        body: FunctionBody,
    ) -> Result<(), Error> {
        let operators = body.get_operators_reader()?.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut function = self.new_function_with_parsed_locals(&body)?;
        let mut costs = costs(&operators).into_iter();
        let mut is_at_start = true;
        for operator in operators {
            if is_at_start {
                // A loop with no mark could run for ever.
                let marks =
                    (costs.next().expect("each loop has a cost") / OPERATORS_PER_MARK).round();
                (0..(marks as usize).max(1))
                    .for_each(|_| _ = function.instruction(&Instruction::Nop));
            }
            is_at_start = matches!(operator, Operator::Loop { .. });
            function.instruction(&self.instruction(operator)?);
        }
        code.function(&function);
        Ok(())
    }
}

/// An open block, loop or `if`.
struct Scope {
    /// The place in the list of costs of the loop or function that this lies in, or is.
    region: usize,
    is_loop: bool,
    /// The chance of getting here, where a loop or an `else` must know it.
    entered: f32,
    /// The chance of a jump to its end.
    left: f32,
}

/// How many operators a call runs, and then a round of each loop in order, if each branch is as
/// likely to be taken as not.
fn costs(body: &[Operator]) -> Vec<f32> {
    let mut costs = vec![0.0];
    let mut scopes = vec![Scope { region: 0, is_loop: false, entered: 0.0, left: 0.0 }];
    let mut chance: f32 = 1.0;
    for operator in body {
        let region = scopes.last().map_or(0, |scope| scope.region);
        let mut jump = |depth: u32, chance: f32| {
            let outside = scopes.len() - depth as usize;
            let (outer, inner) = scopes.split_at_mut(outside);
            let loops: f32 =
                inner.iter().filter(|scope| scope.is_loop).map(|scope| scope.entered).product();
            if let Some(target) = outer.last_mut().filter(|target| !target.is_loop) {
                target.left += chance * loops;
            }
        };
        match operator {
            Operator::Block { .. } => {
                scopes.push(Scope { region, is_loop: false, entered: 0.0, left: 0.0 })
            }
            Operator::If { .. } => {
                chance /= 2.0;
                scopes.push(Scope { region, is_loop: false, entered: chance, left: 0.0 });
            }
            Operator::Loop { .. } => {
                scopes.push(Scope {
                    region: costs.len(),
                    is_loop: true,
                    entered: chance,
                    left: 0.0,
                });
                costs.push(0.0);
                chance = 1.0;
            }
            Operator::Else => {
                let scope = scopes.last_mut().expect("it follows an `if`");
                scope.left += std::mem::replace(&mut chance, std::mem::take(&mut scope.entered));
            }
            Operator::End => {
                let Scope { is_loop, entered, left, .. } = scopes.pop().expect("it ends a scope");
                chance = if is_loop { entered } else { (chance + entered + left).min(1.0) };
            }
            Operator::Br { relative_depth } => jump(*relative_depth, std::mem::take(&mut chance)),
            Operator::BrIf { relative_depth } => {
                chance /= 2.0;
                jump(*relative_depth, chance);
            }
            Operator::BrTable { targets } => {
                let each = std::mem::take(&mut chance) / (targets.len() + 1) as f32;
                targets
                    .targets()
                    .flatten()
                    .chain([targets.default()])
                    .for_each(|depth| jump(depth, each));
            }
            Operator::Return | Operator::Unreachable => chance = 0.0,
            _ => costs[region] += chance,
        }
    }
    costs
}
