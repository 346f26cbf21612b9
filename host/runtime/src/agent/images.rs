//! Lifts the images out of a script's value, so that a model sees them and not their base64.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outline::MAX_DEPTH;
use crate::Json;
use crate::json_text::Tokens;

/// Images past these limits stay in the value, because MCP's official client refuses a message of
/// over 10 MiB.
const MAX_IMAGES: usize = 20;
const MAX_TOTAL_BYTES: usize = 8 << 20;

/// A picture that a script returned, as `{ type: "image", data, mimeType }`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Image {
    /// The file, in base64.
    pub data: String,
    /// Such as `image/png`.
    pub mime_type: String,
}

/// What has been read of an array or object that is still open.
#[derive(Default)]
struct Open<'a> {
    is_object: bool,
    /// The key whose value comes next.
    key: Option<&'a str>,
    is_image: bool,
    data: Range<usize>,
    mime_type: &'a str,
}

/// The value, with the `data` of each image replaced by its number, and those images.
pub(super) fn lift(value: &Json) -> (Json, Vec<Image>) {
    let text = value.text();
    let (mut places, images): (Vec<_>, Vec<_>) = (find(text).into_iter().zip(1..))
        .map(|((place, image), number)| ((place, number), image))
        .unzip();
    if images.is_empty() {
        return (value.clone(), images);
    }
    // An image that holds another ends after it, but its data may come first.
    places.sort_by_key(|(place, _)| place.start);
    let (mut lifted, mut copied) = (String::new(), 0);
    for (place, number) in places {
        lifted.extend([&text[copied..place.start], &format!("\"(attached image {number})\"")]);
        copied = place.end;
    }
    lifted += &text[copied..];
    (lifted.try_into().expect("it stays JSON"), images)
}

/// Each image with the place of its data, found in one pass.
fn find(text: &str) -> Vec<(Range<usize>, Image)> {
    let (mut found, mut bytes_left) = (Vec::new(), MAX_TOTAL_BYTES);
    if !text.contains("\"mimeType\"") {
        return found;
    }
    let mut open: Vec<Open> = Vec::new();
    for place in Tokens::new(text) {
        let token = &text[place.clone()];
        if matches!(token, "]" | "}") {
            let block = open.pop().filter(|block| block.is_image);
            let block = block.filter(|it| it.data.len() + it.mime_type.len() <= bytes_left);
            if let Some(Open { data, mime_type, .. }) = block
                && let Some(image) = Image::read(&text[data.clone()], mime_type)
            {
                bytes_left -= data.len() + mime_type.len();
                found.push((data, image));
            }
        } else if let Some(object) = open.last_mut().filter(|it| it.is_object) {
            match object.key.take() {
                None => object.key = Some(token),
                Some("\"type\"") => object.is_image = token == "\"image\"",
                Some("\"data\"") => object.data = place,
                Some("\"mimeType\"") => object.mime_type = token,
                Some(_) => {}
            }
        }
        if matches!(token, "[" | "{") {
            open.push(Open { is_object: token == "{", ..Open::default() });
        }
        if found.len() == MAX_IMAGES || open.len() > MAX_DEPTH {
            break;
        }
    }
    found
}

impl Image {
    /// Makes an image from the JSON text of its two fields, if they are valid.
    fn read(data: &str, mime_type: &str) -> Option<Self> {
        let text = |json| serde_json::from_str::<String>(json).ok();
        let mime_type = text(mime_type).filter(|it| it.starts_with("image/"))?;
        Some(Self { data: text(data).filter(|it| is_base64(it))?, mime_type })
    }
}

/// Whether `text` is base64. An MCP client refuses the whole result if an image's data is not.
fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    text.len().is_multiple_of(4)
        && text.len() - digits.len() <= 2
        && !digits.is_empty()
        && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
}
