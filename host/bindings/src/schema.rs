//! The JSON Schemas from which the packages' types are generated.

use fuelcell::guard::Issue;
use fuelcell::{Definition, Findings, Level, Limit, Namespace, NumberedEvent, Ruling};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::agent::AgentReply;
use crate::drive::FullReport;
use crate::sandbox::Declared;

/// One document, with a definition of each type that a host reads or writes.
pub fn schema() -> Value {
    let mut generator = SchemaSettings::default().for_serialize().into_generator();
    generator.subschema_for::<(FullReport, AgentReply, NumberedEvent, Findings, Issue)>();
    generator.subschema_for::<(Declared, Definition, Namespace, Ruling, Level, Limit)>();
    json!({ "$defs": generator.take_definitions(true) })
}
