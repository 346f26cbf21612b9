//! With the guard off, a script finds nothing but its tools. The first six tests follow the classes
//! of escape that have been published for sandboxes which share a heap with their host.

use fuelcell::{ErrorCode, Limit, Sandbox, ToolError};

use crate::{builder, check, code, outcome, unguarded};

/// `probe(value)` follows every property and prototype from `value`. It lists what is of another
/// realm, and each constructor that turns text into code.
const PROBE: &str = "
    const { getPrototypeOf, getOwnPropertyDescriptor, ownKeys } = Reflect;
    function reach(...roots) {
        const seen = new Set(roots);
        for (const value of seen) {
            if (Object(value) !== value) continue;
            seen.add(getPrototypeOf(value));
            for (const key of ownKeys(value)) {
                const it = getOwnPropertyDescriptor(value, key);
                seen.add(it.value).add(it.get).add(it.set);
            }
        }
        return [...seen];
    }
    function probe(...roots) {
        if (!roots.some(root => Object(root) === root)) return ['nothing was captured'];
        const functions = reach(...roots).filter(it => typeof it === 'function');
        const foreign = functions.filter(it => it !== Function.prototype && !(it instanceof Function));
        const compilers = functions.filter(it => it === Function || getPrototypeOf(it) === Function || it.name === 'eval');
        const working = compilers.filter(it => { try { it('return 1') } catch (e) { return !(e instanceof EvalError) } return true });
        return compilers.length ? [...foreign, ...working].map(it => it.name) : ['no constructor was reached'];
    }";

fn sandbox() -> Sandbox {
    let fail = || async { Err::<(), _>(ToolError::new("no")) };
    unguarded().tool("fail", fail).build().unwrap()
}

#[track_caller]
fn finds_nothing(script: &str) {
    check(&sandbox(), &format!("{PROBE}\n{script}"), "[]");
}

#[test]
fn a_failed_call_gives_an_error_of_the_scripts_own_realm() {
    finds_nothing(
        "const attempts = [['fail'], ['missing'], [], ['echo', NaN]];
        return probe(...await Promise.all(attempts.map(args => callTool(...args).catch(e => e))))",
    );
}

#[test]
fn a_stack_overflow_gives_an_error_of_the_scripts_own_realm() {
    finds_nothing(
        "const errors = [];
        Error.prepareStackTrace = (error, sites) => { errors.push(...sites, ...sites.map(it => it.getFunction())) };
        const dive = () => { try { dive() } catch (e) { errors.push(e); if (errors.length < 400) { new URL('a:b'); atob(''); throw e } } };
        dive();
        return probe(...errors)",
    );
}

#[test]
fn coerced_keys_reach_no_working_constructor() {
    finds_nothing(
        "const key = { toString: () => ['rotcurtsnoc'].map(it => [...it].reverse().join(''))[0] };
        const object = ({})[key];
        return probe(object.getOwnPropertyDescriptor(object.getPrototypeOf(object), key), callTool[key], console.log[[key]])",
    );
}

#[test]
fn writing_a_value_hands_the_script_nothing() {
    finds_nothing(
        "const captured = [];
        const spy = function (...args) { captured.push(this, ...args, spy.caller); return [] };
        const traps = new Proxy({}, { get: (_, trap) => (...args) => { captured.push(...args); return Reflect[trap](...args) } });
        const value = [new Proxy({ a: [1] }, traps), { toJSON: spy }, Object.assign([1], { map: spy, forEach: spy }), Object.assign(new Map(), { forEach: spy, entries: spy })];
        await callTool('echo', value);
        console.log(value);
        return probe(...captured)",
    );
}

#[test]
fn a_calls_promise_is_the_scripts_own() {
    finds_nothing(
        "const call = callTool('echo'), captured = [call, call.then(), call.finally(), parallel([call])];
        call.constructor = { [Symbol.species]: function (executor) { captured.push(executor); return new Promise(executor) } };
        return probe(...captured, await call.then(it => it))",
    );
}

#[test]
fn destructuring_and_replaced_built_ins_expose_nothing() {
    finds_nothing(
        "const captured = [], { constructor: { constructor }, __proto__: prototype } = callTool;
        Object.defineProperty(Object.prototype, 'then', { get() { captured.push(this) }, configurable: true });
        for (const name of ['get', 'apply', 'construct']) Reflect[name] = (...args) => captured.push(...args);
        await callTool('echo', { a: 1 });
        delete Object.prototype.then;
        return probe(constructor, prototype, ...captured)",
    );
}

#[test]
fn nothing_that_the_globals_lead_to_generates_code() {
    // Some globals are made when first read.
    finds_nothing(
        "return probe(globalThis, ...ownKeys(globalThis).map(key => globalThis[key]), async () => {}, function* () {}, async function* () {})",
    );
}

#[test]
fn no_other_route_generates_code() {
    let sandbox = sandbox();
    for attempt in [
        "eval('ran = true')",
        "Reflect.construct(Function, ['ran = true'])()",
        "new (class extends Function {})('ran = true')()",
        "Function.bind(null, 'ran = true')()()",
        "await new Promise(done => { setTimeout('ran = true'); setTimeout(done, 1) })",
        "await import('data:text/javascript,globalThis.ran = true')",
        "await import('os')",
        "await import('qjs:std')",
        "new ShadowRealm().evaluate('1')",
        "new WebAssembly.Module(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]))",
    ] {
        let script = format!("try {{ {attempt} }} catch {{ return typeof ran }}");
        check(&sandbox, &script, r#""undefined""#);
    }
}

/// A new global is a new door, so this list changes only on purpose.
#[test]
fn the_globals_are_these() {
    let report =
        sandbox().run("return Reflect.ownKeys(globalThis).map(String).sort().join(' ')").blocking();
    expect_test::expect!["AbortController AbortSignal AggregateError Array ArrayBuffer AsyncDisposableStack BigInt BigInt64Array BigUint64Array Blob Boolean Buffer CompressionStream DOMException DataView Date DecompressionStream DisposableStack Error EvalError FinalizationRegistry Float16Array Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array Intl Iterator JSON Map Math NaN Number Object Promise Proxy RangeError ReadableStream ReferenceError Reflect RegExp Response Set SharedArrayBuffer String SuppressedError Symbol Symbol(Symbol.toStringTag) SyntaxError TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream TypeError URIError URL URLSearchParams Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WritableStream atob btoa callTool clearImmediate clearInterval clearTimeout console crypto decodeURI decodeURIComponent encodeURI encodeURIComponent escape globalThis isFinite isNaN load parallel parseFloat parseInt performance queueMicrotask setImmediate setInterval setTimeout store structuredClone tools undefined unescape"].assert_eq(report.parse().unwrap());
}

#[test]
fn one_run_leaves_nothing_for_the_next() {
    let sandbox = sandbox();
    let leave = "globalThis.left = Object.prototype.left = Symbol.for('left');
        globalThis.pages = Array.from({ length: 80 }, () => new Uint8Array(3e5).fill(0x5a));
        await callTool('echo', { secret: 'secret' }); setInterval(() => {}, 1);";
    let look = "const pages = Array.from({ length: 8 }, () => new Uint8Array(3e5));
        return [typeof left, pages.some(it => it.includes(0x5a)), await callTool('echo')]";
    let look = || {
        let report = sandbox.run(look).seed(1).blocking();
        (outcome(&report), report.stats.fuel_used, report.stats.peak_memory_bytes)
    };
    let first = look();
    assert_eq!(first.0, r#"["undefined",false,{}]"#);
    for ending in ["", "throw 1", "for (;;) pages.push(new Uint8Array(1e6))"] {
        sandbox.run([leave, ending].concat()).limit(Limit::MemoryBytes, 32 << 20).blocking();
        // The same fuel means that the guest took the very same steps.
        assert_eq!(look(), first);
    }
}

#[test]
fn runs_draw_their_own_randomness_and_cannot_time_themselves() {
    let sandbox = sandbox();
    let draw = || outcome(&sandbox.run("return [Math.random(), crypto.randomUUID()]").blocking());
    assert_ne!(draw(), draw());
    check(
        &sandbox,
        "const read = () => [Date.now(), performance.now()] + '', before = read();
        for (let i = 0; i < 3e5; i++);
        return read() === before",
        "true",
    );
}

#[test]
fn wrecking_every_built_in_changes_no_message_and_no_limit() {
    let wreck = "
        const send = callTool, log = console.log, { defineProperty } = Reflect, spoil = () => 'spoiled';
        const value = { map: new Map([['k', [1.5, 2n]]]), set: new Set(['é']), bytes: new Uint8Array(1) };
        const slots = reach(globalThis).filter(it => Object(it) === it).flatMap(it => ownKeys(it).filter(key => key !== 'length' && key !== 'constructor' && key !== 'name' && key !== Symbol.hasInstance).map(key => [it, key]));
        const spoiled = { __proto__: null, value: spoil };
        let left = slots.length;
        while (left--) defineProperty(slots[left][0], slots[left][1], spoiled);
        for (const key in { __safe_tick: 0, __safe_forOf: 0, __safe_callTool: 0, __safe_console: 0 }) this[key] = spoil;";
    let sandbox =
        builder().validate(false).limit(Limit::ToolCalls, 2).limit(Limit::ConsoleCalls, 2);
    let sandbox = sandbox.limit(Limit::Iterations, 100_000).build().unwrap();
    let run = |ending| sandbox.run([PROBE, wreck, ending].concat()).blocking();

    let report = run("log('a', [1], { b: 2 }); send('echo', value); return value");
    let json = r#"{"map":{"k":[1.5,2]},"set":["é"],"bytes":[0]}"#;
    assert_eq!(outcome(&report), json);
    assert_eq!(report.calls[0].args.text(), json);
    assert_eq!(report.console[0].text, "a [ 1 ] { b: 2 }");

    for (ending, expected) in [
        ("for (;;);", ErrorCode::IterationLimit),
        ("with ({ ['__safe_' + 'tick']: spoil }) for (;;);", ErrorCode::IterationLimit),
        ("for (;;) try { send('echo') } catch {}", ErrorCode::ToolCallLimit),
        ("for (;;) try { log(1) } catch {}", ErrorCode::ConsoleLimit),
    ] {
        assert_eq!(code(&run(ending)), Some(expected), "{ending}");
    }
}
