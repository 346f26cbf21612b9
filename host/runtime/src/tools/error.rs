use crate::{BoxError, Json};

/// A tool's failure, which rejects the call in the script.
///
/// The script sees only a message given to [`ToolError::new`], and its data. Any other error, passed on with `?`
/// or `into`, may describe your systems: it shows as "tool failed" and goes in full to `tracing`.
#[derive(Debug)]
pub struct ToolError(pub(crate) ToolFailure);

/// How a call came to have no result, with a variant for each way to make a [`ToolError`].
#[derive(Debug)]
pub(crate) enum ToolFailure {
    Shown(String, Option<Json>),
    Hidden(BoxError),
    Unknown(String, Option<Json>),
    Deferred,
    TooLarge(u64),
}

impl ToolError {
    /// A failure whose message the script may read.
    pub fn new(message: impl Into<String>) -> Self {
        Self(ToolFailure::Shown(message.into(), None))
    }

    /// As [`new`](Self::new), for a call that may have taken effect all the same, as when a
    /// connection breaks after the request was sent. Its outcome is
    /// [`Unknown`](crate::CallOutcome::Unknown).
    pub fn unknown(message: impl Into<String>) -> Self {
        Self(ToolFailure::Unknown(message.into(), None))
    }

    /// Gives the error of [`new`](Self::new) or [`unknown`](Self::unknown) details, which the script
    /// reads as `error.data`. They count as a value, and are shortened if they are over a limit.
    ///
    /// ```
    /// use fuelcell::{Json, Sandbox, ToolError};
    ///
    /// let busy = || async { Err::<(), _>(ToolError::new("busy").with_data(r#"{"wait":7}"#.parse::<Json>()?)) };
    /// let sandbox = Sandbox::builder().tool("send", busy).build()?;
    /// let report = sandbox.run("await tools.send().catch(error => error.data.wait)").blocking();
    /// assert_eq!(report.parse::<u8>()?, 7);
    /// # Ok::<(), fuelcell::BoxError>(())
    /// ```
    #[must_use]
    pub fn with_data(mut self, data: Json) -> Self {
        if let ToolFailure::Shown(_, place) | ToolFailure::Unknown(_, place) = &mut self.0 {
            // Data that is `null` is dropped, since a journal cannot tell it from none.
            *place = Some(data).filter(|data| data.text() != "null");
        }
        self
    }

    /// The call was made, and its result has at least `bytes`, which is more than
    /// [`Call::limit`](crate::Call::limit) allows for a value. The run ends as if it had got it.
    pub fn too_large(bytes: u64) -> Self {
        Self(ToolFailure::TooLarge(bytes))
    }

    /// No failure: the call is pending until a [`Ruling`](crate::Ruling) supplies its answer.
    pub fn deferred() -> Self {
        Self(ToolFailure::Deferred)
    }
}

impl<E: Into<BoxError>> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self(ToolFailure::Hidden(error.into()))
    }
}
