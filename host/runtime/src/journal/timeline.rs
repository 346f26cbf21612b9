use super::{Journal, Record, Reply, Verdict};

const MAX_VALUE_CHARS: usize = 120;

impl Journal {
    /// One readable line for each record, with long values cut. The lines hold text from the script
    /// and its tools: escape them before you show them.
    pub fn timeline(&self) -> impl Iterator<Item = String> {
        self.records().iter().map(|record| {
            let what = match record {
                Record::Start(start) => format!("start    run {}", start.run_id),
                Record::Call { id, tool, args, .. } => {
                    format!("call     #{id} {tool} {}", brief(args.text()))
                }
                Record::Begin { id, .. } => format!("begin    #{id}"),
                Record::Hold { id, reason, .. } => format!("hold     #{id} ({reason})"),
                Record::Approve { id, .. } => format!("approve  #{id}"),
                Record::Reply { id, reply, .. } => match reply {
                    Reply::Ok(value) => format!("ok       #{id} {}", brief(value.text())),
                    Reply::Error(message) => format!("error    #{id} {}", brief(message)),
                    Reply::Denied(message) => format!("denied   #{id} {}", brief(message)),
                },
                Record::Timer { .. } => "timer".into(),
                Record::Pause { .. } => "pause".into(),
                Record::Resume { .. } => "resume".into(),
                Record::End(end) => match &end.verdict {
                    Verdict::Value(value) => format!("return   {}", brief(value.text())),
                    Verdict::Error(error) => format!("fail     {}", brief(&error.to_string())),
                },
            };
            format!("{:>6} ms  {}", record.at(), what.replace(['\n', '\r'], " "))
        })
    }
}

fn brief(text: &str) -> String {
    match text.char_indices().nth(MAX_VALUE_CHARS) {
        Some((end, _)) => format!("{}… ({} bytes)", &text[..end], text.len()),
        None => text.into(),
    }
}
