//! The jobs of one Node environment, and their messages as JSON lists.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use fuelcell_bindings::{self as bindings, Answer, CallInfo, JobMessage, Message};
use napi::bindgen_prelude::{Either, Either3, Function};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode::NonBlocking};
use napi::{Env, Result, Status};
use napi_derive::napi;
use serde_json::value::RawValue;

use crate::sandbox::{Agent, LiveRun, Sandbox};
use crate::{invalid, write};

/// The largest outcome that is sent, which is a little under the longest string that V8 can hold.
const MAX_OUTCOME_BYTES: usize = 500 << 20;

/// The function that notifies JavaScript. It starts out weak, which lets the process end. Making
/// one also keeps the addon from being unloaded under Rust's threads when a worker ends.
type Notify = ThreadsafeFunction<(), (), (), Status, false, true>;

/// One message or several. Most steps give one, and an array would double its cost.
type Messages = Either<String, Vec<String>>;

#[napi]
pub struct Bridge {
    jobs: bindings::Bridge,
    notify: Arc<Mutex<Notify>>,
    /// The runs that have started, by job, until JavaScript reads their messages.
    started: HashMap<u32, bindings::LiveRun>,
}

#[napi]
impl Bridge {
    #[napi(constructor)]
    pub fn new(notify: Function<(), ()>) -> Result<Self> {
        let notify: Notify = notify.build_threadsafe_function().weak().build()?;
        let notify = Arc::new(Mutex::new(notify));
        let shared = Arc::clone(&notify);
        let call = move || {
            shared.lock().unwrap_or_else(PoisonError::into_inner).call((), NonBlocking);
        };
        let jobs = bindings::Bridge::new(call).map_err(invalid)?;
        Ok(Self { jobs, notify, started: HashMap::new() })
    }

    #[napi]
    pub fn keep_alive(&self, env: &Env, is_busy: bool) -> Result<()> {
        let mut notify = self.notify.lock().unwrap_or_else(PoisonError::into_inner);
        #[allow(deprecated, reason = "the other way is a new function for each busy spell")]
        if is_busy { notify.refer(env) } else { notify.unref(env) }
    }

    #[napi(catch_unwind)]
    pub fn begin(
        &mut self,
        job: u32,
        target: Either3<&Sandbox, &Agent, &LiveRun>,
        operation: String,
        is_cancelled: bool,
    ) -> Result<Messages> {
        let work = match target {
            Either3::A(sandbox) => sandbox.0.work(&operation),
            Either3::B(agent) => agent.0.work(&operation),
            Either3::C(run) => run.0.work(&operation),
        };
        let work = work.map_err(invalid)?;
        self.advance(|jobs| jobs.begin(job, if is_cancelled { work.cancelled() } else { work }))
    }

    #[napi(catch_unwind)]
    pub fn answer(&mut self, ticket: u32, kind: String, text: String) -> Result<Messages> {
        self.advance(|jobs| jobs.answer(ticket, Answer::new(&kind, text)))
    }

    /// Answers with a value. Its text is not parsed again, which would take half as long as running
    /// its script.
    #[napi(catch_unwind)]
    pub fn give(&mut self, ticket: u32, json: String) -> Result<Messages> {
        self.advance(|jobs| jobs.answer(ticket, value(json)))
    }

    /// As `give`, for lines that each have a ticket, a space and the text.
    #[napi(catch_unwind)]
    pub fn give_all(&mut self, lines: String) -> Result<Messages> {
        let answers = lines.lines().map(|line| {
            let (ticket, json) = line.split_once(' ')?;
            Some((ticket.parse().ok()?, value(json.into())))
        });
        let answers: Vec<_> = answers.collect::<Option<_>>().ok_or_else(|| invalid("no ticket"))?;
        self.advance(|jobs| jobs.answer_all(answers))
    }

    /// As `give`, with the text in UTF-8.
    #[napi(catch_unwind)]
    pub fn give_bytes(&mut self, ticket: u32, json: &[u8]) -> Result<Messages> {
        self.give(ticket, str::from_utf8(json).map_err(invalid)?.into())
    }

    #[napi(catch_unwind)]
    pub fn cancel(&mut self, job: u32) -> Result<Messages> {
        self.advance(|jobs| jobs.cancel(job))
    }

    #[napi(catch_unwind)]
    pub fn discard(&mut self, job: u32) -> Result<Messages> {
        self.advance(|jobs| jobs.discard(job))
    }

    #[napi]
    pub fn take(&mut self) -> Result<Messages> {
        self.advance(bindings::Bridge::take)
    }

    #[napi]
    pub fn take_started(&mut self, job: u32) -> Option<LiveRun> {
        self.started.remove(&job).map(LiveRun)
    }

    fn advance(
        &mut self,
        step: impl FnOnce(&mut bindings::Bridge) -> Vec<JobMessage>,
    ) -> Result<Messages> {
        let mut messages = step(&mut self.jobs);
        if messages.len() == 1 && !self.jobs.is_spent() {
            return self.write(messages.remove(0)).map(Either::A);
        }
        let messages = messages.into_iter().map(|message| self.write(message));
        let mut messages = messages.collect::<Result<Vec<_>>>()?;
        messages.extend(self.jobs.is_spent().then(|| r#"["spent"]"#.into()));
        Ok(Either::B(messages))
    }

    fn write(&mut self, (job, message): JobMessage) -> Result<String> {
        match message {
            Message::Call { ticket, handler, call: CallInfo { id, tool, args, key } } => {
                write(&("call", job, ticket, id, tool, key, args, handler))
            }
            Message::Judge { ticket, call: CallInfo { id, tool, args, key }, history } => {
                let history = RawValue::from_string(history).map_err(invalid)?;
                write(&("judge", job, ticket, id, tool, key, args, history))
            }
            Message::Append { ticket, run_id, index, lines } => {
                write(&("append", job, ticket, run_id, index, lines))
            }
            Message::Ask { ticket, pending } => Ok(format!(r#"["ask",{job},{ticket},{pending}]"#)),
            Message::Abandon { ticket } => write(&("abandon", job, ticket)),
            Message::Event(event) => Ok(format!(r#"["event",{job},{event}]"#)),
            Message::Started(run) => {
                self.started.insert(job, run);
                write(&("started", job))
            }
            Message::Done(outcome) if outcome.len() > MAX_OUTCOME_BYTES => {
                write(&("failed", job, "the run has ended, and its report is too large for Node"))
            }
            Message::Done(outcome) => Ok(format!(r#"["done",{job},{outcome}]"#)),
            Message::Failed(reason) => write(&("failed", job, reason)),
        }
    }
}

fn value(json: String) -> Answer {
    #[expect(unsafe_code, reason = "skips a check")]
    // SAFETY: `lib/encode.ts` wrote the text, which is one value with no line break.
    let json = unsafe { RawValue::from_string_unchecked(json) };
    Answer::Value(json.into())
}
