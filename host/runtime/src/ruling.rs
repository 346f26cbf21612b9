//! What a person or a program says of a pending call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Json, PendingReason};

/// The answer to one [`Pending`](crate::Pending) call.
///
/// ```
/// use fuelcell::Ruling;
///
/// let ruling: Ruling = serde_json::from_str(r#"{"id": 0, "action": "deny", "message": "too dear"}"#)?;
/// assert_eq!(ruling, Ruling::deny(0).because("too dear"));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Ruling {
    /// The id of the call.
    #[serde(deserialize_with = "whole")]
    pub id: u32,
    /// What is to become of it.
    pub action: Action,
    /// The result of an answer, which is `null` if there is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
    /// The reason. The script reads that of a denial or a failure, and the journal keeps any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whether an approval also covers the rest of the run's calls to the same tool.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_tool: bool,
    /// Why the call was pending when it was shown. If it now waits for another reason, the ruling is
    /// stale and is refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pending_for: Option<PendingReason>,
    /// Who gave it, for the journal. It is no part of the JSON, so that no sender can claim a name.
    #[serde(skip)]
    pub by: Option<String>,
}

/// What a [`Ruling`] does with its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Lets it start, or start again if it is in doubt.
    Approve,
    /// Rejects it in the script.
    Deny,
    /// Gives it a result, without calling its tool.
    Answer,
    /// Gives it a tool's failure, without calling its tool.
    Fail,
}

/// A ruling that a run has taken, as its events tell of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Ruled {
    /// The id of the call.
    pub id: u32,
    /// What became of it.
    pub action: Action,
    /// The reason that was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whether the approval covers the rest of the run's calls to the same tool.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_tool: bool,
    /// Who gave it, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// When, in milliseconds since the Unix epoch.
    pub time: u64,
}

/// Reads the id of a call. To JSON Schema `1.0` is an integer, and some languages write every
/// number so.
fn whole<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<u32, D::Error> {
    let number = f64::deserialize(reader)?;
    let id = Some(number as u32).filter(|&id| f64::from(id) == number);
    id.ok_or_else(|| serde::de::Error::custom(format!("{number} is not the id of a call")))
}

impl Ruling {
    fn new(id: u32, action: Action) -> Self {
        Self {
            id,
            action,
            value: None,
            message: None,
            for_tool: false,
            pending_for: None,
            by: None,
        }
    }

    /// See [`Action::Approve`].
    pub fn approve(id: u32) -> Self {
        Self::new(id, Action::Approve)
    }

    /// See [`Action::Deny`].
    pub fn deny(id: u32) -> Self {
        Self::new(id, Action::Deny)
    }

    /// See [`Action::Answer`].
    pub fn answer(id: u32, result: Json) -> Self {
        Self { value: Some(result), ..Self::new(id, Action::Answer) }
    }

    /// See [`Action::Fail`].
    pub fn fail(id: u32, message: impl Into<String>) -> Self {
        Self::new(id, Action::Fail).because(message)
    }

    /// Gives the reason.
    pub fn because(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    /// Makes an approval cover the rest of the run's calls to the same tool, pending ones too. It
    /// does not cover a call that is in doubt, or one that the policy denies.
    pub fn for_tool(self) -> Self {
        Self { for_tool: true, ..self }
    }

    /// Makes it count only while its call is pending for `reason`.
    pub fn pending_for(self, reason: PendingReason) -> Self {
        Self { pending_for: Some(reason), ..self }
    }

    /// Says who gave it.
    pub fn by(self, who: impl Into<String>) -> Self {
        Self { by: Some(who.into()), ..self }
    }
}
