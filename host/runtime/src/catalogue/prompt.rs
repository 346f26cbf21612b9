use crate::{Level, Limit, Sandbox};

const BASICS: &str = "\
Write JavaScript: the body of an async function. Call a tool with `await callTool(\"name\", { … })`, \
which gives a plain value or throws an Error. Overlap calls with Promise.all. \
Only what you `return` or console.log comes back, so filter and sum up in the script. \
Nothing is kept between scripts. There is no import, require, eval, fetch or file system.";

const AGENT_SCRIPT: &str = " \
Write tool names as string literals. Use arrow functions, for…of and counted for loops. \
Do not use `function`, classes, methods, recursion, while, do…while, timers, globalThis, \
`constructor`, `prototype` or `__proto__`.";

impl Sandbox {
    /// A few sentences that teach a model to write scripts for this sandbox's level and limits.
    pub fn prompt(&self) -> String {
        let language = match self.level() {
            Level::Strict | Level::Secure => AGENT_SCRIPT,
            Level::Standard | Level::Permissive => "",
        };
        let seconds = self.limit(Limit::TimeoutMs) as f64 / 1000.0;
        let calls = self.limit(Limit::ToolCalls);
        format!("{BASICS}{language} A script has {seconds} s and {calls} tool calls.")
    }
}
