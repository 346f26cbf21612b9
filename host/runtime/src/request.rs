//! A run as data, for the fronts that are sent one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Json, Level, Limit, Run, Sandbox, State, Tools};

/// A script and its settings, which override the sandbox's. `T` is how a front describes tools.
///
/// An unknown field is refused, because a run would otherwise go ahead without a misspelt limit.
///
/// ```
/// let request: fuelcell::Request = serde_json::from_str(r#"{"code": "load('n')", "state": {"n": 1}}"#)?;
/// let sandbox = fuelcell::Sandbox::builder().build()?;
/// assert_eq!(sandbox.request(request).blocking().parse(), Ok(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Request<T = ()> {
    /// The sender's own mark, which a front may repeat in its answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Json>,
    /// The script.
    pub code: String,
    /// The level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    /// Limits, by name.
    #[serde(default, deserialize_with = "limits", skip_serializing_if = "BTreeMap::is_empty")]
    pub limits: BTreeMap<Limit, u64>,
    /// The run's own tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<T>,
    /// Fixes the script's random numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// What the script can load.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    /// The IANA name of the script's time zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    /// The run's own globals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub globals: Option<BTreeMap<String, Json>>,
    /// Trusted JavaScript that runs before the script, unchecked. Take it only from a sender that
    /// may switch the guard off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prelude: Option<String>,
}

impl Sandbox {
    /// Prepares the run that `request` describes.
    pub fn request<T: Into<Tools>>(&self, request: Request<T>) -> Run {
        let mut run = self.run(request.code);
        run = request.level.into_iter().fold(run, Run::level);
        run = request.limits.into_iter().fold(run, |run, (limit, value)| run.limit(limit, value));
        run = request.tools.map(Into::into).into_iter().fold(run, Run::tools);
        run = request.seed.into_iter().fold(run, Run::seed);
        run = request.state.into_iter().fold(run, Run::state);
        run = request.time_zone.into_iter().fold(run, Run::time_zone);
        run = request.prelude.into_iter().fold(run, Run::prelude);
        let globals = request.globals.into_iter().flatten();
        globals.fold(run, |run, (name, value)| run.global(name, value))
    }
}

fn limits<'de, D: Deserializer<'de>>(reader: D) -> Result<BTreeMap<Limit, u64>, D::Error> {
    let given = Option::<BTreeMap<Limit, serde_json::Number>>::deserialize(reader)?;
    let amount = |(limit, number): (Limit, serde_json::Number)| {
        Ok((limit, Limit::parse_amount(&number.to_string()).map_err(serde::de::Error::custom)?))
    };
    given.into_iter().flatten().map(amount).collect()
}
