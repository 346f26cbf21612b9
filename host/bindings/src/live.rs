//! A run that has been started, and takes rulings while it lives.

use fuelcell::{Ruling, RunHandle};
use serde::Deserialize;

use crate::drive::{FullReport, forward, signed};
use crate::{Result, Work, read, write};

/// The host's [`RunHandle`]. Once it is dropped, a run that needs a ruling parks for good.
pub struct LiveRun(pub(crate) RunHandle);

/// What a host may ask of a live run. Each is the method of that name on [`RunHandle`].
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Operation {
    /// Sends each event from this number on.
    Events(u64),
    Pending,
    Report,
    /// Gives these rulings, with the name of whoever gave them.
    Rule(Vec<Ruling>, Option<String>),
    Pause,
}

impl LiveRun {
    /// The run's id.
    pub fn id(&self) -> &str {
        self.0.id()
    }

    /// Ends the run.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// The work that `operation` describes.
    ///
    /// # Errors
    /// If it is faulty.
    pub fn work(&self, operation: &str) -> Result<Work> {
        let (operation, run) = (read(operation)?, self.0.clone());
        Ok(Work::new(|host, _| async move {
            match operation {
                Operation::Events(from) => write(&forward(Some(run.events(from)), &host).await?),
                Operation::Pending => write(&run.pending().await),
                Operation::Report => write(&FullReport::from(run.report().await)),
                Operation::Rule(rulings, by) => {
                    write(&run.rule(signed(rulings, by.as_deref()).collect::<Vec<_>>()).await?)
                }
                Operation::Pause => write(&FullReport::from(run.pause().await)),
            }
        }))
    }
}
