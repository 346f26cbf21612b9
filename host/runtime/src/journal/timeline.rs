use super::{Journal, Record, Reply, Stamp, Verdict};
use crate::Json;

const MAX_VALUE_CHARS: usize = 120;

impl Journal {
    /// One readable line for each record, with long values cut. The lines hold text from the script
    /// and its tools: escape them before you show them.
    pub fn timeline(&self) -> impl Iterator<Item = String> {
        self.records().iter().map(|record| {
            let what = match record {
                Record::Start(start) => format!("start    run {}", start.run_id),
                Record::Call { id, tool, args, .. } => {
                    format!("call     #{id} {tool} {}", brief_json(args))
                }
                Record::Begin { id, .. } => format!("begin    #{id}"),
                Record::Hold { id, reason, .. } => format!("hold     #{id} ({reason})"),
                Record::Approve { id, .. } => format!("approve  #{id}"),
                Record::Reply { id, reply, .. } => match reply {
                    Reply::Ok(value) => format!("ok       #{id} {}", brief_json(value)),
                    Reply::Error(message) => format!("error    #{id} {}", brief(message)),
                    Reply::Unknown(message) => format!("unknown  #{id} {}", brief(message)),
                    Reply::Denied(message) => format!("denied   #{id} {}", brief(message)),
                    Reply::TooLarge(bytes) => format!("ok       #{id} ({bytes} bytes, not kept)"),
                },
                Record::Warn { warning, .. } => format!("warn     {}", brief(&warning.message)),
                Record::Timer { .. } => "timer".into(),
                Record::Pause { .. } => "pause".into(),
                Record::Resume { .. } => "resume".into(),
                Record::End(end) => match &end.verdict {
                    Verdict::Value(value) => format!("return   {}", brief_json(value)),
                    Verdict::Error(error) => format!("fail     {}", brief(&error.to_string())),
                },
            };
            let what = match record {
                Record::Reply { data: Some(data), .. } => what + " " + &brief_json(data),
                Record::Approve { ruled: Some(stamp), .. }
                | Record::Reply { ruled: Some(stamp), .. } => what + &signature(stamp),
                _ => what,
            };
            format!("{:>6} ms  {}", record.at(), what.replace(['\n', '\r'], " "))
        })
    }
}

fn signature(stamp: &Stamp) -> String {
    let scope = if stamp.for_tool { ", and all other calls to its tool" } else { "" };
    let by = stamp.by.as_deref().map(|by| format!(" (by {})", brief(by)));
    [scope, &by.unwrap_or_default()].concat()
}

/// The start of a value, without a tool's own spacing, which would take the place of what there is to read.
fn brief_json(json: &Json) -> String {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let compact = json.text().chars().filter(|&c| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_quoted || !c.is_ascii_whitespace()
    });
    let start: String = compact.take(MAX_VALUE_CHARS + 1).collect();
    cut(&start, json.text().len())
}

fn brief(text: &str) -> String {
    cut(text, text.len())
}

/// Cuts `text` for the timeline. `bytes` is the size of the whole, of which `text` may be only the
/// start.
fn cut(text: &str, bytes: usize) -> String {
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((end, _)) => format!("{}… ({bytes} bytes)", &text[..end]),
        None => text.into(),
    }
}
