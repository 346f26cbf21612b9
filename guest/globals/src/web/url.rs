//! The parsing behind `URL` and `URLSearchParams`.

use rquickjs::{Ctx, Object, Result};
use url::{Url, form_urlencoded, quirks};

use super::Text;

type Getter = fn(&Url) -> &str;

const PARTS: [(&str, Getter); 10] = [
    ("href", quirks::href),
    ("protocol", quirks::protocol),
    ("username", quirks::username),
    ("password", quirks::password),
    ("host", quirks::host),
    ("hostname", quirks::hostname),
    ("port", quirks::port),
    ("pathname", quirks::pathname),
    ("search", quirks::search),
    ("hash", quirks::hash),
];

/// The parts of a URL, or nothing if it is invalid.
pub(super) fn parse(
    ctx: Ctx<'_>,
    Text(input): Text,
    base: Option<Text>,
) -> Result<Option<Object<'_>>> {
    let url = match base {
        Some(Text(base)) => Url::parse(&base).and_then(|base| base.join(&input)),
        None => Url::parse(&input),
    };
    url.ok().map(|url| parts(ctx, &url)).transpose()
}

/// The parts of a URL after one is set. By the standard, a value that does not fit is ignored.
pub(super) fn change(
    ctx: Ctx<'_>,
    href: String,
    part: String,
    Text(value): Text,
) -> Result<Option<Object<'_>>> {
    let Ok(mut url) = Url::parse(&href) else { return Ok(None) };
    match part.as_str() {
        "protocol" => _ = quirks::set_protocol(&mut url, &value),
        "username" => _ = quirks::set_username(&mut url, &value),
        "password" => _ = quirks::set_password(&mut url, &value),
        "host" => _ = quirks::set_host(&mut url, &value),
        "hostname" => _ = quirks::set_hostname(&mut url, &value),
        "port" => _ = quirks::set_port(&mut url, &value),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        "hash" => quirks::set_hash(&mut url, &value),
        _ => return Ok(None),
    }
    parts(ctx, &url).map(Some)
}

pub(super) fn parse_query(Text(query): Text) -> Vec<Vec<String>> {
    let query = query.strip_prefix('?').unwrap_or(&query);
    form_urlencoded::parse(query.as_bytes())
        .map(|(name, value)| vec![name.into(), value.into()])
        .collect()
}

/// Takes an array of pairs of strings.
pub(super) fn serialize_query(pairs: Object<'_>) -> Result<String> {
    let mut query = form_urlencoded::Serializer::new(String::new());
    for pair in (0..u32::MAX).map_while(|index| pairs.get::<_, Option<Object>>(index).transpose()) {
        let pair = pair?;
        query.append_pair(&pair.get::<_, Text>(0)?.0, &pair.get::<_, Text>(1)?.0);
    }
    Ok(query.finish())
}

fn parts<'js>(ctx: Ctx<'js>, url: &Url) -> Result<Object<'js>> {
    let parts = Object::new_proto(ctx, None)?;
    for (name, get) in PARTS {
        parts.set(name, get(url))?;
    }
    // The standard looks only into a blob of HTTP. The crate would recurse through `blob:blob:…`
    // without a bound.
    let is_opaque = url.scheme() == "blob" && !url.path().starts_with("http");
    parts.set("origin", if is_opaque { "null".into() } else { quirks::origin(url) })?;
    Ok(parts)
}
