//! Which of a server's tools a file lets scripts call, and which only with an approval.

use std::collections::{BTreeMap, BTreeSet};

use wildmatch::WildMatch;

use super::keys::{Key, Keys};
use super::variables::Variables;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Filter {
    /// A tool must be in each of these lists.
    included: Vec<Vec<WildMatch>>,
    excluded: Vec<WildMatch>,
    approval: Approval,
    approvals: BTreeMap<String, Approval>,
    /// What clients put before a tool's name in the next two lists, which cover all servers.
    prefixes: BTreeSet<String>,
    denied: Vec<WildMatch>,
    asked: Vec<WildMatch>,
}

/// Codex's approval modes. Those that skip a question change nothing here.
#[derive(Clone, Copy, Default, PartialEq)]
enum Approval {
    #[default]
    AsUsual,
    ForWrites,
    Always,
}

impl Filter {
    pub fn read(server: &str, keys: &mut Keys, variables: &mut Variables) -> Result<Self, String> {
        let prefixes = [server, &spelt(server)].map(|name| {
            [format!("mcp__{name}__"), format!("mcp_{name}_"), format!("{name}__"), String::new()]
        });
        let mut filter =
            Self { prefixes: prefixes.into_iter().flatten().collect(), ..Self::default() };
        for key in keys.all(&["tools", "includeTools", "enabledTools", "allowedTools"]) {
            match key.value.as_object().filter(|_| key.name == "tools") {
                Some(tools) => {
                    for (name, value) in tools {
                        variables.warnings.extend(filter.read_tool(Key { name, value })?);
                    }
                }
                None => {
                    filter.included.push(globs(key.names(|it| variables.non_secret(it))?).collect())
                }
            }
        }
        let excluding =
            ["disabledTools", "excludeTools", "excludedTools", "blockedTools", "disallowedTools"];
        for key in keys.all(&excluding) {
            filter.excluded.extend(globs(key.names(|it| variables.non_secret(it))?));
        }
        if let Some(key) = keys.first(&["default_tools_approval_mode"]) {
            filter.approval = approval(key)?;
        }
        let grants = keys.all(&["trust", "autoApprove", "alwaysAllow"]).into_iter();
        let grants = grants.filter(|key| !key.is_empty());
        variables
            .warnings
            .extend(grants.map(|key| key.problem("grants no consent here: use `--trust`")));
        Ok(filter)
    }

    /// Reads Codex's table for one tool.
    fn read_tool(&mut self, tool: Key) -> Result<Vec<String>, String> {
        let mut keys = Keys::new(tool.object()?);
        if let Some(key) = keys.first(&["approval_mode"]) {
            self.approvals.insert(tool.name.into(), approval(key)?);
        }
        if !is_enabled(&mut keys)? {
            self.excluded.push(WildMatch::new(tool.name));
        }
        keys.finish()
    }

    pub fn deny(&mut self, names: Vec<String>) {
        self.denied.extend(concerning(&self.prefixes, names));
    }

    pub fn ask(&mut self, names: Vec<String>) {
        self.asked.extend(concerning(&self.prefixes, names));
    }

    pub fn allows(&self, tool: &str) -> bool {
        self.included.iter().all(|list| has(list, tool))
            && !has(&self.excluded, tool)
            && !self.is_in(&self.denied, tool)
    }

    pub fn asks(&self, tool: &str, is_read_only: bool) -> bool {
        match self.approvals.get(tool).unwrap_or(&self.approval) {
            Approval::Always => true,
            Approval::ForWrites if !is_read_only => true,
            _ => self.is_in(&self.asked, tool),
        }
    }

    /// The names that the entry excludes and that are none of `tools`. They may be misspelt.
    pub fn unmatched(&self, tools: &[&str]) -> Vec<String> {
        let unmatched =
            self.excluded.iter().filter(|it| !tools.iter().any(|tool| it.matches(tool)));
        unmatched.map(ToString::to_string).collect()
    }

    fn is_in(&self, list: &[WildMatch], tool: &str) -> bool {
        let has_after = |prefix: &String| {
            has(list, &(prefix.clone() + tool)) || has(list, &(prefix.clone() + &spelt(tool)))
        };
        !list.is_empty() && self.prefixes.iter().any(has_after)
    }
}

/// Leaves out the rules for other servers, so that a change of those does not restart this one.
fn concerning(
    prefixes: &BTreeSet<String>,
    mut names: Vec<String>,
) -> impl Iterator<Item = WildMatch> + use<> {
    names.retain(|name| {
        let head = name.split(['*', '?', '(']).next().unwrap_or_default();
        let fits = |it: &String| !it.is_empty() && (it.starts_with(head) || head.starts_with(it));
        !name.starts_with("mcp__") || prefixes.iter().any(fits)
    });
    globs(names)
}

fn has(list: &[WildMatch], name: &str) -> bool {
    list.iter().any(|glob| glob.matches(name))
}

/// Whether `disabled` and `enabled` leave a server or a tool on.
pub(super) fn is_enabled(keys: &mut Keys) -> Result<bool, String> {
    let mut is_enabled = true;
    let enabling = ["enabled", "enable", "isEnabled", "active", "isActive"];
    for (names, on) in [(&["disabled"][..], false), (&enabling, true)] {
        for key in keys.all(names) {
            is_enabled &= key.flag()? == on;
        }
    }
    Ok(is_enabled)
}

fn approval(key: Key) -> Result<Approval, String> {
    match &*key.scalar()? {
        "auto" | "approve" => Ok(Approval::AsUsual),
        "writes" => Ok(Approval::ForWrites),
        "prompt" => Ok(Approval::Always),
        _ => Err(key.problem("is none of `auto`, `approve`, `writes` and `prompt`")),
    }
}

/// A name as Claude Code spells it inside its own name for a tool.
fn spelt(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// Reads names as globs. `name(arguments)` stands for the whole tool, and `mcp__server` for all the
/// tools of a server.
fn globs(names: Vec<String>) -> impl Iterator<Item = WildMatch> {
    names.into_iter().map(|name| {
        let name = name.split('(').next().unwrap_or_default();
        let is_server = name.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__"));
        WildMatch::new(&format!("{name}{}", if is_server { "__*" } else { "" }))
    })
}
