//! Seeded JSON texts go from a tool into a script and back. What arrives is what the engine's own
//! `JSON.parse` makes of the text, and what returns is what serde_json and `JSON.stringify` say.

use fastrand::Rng;
use fuelcell::{Call, Json, Sandbox, Tool, Tools};
use serde_json::Value;

use crate::{builder, check, outcome};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "a", r"\u0061", "b", "id", "", "__proto__", "constructor", "toJSON", "length", "0", "1", "10", "01", "-1",
    "4294967294", "4294967295", "é", "😀", r#"\""#, "fourteen_bytes", "fifteen___bytes", "a_long_key_that_ends_1", "a_long_key_that_ends_2",
];
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "0", " ", "fourteen bytes", "é", "ÿ", "Ā", "€", "😀", "\u{7f}", "\u{2028}", "\u{feff}", r"\n", r"\b\f\r\t",
    r"\\", r"\/", r#"\""#, r"\u0000", r"\u001F", r"\u00e9", r"\u20AC", r"\ud83d\ude00",
];
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "-0", "-0.0", "1.0", "1E2", "1e-7", "1e+21", "0.1", "5e-324", "1e-999", "1.7976931348623157e308", "999999999",
    "2147483647", "2147483648", "-2147483648", "-2147483649", "9007199254740991", "9007199254740992", "-9007199254740993",
    "9007199254740993.0", "18446744073709551615", "18446744073709551617", "-9223372036854775808",
];

/// Compares in the script, and returns the values with the engine's text for each. A second
/// argument sends `JSON.parse` and `JSON.stringify` to the engine, and not through the codec.
const SCRIPT: &str = "
    const same = (a, b) => {
        if (typeof a === 'bigint') return Number(a) === b && !Number.isSafeInteger(b);
        if (Object(a) !== a || Object(b) !== b) return Object.is(a, b);
        const slots = it => JSON.stringify(Reflect.ownKeys(it).map(key => [key, { ...Reflect.getOwnPropertyDescriptor(it, key), value: 0 }]));
        return Object.getPrototypeOf(a) === Object.getPrototypeOf(b) && slots(a) === slots(b) && Object.keys(a).every(key => same(a[key], b[key]));
    };
    const results = [];
    for (const text of await callTool('texts')) {
        const value = await callTool('parse', text);
        const parsed = JSON.parse(text, null);
        if (!same(value, parsed) || !same(JSON.parse(text), parsed)) throw new Error(`read wrongly: ${text}`);
        if (JSON.stringify(parsed) !== JSON.stringify(parsed, null)) throw new Error(`written wrongly: ${text}`);
        results.push([await callTool('print', [value]), JSON.stringify([value], (_, it) => typeof it === 'string' ? it.toWellFormed() : it)]);
        // Objects share their shapes, so a change to one must not show in those read later.
        if (Object(value) === value) for (const it of [value, ...Object.values(value)]) if (Object(it) === it) {
            delete it[Object.keys(it)[0]];
            Object.freeze(Object.assign(it, { added: 1 }));
        }
    }
    return results";

struct Texts {
    rng: Rng,
    has_lone_surrogates: bool,
}

impl Texts {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn spaced(&mut self, text: &str) -> String {
        let space = ["", "", "", "", " ", "\r\n\t "];
        [self.pick(&space), text, self.pick(&space)].concat()
    }

    fn string(&mut self) -> String {
        let mut text: String = (0..self.rng.usize(..6)).map(|_| self.pick(PIECES)).collect();
        if self.has_lone_surrogates {
            text += self.pick(&["", r"\ud800", r"\udc00x", r"\udc00\ud800", r"\ud83d😀"]);
        }
        format!(r#""{text}""#)
    }

    fn object(&mut self, keys: impl Iterator<Item = String>, depth: u32) -> String {
        let member = |key| format!("{}:{}", self.spaced(&format!(r#""{key}""#)), self.value(depth));
        format!("{{{}}}", keys.map(member).collect::<Vec<_>>().join(","))
    }

    fn value(&mut self, depth: u32) -> String {
        let text = match self.rng.u32(..if depth == 0 { 6 } else { 12 }) {
            0 => self.pick(&["true", "false", "null", "[ ]", "{ }"]).into(),
            1 => self.pick(NUMBERS).into(),
            2 => (self.rng.i128(..) >> self.rng.u32(..128)).to_string(),
            3 if self.rng.bool() => {
                format!("{}.{:02}", self.rng.i64(..) >> self.rng.u32(8..64), self.rng.u8(..100))
            }
            3 => format!("{}.{}e{}", self.rng.i8(..), self.rng.u64(..), self.rng.i32(-320..300)),
            4 | 5 => self.string(),
            6 | 7 => {
                let items = (0..self.rng.usize(..5)).map(|_| self.value(depth - 1));
                format!("[{}]", items.collect::<Vec<_>>().join(","))
            }
            _ => {
                // Few keys make shapes and keys repeat.
                let choices = &KEYS[..self.rng.usize(1..=KEYS.len())];
                let keys: Vec<_> =
                    (0..self.rng.usize(..6)).map(|_| self.pick(choices).into()).collect();
                self.object(keys.into_iter(), depth - 1)
            }
        };
        self.spaced(&text)
    }
}

fn sandbox_with(texts: Vec<String>) -> Sandbox {
    let parse = |call: Call| async move { Ok(call.args().to::<String>()?.parse()?) };
    let print = |call: Call| async move { Ok(Json::new(call.args().text())?) };
    let tools = Tools::new()
        .tool("texts", move || std::future::ready(Ok(texts.clone())))
        .with(Tool::raw("parse", parse))
        .with(Tool::raw("print", print));
    builder().level(fuelcell::Level::Permissive).tools(tools).build().unwrap()
}

/// Gives the text that the codec wrote for each of `texts`, in an array of one.
fn round_trip(texts: Vec<String>) -> Vec<String> {
    let results: Vec<(String, String)> =
        sandbox_with(texts).run(SCRIPT).blocking().parse().unwrap();
    results
        .into_iter()
        .inspect(|(codec, engine)| assert_eq!(codec, engine))
        .map(|it| it.0)
        .collect()
}

/// Integers keep each digit that serde_json does, and `1.0` may come back as `1`.
fn is_kept(sent: &Value, written: &Value) -> bool {
    match (sent, written) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_kept(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_kept(a, b)))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() => a.as_f64() == b.as_f64(),
        _ => sent == written,
    }
}

fn check_texts(texts: Vec<String>) {
    let written = round_trip(texts.clone());
    assert_eq!(written.len(), texts.len());
    for (sent, written) in texts.iter().zip(written) {
        let [sent, written] =
            [&format!("[{sent}]"), &written].map(|it| serde_json::from_str(it).unwrap());
        assert!(is_kept(&sent, &written), "{sent} became {written}");
    }
}

#[test]
fn random_values_cross_unchanged() {
    for seed in 0..4 {
        let mut texts = Texts { rng: Rng::with_seed(seed), has_lone_surrogates: false };
        check_texts((0..300).map(|_| texts.value(4)).collect());
    }
}

/// In a long text, members that the script does not name are read when it first needs one.
#[test]
fn no_script_can_tell_that_a_member_was_deferred() {
    const SCRIPT: &str = "
        const show = it => JSON.stringify(it, (_, it) => typeof it === 'bigint' ? Number(it) : it);
        const changes = [
            (it, key) => it[key], (it, key) => it[key] = 1, (it, key) => delete it[key], (it, key) => key in it,
            (it, key) => Object.getOwnPropertyDescriptor(it, key), (it, key) => Object.create(it)[key],
            (it, key) => Object.create(it)[key] = 1, (it, key) => Object.defineProperty(it, key, { enumerable: false }),
            (it, key) => Object.defineProperty(it, 'added', { get: () => it[key], enumerable: true }),
            it => it.added = 1, it => ({ ...it }), it => Object.setPrototypeOf(it, null), Object.entries, Object.freeze,
            Object.preventExtensions, structuredClone, (it, key) => { const { [key]: _, ...rest } = it; return rest },
        ];
        let compared = 0;
        for (const [turn, text] of (await callTool('texts')).entries()) {
            const [lazy, whole] = [await callTool('parse', text), JSON.parse(text, null)];
            for (const [at, item] of whole.entries()) if (item?.constructor === Object) {
                const key = Object.keys(item)[turn % 2] ?? 'none';
                for (const change of [changes[(turn + at) % changes.length], changes[turn % changes.length]]) {
                    const [got, wanted] = [lazy[at], item].map(it => { try { return change(it, key) } catch { return 'threw' } });
                    // Showing an object would read it, before the second change.
                    if (got !== lazy[at] && !got?.added && show(got) !== show(wanted)) throw new Error(`${change} on ${text}`);
                    compared++;
                }
            }
            if (show(lazy) !== show(whole)) throw new Error(`changed wrongly: ${text}`);
        }
        return compared";
    let mut texts = Texts { rng: Rng::with_seed(0), has_lone_surrogates: false };
    let mut long =
        || format!("[{}]", (0..24).map(|_| texts.value(3)).collect::<Vec<_>>().join(","));
    let all: Vec<String> = (0..150).map(|_| long()).collect();
    assert!(all.iter().filter(|text| text.len() > 1024).count() > 100);
    check_texts(all.clone());
    assert!(sandbox_with(all).run(SCRIPT).blocking().parse::<usize>().unwrap() > 1000);
}

#[test]
fn a_member_that_is_never_used_costs_little() {
    let rows = |count| {
        format!(
            "[{}]",
            vec![r#"{"id":1,"more":{"tags":["a","b"],"at":[1.5,2.5]}}"#; count].join(",")
        )
    };
    let rows: Json = rows(2000).parse().unwrap();
    let tool = Tool::raw("rows", move |_| std::future::ready(Ok(rows.clone())));
    let sandbox = builder().tools(Tools::new().with(tool)).build().unwrap();
    let [unused, used] = ["", ".map(row => row.more)"].map(|member| {
        let script = format!("globalThis.kept = (await callTool('rows')){member}; 0");
        sandbox.run(script).blocking().stats.fuel_used
    });
    assert!(unused < used * 3 / 4, "{unused} fuel, against {used}");
}

#[test]
fn a_member_that_is_too_deep_is_refused_though_never_used() {
    let nested = |depth| {
        format!(r#"{{"{}":{}{}}}"#, "k".repeat(200), "[    ".repeat(depth), "    ]".repeat(depth))
    };
    let script = "await callTool('parse', (await callTool('texts'))[0]); 1";
    check(&sandbox_with(vec![nested(99)]), script, "1");
    check(
        &sandbox_with(vec![nested(100)]),
        script,
        "VALUE_LIMIT: a value is nested more than 100 levels deep",
    );
}

/// serde_json refuses these, so only the engine is compared.
#[test]
fn lone_surrogates_arrive_and_leave_as_replacement_characters() {
    let mut texts = Texts { rng: Rng::with_seed(0), has_lone_surrogates: true };
    let written = round_trip((0..300).map(|_| texts.value(2)).collect());
    assert!(written.iter().any(|text| text.contains('\u{fffd}')));
}

#[test]
fn keys_that_differ_only_in_a_lone_surrogate_are_refused() {
    let report = builder().build().unwrap().run(r"({ 'a\ud800': 1, 'a\ud801': 2 })").blocking();
    assert!(outcome(&report).contains("two keys that both read"), "{}", outcome(&report));
}

#[test]
fn more_keys_than_the_reader_remembers() {
    let mut texts = Texts { rng: Rng::with_seed(0), has_lone_surrogates: false };
    let mut all = Vec::new();
    // Too many in one object, too long, too many after one key, and too many in all. Each comes
    // twice, and repeats its first key.
    let wide = |prefix: String, count| (0..count).chain([0]).map(move |n| format!("{prefix}{n}"));
    for _ in 0..2 {
        all.push(texts.object(wide(String::new(), 300), 1));
        all.push(texts.object(wide("k".repeat(253), 12), 1));
        all.extend(
            (0..40).map(|n| texts.object(["a".into(), format!("b{n}"), "a".into()].into_iter(), 1)),
        );
        all.extend((0..150).map(|n| texts.object(wide(format!("k{n}_"), 40), 0)));
    }
    check_texts(all);
}

/// The engine's `JSON.parse` reads only 38 digits, and so takes this for a tie.
#[test]
fn every_digit_counts_in_rounding() {
    let number = "111100000080000000000.000000000000000000000000000001";
    let sandbox = builder().tool("number", move || async move { Ok(number.parse::<Json>()?) });
    check(&sandbox.build().unwrap(), "await callTool('number')", "111100000080000010000");
}

#[test]
fn depth_just_under_and_over_in_both_directions() {
    let nested =
        |depth: usize| async move { Ok(("[".repeat(depth) + &"]".repeat(depth)).parse::<Json>()?) };
    let sandbox = builder().tool("nested", nested).build().unwrap();
    let too_deep = "VALUE_LIMIT: a value is nested more than 100 levels deep";
    assert_eq!(
        outcome(&sandbox.run("callTool('echo', await callTool('nested', 100))").blocking()).len(),
        200
    );
    check(&sandbox, "[await callTool('nested', 100)]", too_deep);
    check(&sandbox, "await callTool('nested', 101); 1", too_deep);
    check(&sandbox, "await callTool('nested', 1e6); 1", too_deep);
}
