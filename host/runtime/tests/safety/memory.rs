//! Most of the cap is the script's to use, and none of what lies beyond it.

use fuelcell::{ErrorCode, Level, Limit};

use crate::{code, outcome, unguarded};

/// Each step keeps about 256 KiB more, counting only what the script asked for.
const FILLERS: [(&str, &str); 4] = [
    ("buffers", "new Uint8Array(1 << 18)"),
    ("strings", "'x'.repeat(1 << 18)"),
    // An array that grows item by item keeps up to half its size spare, and this one has none.
    ("arrays", "block.toReversed()"),
    // An object takes 48 bytes, and 8 for each property.
    ("small objects", "small(4096)"),
];
const HELPERS: &str = "const kept = [], block = Array.from({ length: 1 << 15 }, () => 0);
    const small = n => { let next = null; while (n--) next = { n, next }; return next };";

#[test]
fn most_of_the_cap_is_usable_at_each_level() {
    let sandbox = unguarded().build().unwrap();
    for (level, (kind, filler)) in
        Level::ALL.into_iter().flat_map(|it| FILLERS.map(|filler| (it, filler)))
    {
        let script = format!("{HELPERS} for (;;) {{ kept.push({filler}); console.log() }}");
        let report = sandbox.run(script).level(level).blocking();
        let cap = level.limit(Limit::MemoryBytes);
        let share = (report.console.len() << 18) as f64 / cap as f64;
        println!("{level}: {kind} fill {:.0}% of the cap", share * 100.0);
        assert_eq!(code(&report), Some(ErrorCode::MemoryLimit), "{level}, {kind}");
        assert!(report.stats.peak_memory_bytes <= cap && share > 0.55, "{level}, {kind}: {share}");
    }
}

#[test]
fn one_value_may_take_most_of_the_cap() {
    let sandbox = unguarded().level(Level::Secure).build().unwrap();
    for script in [
        "return new Uint8Array(24e6).length",
        "return 'x'.repeat(24e6).length",
        "const a = []; while (a.length < 2e6) a.push(0); return a.length * 12",
    ] {
        assert_eq!(outcome(&sandbox.run(script).blocking()), "24000000", "{script}");
    }
}

#[test]
fn garbage_of_every_kind_is_collected() {
    let sandbox = unguarded().level(Level::Strict).build().unwrap();
    for garbage in [
        "const a = { pad }; a.self = a",
        "const f = () => [f, pad]",
        "const m = new Map(); m.set(m, pad)",
        "const key = { pad }; weak.set(key, [key])",
        "const a = { pad }; a.p = new Promise(resolve => { a.resolve = resolve }).then(() => a)",
        "const g = (function* () { yield [g, pad] })(); g.next()",
        "const e = new Error(); e.cause = [e, pad]",
        "const a = { pad }; a.proxy = new Proxy(a, {})",
        "const c = new AbortController(); c.signal.addEventListener('abort', () => [c, pad])",
        "clearTimeout(setTimeout(() => pad, 1e6))",
        "await Promise.reject(pad).catch(() => {})",
    ] {
        // Ten times the cap.
        let script = format!(
            "const weak = new WeakMap();
            for (let i = 0; i < 1600; i++) {{ const pad = new ArrayBuffer(1e5); {garbage} }}
            return 'ok'"
        );
        assert_eq!(outcome(&sandbox.run(script).blocking()), r#""ok""#, "{garbage}");
    }
}

#[test]
fn a_huge_request_is_a_limit_or_a_range_error() {
    let sandbox = unguarded().level(Level::Strict).build().unwrap();
    for request in [
        "new ArrayBuffer(2 ** 31 - 1)",
        "new ArrayBuffer(1, { maxByteLength: 2 ** 31 - 1 }).resize(2 ** 31 - 1)",
        "new SharedArrayBuffer(2 ** 31 - 1)",
        "new Float64Array(2 ** 29 + 1)",
        "'x'.repeat(2 ** 30 - 1)",
        "'€'.padEnd(2 ** 30 - 1)",
        "Array(2 ** 32 - 1).fill(0)",
        "Array(2 ** 29 + 1).toReversed()",
        "Array(2 ** 29 + 1).with(0, 0)",
        "Array(2 ** 29 + 1).toSorted()",
        "Array(2 ** 29 + 1).toSpliced(0, 0)",
        "Array(1e6).join('x'.repeat(1e4))",
        "let s = 'x'; for (;;) (s += s).at(0), s.includes('y')",
        "let n = 2n; for (;;) n <<= n",
        "Buffer.alloc(2 ** 31 - 1)",
        "Buffer.concat([], 2 ** 31 - 1)",
        "/^(?:(.)|a|b)*$/.test('ab'.repeat(3e6))",
        "for (;;) Promise.reject(1)",
        "for (;;) setTimeout(() => {}, 1)",
        "for (;;) queueMicrotask(() => {})",
    ] {
        let error = sandbox.run(request).blocking().error.expect(request);
        assert!(
            error.code == ErrorCode::MemoryLimit || error.name == "RangeError",
            "{request}: {error}"
        );
    }
}

#[test]
fn what_a_script_leaves_with_the_host_is_within_its_limits() {
    let sandbox = unguarded().level(Level::Strict).build().unwrap();
    let limit = |limit| sandbox.limit(limit) as usize;
    let most = limit(Limit::TotalValueBytes) + limit(Limit::ConsoleOutputBytes) + (64 << 10);
    for flood in [
        "for (;;) callTool('echo', big)",
        "for (;;) await callTool('echo', big)",
        "for (;;) callTool(big.slice(0, 1024))",
        "for (;;) console.log(big)",
        "for (;;) console.log(big.slice(0, 999))",
        "return Array(1e4).fill(big)",
        "let a = [1]; for (let i = 0; i < 90; i++) a = [a, a]; return a",
        "throw Object.assign(new Error(big.repeat(4)), { name: big.repeat(4) })",
        "return { [big]: Promise.resolve() }",
    ] {
        let report = sandbox.run(format!("const big = 'x'.repeat(9e5); {flood}")).blocking();
        assert!(code(&report).is_some_and(|code| code != ErrorCode::InternalError), "{flood}");
        assert!(serde_json::to_string(&report).unwrap().len() < most, "{flood}");
    }
}
