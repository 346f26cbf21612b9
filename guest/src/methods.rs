//! Faster forms of some built-in methods. Each takes the usual case, and leaves any other to the
//! engine's own method, before it has done anything that a script could notice.

use fuelcell_codec::{Kind, Raw, Shortcut, Text, take_over};
use fuelcell_realm::context;
use javy::quickjs::{Object, Result};

use crate::values;

pub fn install() -> Result<()> {
    let globals = context().globals();
    let strings: Object = globals.get::<_, Object>("String")?.get("prototype")?;
    take_over::<Split>(&strings, "split")?;
    take_over::<LowerCase>(&strings, "toLowerCase")?;
    take_over::<Normalize>(&strings, "normalize")?;
    take_over::<Parse>(&globals.get("JSON")?, "parse")?;
    take_over::<Stringify>(&globals.get("JSON")?, "stringify")
}

struct Split;

/// A split into more parts is left to the engine, as ours holds them twice for a moment.
const MAX_PARTS: usize = 1 << 16;

impl Shortcut for Split {
    fn call(this: &Raw, args: &[Raw]) -> Option<Result<Raw>> {
        let [separator] = args else { return None };
        let (len, step) = (this.text()?.len(), separator.text()?.len());
        let mut parts = Vec::new();
        let mut start = 0;
        if step == 0 {
            if len > MAX_PARTS {
                return None;
            }
            parts.extend((0..len).map(|at| this.substring(at..at + 1)));
        } else {
            parts.reserve(16);
            while let Some(end) = this.find(separator, start) {
                if parts.len() == MAX_PARTS {
                    return None;
                }
                parts.push(this.substring(start..end));
                start = end + step;
            }
            parts.push(this.substring(start..len));
        }
        Some(Raw::array(&mut parts, 0))
    }
}

fn ascii(string: &Raw) -> Option<&[u8]> {
    match string.text()? {
        Text::Latin1(bytes) if crate::bytes::is_ascii(bytes) => Some(bytes),
        _ => None,
    }
}

struct LowerCase;

impl Shortcut for LowerCase {
    fn call(this: &Raw, _: &[Raw]) -> Option<Result<Raw>> {
        let bytes = ascii(this)?;
        Some(match crate::bytes::first_capital(bytes) {
            Some(_) => {
                Raw::latin1_with(bytes.len(), |lower| crate::bytes::lower_case(lower, bytes))
            }
            None => Ok(this.clone()),
        })
    }
}

/// `normalize` has nothing to do for ASCII, which is the same in every form.
struct Normalize;

impl Shortcut for Normalize {
    fn call(this: &Raw, args: &[Raw]) -> Option<Result<Raw>> {
        let form = args.first().map_or(Some(&b"NFC"[..]), ascii)?;
        ascii(this)?;
        matches!(form, b"NFC" | b"NFD" | b"NFKC" | b"NFKD").then(|| Ok(this.clone()))
    }
}

struct Parse;

impl Shortcut for Parse {
    fn call(_: &Raw, args: &[Raw]) -> Option<Result<Raw>> {
        let [text] = args else { return None };
        let value = match (ascii(text), text.text()?) {
            (Some(bytes), _) => values::parse(str::from_utf8(bytes).ok()?),
            (None, Text::Latin1(_)) => values::parse(&text.to_text().ok()?),
            (None, Text::Utf16(units)) => values::parse(&String::from_utf16(units).ok()?),
        };
        value.map(Ok)
    }
}

struct Stringify;

impl Shortcut for Stringify {
    fn call(_: &Raw, args: &[Raw]) -> Option<Result<Raw>> {
        let [value] = args else { return None };
        matches!(value.kind(), Kind::Object)
            .then(|| values::stringify(value))?
            .map(|json| Raw::utf8(json.as_bytes()))
    }
}
