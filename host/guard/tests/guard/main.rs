//! The guard, through its public API.

mod limits;
mod locate;
mod nestings;
mod node;
mod rules;
mod shapes;
mod text_rules;
mod transformer;
mod validator;

use fuelcell_guard::Issue;

/// Issues as their reader sees them, one to a line.
fn render(issues: &[Issue]) -> String {
    let line = |issue: &Issue| {
        let help = issue.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{:?} {} {issue}{help}\n", issue.severity, issue.code)
    };
    issues.iter().map(line).collect()
}
