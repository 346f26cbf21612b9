//! The objects that a bridge does work for.

use fuelcell_bindings as bindings;
use napi::Result;
use napi_derive::napi;

use crate::invalid;

#[napi]
pub struct Sandbox(pub(crate) bindings::Sandbox);

#[napi]
impl Sandbox {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String) -> Result<Self> {
        bindings::Sandbox::new(&options).map(Self).map_err(invalid)
    }

    #[napi]
    pub fn limits(&self) -> Result<String> {
        self.0.limits().map_err(invalid)
    }
}

#[napi]
pub struct Agent(pub(crate) bindings::Agent);

#[napi]
impl Agent {
    #[napi(constructor, catch_unwind)]
    pub fn new(sandbox: &Sandbox, options: String) -> Result<Self> {
        bindings::Agent::new(&sandbox.0, &options).map(Self).map_err(invalid)
    }

    #[napi]
    pub fn state(&self) -> Result<String> {
        self.0.state().map_err(invalid)
    }

    #[napi(catch_unwind)]
    pub fn merge(&self, state: String, changes: String) -> Result<String> {
        self.0.merge(&state, &changes).map_err(invalid)
    }
}

#[napi]
pub struct LiveRun(pub(crate) bindings::LiveRun);

#[napi]
impl LiveRun {
    #[napi]
    pub fn id(&self) -> &str {
        self.0.id()
    }

    #[napi]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}
