//! Lifts the images out of a script's value, so that a model sees them and not their base64.

use std::borrow::Cow;

use fuelcell::Json;
use rmcp::model::ContentBlock;
use serde::Deserialize;

use super::structure::Container;

/// Images past these stay in the value. The official client refuses a message of over 10 MiB.
const MAX_IMAGES: usize = 20;
const MAX_TOTAL_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Images {
    pub blocks: Vec<ContentBlock>,
    bytes: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block<'a> {
    r#type: Cow<'a, str>,
    #[serde(borrow)]
    data: Cow<'a, str>,
    mime_type: Cow<'a, str>,
}

impl Images {
    /// The value, with the `data` of each image block replaced by its number.
    pub fn take_from(&mut self, value: &Json) -> Json {
        self.lift(value.text()).try_into().expect("it stays JSON")
    }

    fn lift(&mut self, json: &str) -> String {
        let may_have_one = self.blocks.len() < MAX_IMAGES && json.contains("\"mimeType\"");
        let Some(container) = may_have_one.then(|| Container::open(json, usize::MAX)).flatten()
        else {
            return json.into();
        };
        let number = container.is_object.then(|| self.attach(json)).flatten();
        container.close(container.members.iter().map(|member| match number {
            Some(number) if member.key == "\"data\"" => {
                (member.key, format!("\"(attached image {number})\""))
            }
            _ => (member.key, self.lift(member.value)),
        }))
    }

    fn attach(&mut self, json: &str) -> Option<usize> {
        let Block { r#type, data, mime_type } = serde_json::from_str(json).ok()?;
        let is_image = r#type == "image" && mime_type.starts_with("image/") && is_base64(&data);
        let bytes = self.bytes + data.len() + mime_type.len();
        (is_image && bytes <= MAX_TOTAL_BYTES).then(|| {
            self.bytes = bytes;
            self.blocks.push(ContentBlock::image(data, mime_type));
            self.blocks.len()
        })
    }
}

/// A client refuses the whole result if an image is not.
fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    text.len().is_multiple_of(4)
        && text.len() - digits.len() <= 2
        && !digits.is_empty()
        && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
}
