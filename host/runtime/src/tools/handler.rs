use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::json_text::without_place;
use crate::{Call, Json, ToolError};

/// An async function that can be a tool. It takes nothing, its arguments, or its arguments and the
/// [`Call`], and gives `Result<impl Serialize, ToolError>`.
///
/// `Shape` only tells those three apart, and is always inferred.
pub trait Handler<Shape>: Send + Sync + 'static {
    /// What the script's arguments are read as. `{}` reads as `()` or `None`.
    type Args: DeserializeOwned;
    /// What the script receives.
    type Output: Serialize;

    /// Starts the call.
    fn handle(
        &self,
        args: Self::Args,
        call: Call,
    ) -> impl Future<Output = Result<Self::Output, ToolError>> + Send;
}

macro_rules! handler {
    (<$($generic:ident)?> $args:ty, ($($input:ty),*), |$self:ident, $a:pat_param, $c:pat_param| $invoke:expr) => {
        impl<H, F, R, $($generic: DeserializeOwned)?> Handler<fn($($input),*) -> R> for H
        where
            H: Fn($($input),*) -> F + Send + Sync + 'static,
            F: Future<Output = Result<R, ToolError>> + Send,
            R: Serialize,
        {
            type Args = $args;
            type Output = R;

            fn handle(&$self, $a: $args, $c: Call) -> impl Future<Output = Result<R, ToolError>> + Send {
                $invoke
            }
        }
    };
}

handler!(<> (), (), |self, (), _| self());
handler!(<A> A, (A), |self, args, _| self(args));
handler!(<A> A, (A, Call), |self, args, call| self(args, call));

/// Deserialises a call's arguments. The error names the field, for the script's author to fix.
pub(super) fn read_args<A: DeserializeOwned>(args: &Json) -> Result<A, String> {
    let mut reader = serde_json::Deserializer::from_str(args.text());
    serde_path_to_error::deserialize(&mut reader).or_else(|error| {
        if args.text() == "{}"
            && let Ok(nothing) = serde_json::from_str("null")
        {
            return Ok(nothing);
        }
        let path = error.path().to_string();
        let path = if path.starts_with(['.', '[']) { path } else { format!(".{path}") };
        let (error, path) = (error.inner(), path.trim_end_matches('.'));
        Err(format!("args{path}: {}", without_place(&error.to_string(), error)))
    })
}
