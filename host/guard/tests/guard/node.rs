//! The output runs in another engine, on the reference runtime.

use std::{io::ErrorKind, process::Command};

use fuelcell_guard::{REFERENCE_RUNTIME, Transformer};

const SCRIPT: &str = "
const users: string[] = await callTool('users:list');
function* all() { try { yield* users } finally { console.log('closed') } }
for (const user of all()) { console.log(user); break }
try { for (let i = 0; ; i++) console.log(i) } catch { console.log('caught') }";

const HOST: &str = "
const abort = () => { console.log('limit'); process.exit(0) };
installRuntime(globalThis, { callTool: async () => ['Ada', 'Bo'], console, maxIterations: 3, abort });
__ag_main();";

#[test]
fn transformed_code_runs_in_node() {
    let code = Transformer::default().transform(SCRIPT).unwrap().code;
    let program = [REFERENCE_RUNTIME, &code, HOST].join("\n");
    let output = match Command::new("node").env("NO_COLOR", "1").args(["-e", &program]).output() {
        Err(error) if error.kind() == ErrorKind::NotFound && std::env::var_os("CI").is_none() => {
            return eprintln!("skipped: node is not installed");
        }
        output => output.unwrap(),
    };
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Ada\nclosed\n0\n1\nlimit\n", "{output:?}");
}
