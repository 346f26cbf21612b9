//! The engine has two stacks, and its guard must fire before either runs out.

use fuelcell::{ErrorCode, Level};

use crate::{builder, check, code, outcome, unguarded};

const HELPERS: &str = "const N = 30000, MANY = 200000;
    const nest = (inner, wrap, times = N) => { while (times--) inner = wrap(inner); return inner };
    const proxies = target => nest(target, inner => new Proxy(inner, {}), MANY);
    const bound = target => nest(target, inner => Object.defineProperty(inner.bind(), 'name', { value: '' }));
    const collect = () => nest(0, () => { const a = [new ArrayBuffer(1e5)]; a.push(a) }, 400);";

#[test]
fn every_recursion_works_or_is_catchable() {
    let sandbox = unguarded().build().unwrap();
    let attempts = include_str!("recursions.txt").lines().filter(|line| !line.starts_with('#'));
    let faults: Vec<_> = attempts
        .filter_map(|attempt| {
            let script = format!(
                "{HELPERS} try {{ {attempt} }} catch (error) {{
                    // As in V8, a pattern that is too deep does not compile.
                    if (!(error instanceof RangeError) && error.message !== 'stack overflow') throw error;
                }}
                return await callTool('echo', 'still sound')"
            );
            let outcome = outcome(&sandbox.run(script).blocking());
            (outcome != r#""still sound""#).then(|| format!("{attempt} gave {outcome}"))
        })
        .collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn ordinary_recursion_reaches_2000_frames() {
    let sandbox = builder().build().unwrap();
    for script in [
        "function f(n) { return n ? f(n - 1) + 1 : 0 } f(2000)",
        "const f = async n => n ? await f(n - 1) + 1 : 0; f(2000)",
        "class A { f(n) { for (const step of [1]) return n ? this.f(n - step) + 1 : 0 } } new A().f(2000)",
        "JSON.stringify(JSON.parse('['.repeat(2000) + ']'.repeat(2000))).length / 2",
    ] {
        check(&sandbox, script, "2000");
    }
}

#[test]
fn plain_recursion_reaches_8000_frames() {
    check(&builder().build().unwrap(), "const f = n => n ? f(n - 1) + 1 : 0; f(8000)", "8000");
}

#[test]
fn a_thread_with_a_small_stack_will_do() {
    let sandbox = builder().level(Level::Permissive).build().unwrap();
    let run = move || {
        for script in ["[".repeat(100_000), "!".repeat(8000) + "0", "a=>".repeat(2500) + "0"] {
            assert_eq!(code(&sandbox.run(script).blocking()), Some(ErrorCode::SourceLimit));
        }
        check(&sandbox, &format!("{}1{}", "(".repeat(900), ")".repeat(900)), "1");
        check(
            &sandbox,
            "const f = () => f(); try { f() } catch (e) { return e.name }",
            r#""RangeError""#,
        );
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn the_engine_refuses_deep_source_by_itself() {
    let sandbox = unguarded().build().unwrap();
    for (start, opening, middle, closing) in [
        ("", "[", "", "]"),
        ("", "(", "1", ")"),
        ("", "{", "", "}"),
        ("", "!", "1", ""),
        ("", "a=>", "1", ""),
        ("", "a=", "1", ""),
        ("", "1**", "1", ""),
        ("", "f(", "1", ")"),
        ("", "new ", "a", ""),
        ("", "`${", "1", "}`"),
        ("", "if(1)", ";", ""),
        ("", "function f(){", "", "}"),
        ("/", "(?:", "", ")"),
    ] {
        let depth = 100_000 / (opening.len() + closing.len()) - 1;
        let end = if start == "/" { "/" } else { "" };
        let script = [start, &opening.repeat(depth), middle, &closing.repeat(depth), end].concat();
        let report = sandbox.run(script).blocking();
        let is_refused =
            matches!(code(&report), Some(ErrorCode::SourceLimit | ErrorCode::SyntaxError));
        assert!(is_refused, "{opening} gave {}", outcome(&report));
    }
}
