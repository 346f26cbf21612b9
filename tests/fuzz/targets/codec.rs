//! The codec reads and writes what serde_json and the engine's own `JSON` do.
#![no_main]

use fuelcell_codec::{ReadError, Reader, Role, Writer};
use fuelcell_realm::{adopt, context};
use rquickjs::{Context, Function, Runtime};
use serde::de::IgnoredAny;
use serde_json::Value;

/// Key order counts, and so does the sign of zero. `JSON.parse` rounds what arrives as a BigInt.
const IS_PARSED_ALIKE: &str = "(text, value) => {
    const exact = (_, it) => typeof it === 'bigint' || typeof it === 'number'
        ? `number ${Number(it)} ${1 / Number(it)}` : it;
    return JSON.stringify(JSON.parse(text), exact) === JSON.stringify(value, exact);
}";

struct Engine {
    writer: Writer,
    is_parsed_alike: Function<'static>,
}

thread_local! {
    static ENGINE: &'static Engine = {
        let runtime = Box::leak(Box::new(Runtime::new().unwrap()));
        runtime.set_max_stack_size(0);
        // SAFETY: The runtime is leaked, and stays on this thread.
        Box::leak(Box::new(Context::full(runtime).unwrap())).with(|ctx| unsafe { adopt(&ctx) });
        let is_parsed_alike = context().eval(IS_PARSED_ALIKE).unwrap();
        Box::leak(Box::new(Engine { writer: Writer::new().unwrap(), is_parsed_alike }))
    };
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let engine = ENGINE.with(|engine| *engine);
    let is_json = serde_json::from_str::<IgnoredAny>(text).is_ok();
    let mut reader = Reader::new().unwrap();
    // The second time, the reader knows the shapes.
    for _ in 0..2 {
        let value = match reader.read(text) {
            Ok(value) => value,
            Err(ReadError::TooDeep) => return assert!(text.matches(['[', '{']).count() > 100),
            Err(error) => return assert!(!is_json && error == ReadError::Malformed),
        };
        assert!(is_json);
        assert!(
            has_long_number(text) || engine.is_parsed_alike.call((text, value.clone())).unwrap()
        );
        let Ok(written) = engine.writer.write(&[value], Role::Result, usize::MAX) else {
            // Keys that differ only in a lone surrogate are refused, and serde_json refuses those too.
            return assert!(serde_json::from_str::<Value>(text).is_err());
        };
        // serde_json refuses a lone surrogate, and gives a key of its own a meaning.
        if !text.contains("$serde_json") {
            let written = serde_json::from_str(&written).unwrap();
            assert!(serde_json::from_str(text).ok().is_none_or(|sent| is_kept(&sent, &written)));
        }
    }
});

/// The standard lets `JSON.parse` cut a number short, and the engine reads 38 digits.
fn has_long_number(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_digit() && c != '.').any(|digits| digits.len() > 38)
}

fn is_kept(sent: &Value, written: &Value) -> bool {
    match (sent, written) {
        (Value::Array(sent), Value::Array(written)) => {
            sent.len() == written.len() && sent.iter().zip(written).all(|(a, b)| is_kept(a, b))
        }
        (Value::Object(sent), Value::Object(written)) => {
            sent.keys().eq(written.keys())
                && sent.values().zip(written.values()).all(|(a, b)| is_kept(a, b))
        }
        (Value::Number(sent), _)
            if sent.as_str().contains(['.', 'e', 'E']) || sent.as_str() == "-0" =>
        {
            sent.as_str().parse::<f64>() == written.to_string().trim_matches('"').parse()
        }
        _ => sent == written,
    }
}
