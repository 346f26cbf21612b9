//! Works out which tool a script means, given the names that exist.

use std::{borrow::Cow, cell::RefCell, collections::HashMap};

use oxc::ast::ast::{Argument, CallExpression};

use super::Context;
use crate::{
    Spelling,
    syntax::{Key, Role, Target, ToolUse, is_inherited},
};

/// A call of a tool that the text names: `callTool('users:list', …)`, `tools.users.list(…)` or
/// `tools['users:list'](…)`, or a call of a constant that holds such a member.
#[derive(Clone, Debug)]
pub struct ToolCall<'c, 'a> {
    /// The tool's whole name.
    pub tool: Cow<'c, str>,
    /// The call.
    pub call: &'a CallExpression<'a>,
    /// The arguments that the tool gets.
    pub arguments: &'a [Argument<'a>],
}

/// What a [`ToolUse`] leads to.
#[derive(Clone)]
pub(super) enum Resolution<'c> {
    /// This tool and no other.
    Tool(Cow<'c, str>),
    /// A member that every function has, such as `bind`, of this tool's function.
    FunctionOf(Cow<'c, str>),
    /// Any of several tools, by a name that the text does not give.
    Many,
    /// Nothing, because of the key at this index.
    Nothing(usize),
}

/// The most tool names that are read for one script, which is enough for 500 different members
/// among 2,000 tools. Further members count as computed.
const MAX_NAMES_READ: usize = 1_000_000;

/// The members found so far. Finding a key takes a pass over all the names, so each is found once.
pub(super) type MemberCache<'c> = RefCell<HashMap<(Option<&'c str>, &'c str), crate::Member<'c>>>;

impl<'c, 'a> Context<'c, 'a> {
    /// The calls whose tool is evident, in source order. One that allows for a missing tool, as
    /// `tools.x?.()` does, is left out, and so is one whose function may have been replaced.
    pub fn tool_calls(&self) -> Vec<ToolCall<'c, 'a>> {
        let uses = self.script.tool_uses();
        let is_replaced = |usage: &ToolUse| matches!(usage.role, Role::Assigned);
        let is_member = |usage: &ToolUse| matches!(usage.target, Target::Member(_));
        let keeps_members = !uses.iter().any(|it| is_replaced(it) && is_member(it));
        let keeps_call_tool = !self.environment().provides("callTool")
            && !uses.iter().any(|it| is_replaced(it) && !is_member(it));
        let kept =
            uses.iter().filter(|it| if is_member(it) { keeps_members } else { keeps_call_tool });
        let calls = kept.filter_map(|usage| {
            let Role::Called(call) = usage.role else { return None };
            let Resolution::Tool(tool) = (!usage.is_optional).then(|| self.resolve(usage))? else {
                return None;
            };
            let arguments = match usage.target {
                Target::CallTool(_) => &call.arguments[1..],
                Target::Member(_) => &call.arguments[..call.arguments.len().min(1)],
            };
            Some(ToolCall { tool, call, arguments })
        });
        calls.collect()
    }

    pub(super) fn resolve(&self, usage: &ToolUse<'a>) -> Resolution<'c> {
        let is_called = matches!(usage.role, Role::Called(_));
        let keys = match &usage.target {
            Target::CallTool(Some(Key { text: Some(name), .. })) => {
                return Resolution::Tool(Cow::Borrowed(name));
            }
            Target::CallTool(_) => return Resolution::Many,
            Target::Member(keys) => keys,
        };
        let Some(first) = keys.first().and_then(|key| key.text) else { return Resolution::Many };
        let second = keys.get(1).map(|key| key.text);
        let Some(names) = self.environment().tools else {
            return as_written(first, second, is_called);
        };
        if self.members.borrow().len() * names.len() > MAX_NAMES_READ {
            return Resolution::Many;
        }
        let find = |namespace, key| {
            let mut found = self.members.borrow_mut();
            *found.entry((namespace, key)).or_insert_with(|| Spelling(names).find(namespace, key))
        };
        let outer = find(None, first);
        match (second, outer.tool, outer.namespace) {
            (_, None, None) if is_inherited(first) => Resolution::Many,
            (_, None, None) => Resolution::Nothing(0),
            (None, Some(tool), namespace) if is_called || namespace.is_none() => {
                Resolution::Tool(tool.into())
            }
            (None, ..) if is_called => Resolution::Nothing(0),
            (None | Some(None), ..) => Resolution::Many,
            (Some(Some(key)), tool, namespace) => {
                match (namespace.and_then(|_| find(namespace, key).tool), tool) {
                    (Some(inner), _) => Resolution::Tool(inner.into()),
                    (None, Some(tool)) if is_function_member(key) => {
                        Resolution::FunctionOf(tool.into())
                    }
                    _ if is_inherited(key) => Resolution::Many,
                    _ => Resolution::Nothing(1),
                }
            }
        }
    }
}

/// Resolves a member when the tools are not known. Any name may then be a tool, and any key without
/// a `:` a namespace.
fn as_written<'c>(first: &'c str, second: Option<Option<&str>>, is_called: bool) -> Resolution<'c> {
    let is_whole = first.contains(':');
    match second {
        _ if is_inherited(first) => Resolution::Many,
        None if is_called || is_whole => Resolution::Tool(first.into()),
        Some(Some(_)) if is_whole => Resolution::FunctionOf(first.into()),
        Some(Some(key)) if !is_inherited(key) => Resolution::Tool(format!("{first}:{key}").into()),
        _ => Resolution::Many,
    }
}

fn is_function_member(key: &str) -> bool {
    matches!(key, "apply" | "bind" | "call" | "length" | "name")
}
