use std::sync::Arc;

use serde_json::Value;

#[cfg(feature = "schema")]
use super::check::{CheckFailure, Checker, Meter, Shapes, Verdict};
use crate::Json;

/// The JSON Schema of a tool's arguments or of its result.
pub(crate) struct Schema {
    pub json: Value,
    #[cfg_attr(not(feature = "schema"), expect(dead_code))]
    is_lenient: bool,
    #[cfg(feature = "schema")]
    checker: Checker,
}

impl Schema {
    pub fn strict(json: Value) -> Arc<Self> {
        Self::new(json, false)
    }

    pub fn lenient(json: Value) -> Arc<Self> {
        Self::new(json, true)
    }

    fn new(json: Value, is_lenient: bool) -> Arc<Self> {
        Arc::new(Self {
            json,
            is_lenient,
            #[cfg(feature = "schema")]
            checker: Checker::new(is_lenient),
        })
    }

    #[cfg(not(feature = "schema"))]
    pub async fn check(self: &Arc<Self>, _: &Json) -> Result<(), String> {
        Ok(())
    }
}

#[cfg(feature = "schema")]
impl Schema {
    /// Checks a call's arguments. The error names each wrong field, and arguments that cannot be
    /// checked pass only a lenient schema.
    ///
    /// A check that proves long starts again on the blocking pool, and stops if this is dropped.
    pub async fn check(self: &Arc<Self>, args: &Json) -> Result<(), String> {
        let mut verdict = self.judge(args.text(), &mut Meter::quick());
        if verdict.is_err() {
            let (schema, args, wanted) = (Arc::clone(self), args.clone(), Arc::new(()));
            let mut meter = Meter::thorough(args.text().len(), Arc::downgrade(&wanted));
            let work = tokio::task::spawn_blocking(move || schema.judge(args.text(), &mut meter));
            verdict = work.await.unwrap_or(verdict);
        }
        match verdict {
            Ok(Verdict::Right) => Ok(()),
            Ok(Verdict::Wrong(problems)) => {
                Err(problems.into_iter().map(|it| it.message).collect::<Vec<_>>().join("; "))
            }
            _ if self.is_lenient => Ok(()),
            Ok(Verdict::Unsure(why)) => Err(why),
            Err(CheckFailure::TooLong) => {
                Err("checking them against the schema takes too long".into())
            }
            Err(CheckFailure::TooDeep) => {
                Err("they or the schema nest too deeply to be checked".into())
            }
        }
    }

    pub fn judge(&self, text: &str, meter: &mut Meter) -> Result<Verdict, CheckFailure> {
        self.checker.check(&self.json, text, meter)
    }

    pub fn shapes(&self, meter: &mut Meter) -> Option<Shapes<'_>> {
        self.checker.shapes(&self.json, meter)
    }
}
