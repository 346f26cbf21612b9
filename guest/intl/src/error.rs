//! Failures, which become exceptions where a call returns to the script.

use rquickjs::{Ctx, Exception};

pub(crate) enum Error {
    Range(String),
    Type(String),
    /// The script's own code threw, or the engine failed.
    Engine(rquickjs::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error`] of the given kind, with a formatted message.
macro_rules! bail {
    ($kind:ident, $($message:tt)*) => {
        return Err($crate::error::Error::$kind(format!($($message)*)))
    };
}

/// Returns the error for what Node can do and we cannot, with what to do instead.
macro_rules! refuse {
    ($what:literal, $help:expr) => {
        $crate::error::bail!(Range, "{} is not supported; {}", format_args!($what), $help)
    };
}

pub(crate) use {bail, refuse};

impl Error {
    pub(crate) fn throw(self, ctx: &Ctx<'_>) -> rquickjs::Error {
        match self {
            Self::Range(message) => Exception::throw_range(ctx, &message),
            Self::Type(message) => Exception::throw_type(ctx, &message),
            Self::Engine(error) => error,
        }
    }
}

impl From<rquickjs::Error> for Error {
    fn from(error: rquickjs::Error) -> Self {
        Self::Engine(error)
    }
}

/// Quotes a script's text in ASCII, briefly enough that the help after it fits the 255 bytes that
/// QuickJS keeps of a message.
pub(crate) fn quoted(text: &str) -> String {
    let start: String = text.escape_default().take(48).collect();
    format!("\"{start}\"")
}
