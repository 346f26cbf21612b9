//! The events that stand for a record.

use crate::events::Emitter;
use crate::journal::{Record, Reply, Verdict};
use crate::{Action, CallOutcome, CallRecord, Ending, Event, Ruled};

/// Emits the events of `record`. `calls` must already reflect it, and may reflect later records.
pub(super) fn announce(record: &Record, calls: &[CallRecord], events: &mut Emitter) {
    let call = |id: &u32| calls[*id as usize].clone();
    if let Some(ruled) = ruling_in(record) {
        events.emit(|| Event::Ruled(ruled));
    }
    match record {
        Record::Begin { id, .. } => events.emit(|| {
            Event::CallStarted(CallRecord {
                outcome: CallOutcome::Unknown,
                result: None,
                ..call(id)
            })
        }),
        Record::Hold { id, reason, .. } => events.emit(|| Event::Held(call(id).pending(*reason))),
        Record::Reply { id, .. } => events.emit(|| Event::CallFinished(call(id))),
        Record::Pause { .. } => events.emit(|| Event::Paused),
        Record::End(end) => events.emit(|| {
            Event::Ended(match &end.verdict {
                Verdict::Value(_) => Ending { success: true, code: None },
                Verdict::Error(error) => Ending { success: false, code: Some(error.code) },
            })
        }),
        _ => {}
    }
}

/// The ruling that made `record`, if one did.
pub(super) fn ruling_in(record: &Record) -> Option<Ruled> {
    let (&id, action, stamp) = match record {
        Record::Approve { id, ruled, .. } => (id, Action::Approve, ruled.as_ref()?),
        Record::Reply { id, reply, ruled, .. } => {
            let action = match reply {
                Reply::Ok(_) | Reply::TooLarge(_) => Action::Answer,
                Reply::Error(_) | Reply::Unknown(_) => Action::Fail,
                Reply::Denied(_) => Action::Deny,
            };
            (id, action, ruled.as_ref()?)
        }
        _ => return None,
    };
    let (message, by) = (stamp.message.clone(), stamp.by.clone());
    Some(Ruled { id, action, message, for_tool: stamp.for_tool, by, time: stamp.time })
}
