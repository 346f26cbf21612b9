//! Takes a new script through the guard, and makes the first record of its run.

use std::sync::Arc;

use super::Options;
use crate::journal::{FORMAT_VERSION, Start};
use crate::limits::unix_millis;
use crate::policy::NameRules;
use crate::random::Entropy;
use crate::sandbox::GuardInput;
use crate::tools::Listing;
use crate::wasm::guest_hash;
use crate::{Limit, RunError, Sandbox};

pub(super) struct NewRun {
    pub start: Arc<Start>,
    pub guard_input: GuardInput,
    /// Why the guard does not let the script run.
    pub refusal: Option<Box<RunError>>,
}

/// Checks the script and fixes the run's inputs. A faulty request is an error, with no run to record.
pub(super) async fn prepare(
    sandbox: &Sandbox,
    script: Arc<str>,
    entropy: &Entropy,
    options: &mut Options,
) -> Result<NewRun, Box<RunError>> {
    let (settings, inputs) = (&sandbox.0.settings, std::mem::take(&mut options.inputs));
    let level = inputs.level.unwrap_or(settings.level);
    let limits = settings.limits(level, &inputs.overrides);
    let drawn =
        entropy.seed.map_err(|it| RunError::internal("the system gave no random seed", &it))?;
    let state = inputs.state.unwrap_or_default();
    if state.bytes() > limits[Limit::StateBytes] {
        let error = RunError::over(Limit::StateBytes, &limits, Some(state.bytes()));
        return Err(error.help("start the run with a smaller state").into());
    }
    if inputs.prelude.as_ref().is_some_and(|it| it.len() as u64 > limits[Limit::CodeLength]) {
        return Err(
            RunError::invalid_request("the run's prelude is longer than a script may be").into()
        );
    }
    let realm = settings.realm.extend(inputs.globals, inputs.prelude);
    let realm = realm.map_err(RunError::invalid_request)?;

    let guard_input = GuardInput::new(settings, script, level, &limits, options.tools.take())
        .with_globals(Arc::clone(&realm.names));
    let ((body, prefix, warnings), refusal) =
        match guard_input.offload(sandbox, GuardInput::prepare).await {
            Ok(prepared) => ((Some(prepared.body), prepared.prefix, prepared.warnings), None),
            Err(refusal) => (Default::default(), Some(refusal)),
        };
    let mut code = body.as_deref().into_iter().chain(realm.prelude.as_deref());
    let tools = code
        .any(|code| code.contains("tools") || code.contains("globalThis"))
        .then(|| Listing::of(&guard_input.tools));
    let trust = settings.rules.trust_with(options.consent.as_ref());
    let start = Arc::new(Start {
        version: FORMAT_VERSION,
        run_id: Arc::clone(&entropy.run_id),
        script: Arc::clone(&guard_input.script),
        body,
        prefix,
        warnings,
        prelude: realm.prelude,
        globals: realm.json,
        level,
        limits,
        policy: NameRules { trust, ..settings.rules.clone() },
        has_tools: guard_input.tools.is_given(),
        tools_digest: guard_input.tools.digest(),
        guest: guest_hash().into(),
        seed: inputs.seed.map_or(drawn, |seed| (seed, 0)),
        start_time: unix_millis(),
        time_zone: inputs.time_zone.or_else(|| settings.time_zone.clone()),
        state,
        tools,
    });
    Ok(NewRun { start, guard_input, refusal })
}
