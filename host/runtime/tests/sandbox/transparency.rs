//! Generated programs give the same result with and without the transformation.

use fastrand::Rng;
use fuelcell::{Level, Report, Sandbox, guard::Visitor};
use serde_json::{Value, json};

const PROGRAMS: u64 = 200;

/// Each program records what it sees in `log`, and counts the loop bodies it enters in `entered`.
const PROLOGUE: &str = "
const log = [], later = [], quiet = { log: x => log.push('quiet ' + x) };
let entered = 0, turns = 0;
var i = 'outer', last;
const again = () => (turns = (turns * 75 + 74) % 65537) % 5 > 1;
function* items() { try { for (;;) { entered += 2; yield turns; if (!again()) return } } finally { log.push('closed') } }
const manual = () => ({
  [Symbol.iterator]() { log.push('opened'); return this },
  next: () => again() ? (entered++, { value: turns }) : { done: true },
  return() { log.push('returned'); return {} },
});
";

const EPILOGUE: &str = "\nreturn { log, later: later.map(read => read()), entered }";

const SIMPLE: &[&str] = &[
    "log.push(i)",
    "later.push(() => i)",
    "console.log(i)",
    "log.push(await callTool('echo', { i }))",
    "log.push(Object.keys({ console, callTool }), typeof console.log)",
    "log.push(`a\n  ${i} while (1) console.log()`, /[/'`]/.source, 010)",
    "throw i",
];

const COMPOUND: &[&str] = &[
    "{ B }",
    "if (again()) S else S",
    "try { B } catch (error) { log.push(error) } finally { B }",
    "switch (turns % 2) { case 0: S default: S }",
    "{ const console = quiet, callTool = (name, args) => args; B }",
    "await (async () => { F })();",
    "for (let i = 0; i < 2 && ++entered; i++) L",
    "while (again() && ++entered) L",
    "do if (++entered) L while (again());",
    "for (const i in { a: 1, b: 2 }) { entered++; L }",
    "for (const i of items()) L",
    "for (last of manual()) L",
    "for (var [last = 1] of[[], [2]]) { entered++; L }",
    "for await (const i of items()) L",
];

/// Rare, because each stops the transformer renaming for the whole program.
const TAMPERING: &[&str] =
    &["console = quiet", "globalThis.console = quiet", "with ({ console: quiet }) console.log(i)"];

struct Generator {
    rng: Rng,
    /// The labels of the enclosing loops.
    labels: Vec<String>,
}

impl Generator {
    fn program(seed: u64) -> String {
        let mut generator = Self { rng: Rng::with_seed(seed), labels: Vec::new() };
        let attempt = |_| {
            format!("try {{ {} }} catch (error) {{ log.push(error) }}\n", generator.statement(4))
        };
        [PROLOGUE.to_owned()].into_iter().chain((0..3).map(attempt)).collect::<String>() + EPILOGUE
    }

    fn statement(&mut self, depth: u32) -> String {
        if depth > 0 && self.rng.u8(..5) > 0 {
            let template = self.pick(COMPOUND);
            return self.expand(template, depth - 1);
        }
        let statement = match (self.rng.u8(..100), self.rng.choice(&self.labels)) {
            (0, _) => self.pick(TAMPERING).to_owned(),
            (1..25, Some(label)) => {
                format!("{} {label}", self.rng.choice(["break", "continue"]).unwrap())
            }
            _ => self.pick(SIMPLE).to_owned(),
        };
        statement + self.pick(&[";", "\n", " // note\n", "\r\n"])
    }

    /// `S` is a statement, `B` two of them, `L` a loop's body and `F` a function's.
    fn expand(&mut self, template: &str, depth: u32) -> String {
        let label = format!("loop{depth}");
        let mut words: Vec<String> = Vec::new();
        for word in template.split(' ') {
            words.push(match word {
                "S" => self.statement(depth),
                "B" => self.statement(depth) + &self.statement(depth),
                "L" => {
                    self.labels.push(label.clone());
                    let body = self.statement(depth);
                    self.labels.pop();
                    body
                }
                "F" => {
                    let outer = std::mem::take(&mut self.labels);
                    let body = self.statement(depth);
                    self.labels = outer;
                    body
                }
                _ => word.to_owned(),
            });
        }
        let code = words.join(" ");
        if template.contains(" L") { format!("{label}: {code}") } else { code }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }
}

fn observed(report: &Report) -> Value {
    json!({ "value": report.value, "console": report.console, "calls": report.calls })
}

#[tokio::test]
async fn the_transformation_changes_nothing_and_counts_every_iteration() {
    let builder = || {
        Sandbox::builder().level(Level::Permissive).tool("echo", |args: Value| async { Ok(args) })
    };
    let edited = builder().build().unwrap();
    // Any visitor, like any type, makes the transformer reprint a program instead of editing it.
    let reprinted = builder().visitor(Visitor::new("nothing", |_, _| {})).build().unwrap();
    let plain = builder().transform(false).build().unwrap();

    for seed in 0..PROGRAMS {
        let program = Generator::program(seed);
        let expected = plain.run(program.as_str()).await;
        assert!(expected.success, "seed {seed}: {:?}\n{program}", expected.error);

        for sandbox in [&edited, &reprinted] {
            let actual = sandbox.run(program.as_str()).await;
            assert_eq!(
                observed(&actual),
                observed(&expected),
                "seed {seed}: {:?}\n{program}",
                actual.error
            );
            let entered = &actual.parse::<Value>().unwrap()["entered"];
            assert_eq!(entered, actual.stats.iteration_count, "seed {seed}\n{program}");
        }
    }
}
