//! Failures, which become exceptions where a call returns to the script.

use rquickjs::{Ctx, Exception};

pub(crate) enum Error {
    Range(String),
    Type(String),
    /// The script's own code threw, or the engine failed.
    Engine(rquickjs::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Something that Node can do and we cannot.
    pub(crate) fn unsupported(what: &str, help: &str) -> Self {
        Self::Range(format!("{what} is not supported; {help}"))
    }

    /// As [`Self::unsupported`], where the help is to take one of `choices`.
    pub(crate) fn not_among(what: &str, choices: &[&str]) -> Self {
        Self::unsupported(what, &format!("use one of: {}", choices.join(", ")))
    }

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
