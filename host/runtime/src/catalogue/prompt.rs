use crate::{Level, Limit, Sandbox};

const BOTH_SPELLINGS: &str =
    "`await tools.ns.name(args)`, or with `await callTool(\"ns:name\", args)`";
const ONE_SPELLING: &str = "`await callTool(\"name\", args)`";

const STATE: &str = " \
Variables end with the script: if it succeeds, what it saves with `store(key, value)` is there for \
`load(key)` in later ones.";

const AGENT_SCRIPT: &str = " \
Write tool names out, never computed. Use arrow functions, for…of and counted for loops. \
Do not use `function`, classes, methods, recursion, while, do…while, timers, globalThis, \
`constructor`, `prototype` or `__proto__`.";

impl Sandbox {
    /// A few sentences that teach a model to write scripts for this sandbox's level, limits and
    /// time zone. They teach `store` and `load`, so pass the [state](crate::Run::state) from run to
    /// run, as an [`Agent`](crate::Agent) does.
    pub fn prompt(&self) -> String {
        let call = if self.shadows("tools") { ONE_SPELLING } else { BOTH_SPELLINGS };
        let state = if self.shadows("store") || self.shadows("load") { "" } else { STATE };
        let language = match self.level() {
            Level::Strict | Level::Secure => AGENT_SCRIPT,
            Level::Standard | Level::Permissive => "",
        };
        let zone = self.time_zone().filter(|zone| *zone != "UTC");
        let zone = zone.map(|zone| format!(" The local time zone is {zone}.")).unwrap_or_default();
        let seconds = self.limit(Limit::TimeoutMs) as f64 / 1000.0;
        let calls = self.limit(Limit::ToolCalls);
        format!(
            "Write JavaScript: the body of an async function. Call a tool with {call}. A call gives \
             a plain value or throws an Error. Overlap calls with Promise.all. Only what you \
             `return` or console.log comes back, so filter and sum up in the script.{state} There \
             is no import, require, eval, fetch or file system.{language}{zone} A script has \
             {seconds} s and {calls} tool calls."
        )
    }

    /// Whether the embedder's own globals or prelude have taken `name` from scripts.
    pub(crate) fn shadows(&self, name: &str) -> bool {
        self.0.settings.realm.names.iter().any(|own| own == name)
    }
}
