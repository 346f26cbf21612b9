//! The events that stand for a record.

use crate::events::Emitter;
use crate::journal::{Record, Reply, Stamp, Verdict};
use crate::{Action, CallOutcome, CallRecord, Ending, Event, Ruled};

/// `calls` have taken in `record`, and perhaps later ones.
pub(super) fn announce(record: &Record, calls: &[CallRecord], events: &mut Emitter) {
    let call = |id: &u32| calls[*id as usize].clone();
    match record {
        Record::Begin { id, .. } => events.emit(|| {
            Event::CallStarted(CallRecord {
                outcome: CallOutcome::Unknown,
                result: None,
                ..call(id)
            })
        }),
        Record::Hold { id, reason, .. } => events.emit(|| Event::Held(call(id).pending(*reason))),
        Record::Approve { id, ruled: Some(stamp), .. } => {
            events.emit(|| ruled(*id, Action::Approve, stamp));
        }
        Record::Reply { id, reply, ruled: stamp, .. } => {
            let action = match reply {
                Reply::Ok(_) | Reply::TooLarge(_) => Action::Answer,
                Reply::Error(_) | Reply::Unknown(_) => Action::Fail,
                Reply::Denied(_) => Action::Deny,
            };
            if let Some(stamp) = stamp {
                events.emit(|| ruled(*id, action, stamp));
            }
            events.emit(|| Event::CallFinished(call(id)));
        }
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

fn ruled(id: u32, action: Action, stamp: &Stamp) -> Event {
    let (message, by) = (stamp.message.clone(), stamp.by.clone());
    Event::Ruled(Ruled { id, action, message, for_tool: stamp.for_tool, by, time: stamp.time })
}
