//! What the host does with a guest, or a cache, that it cannot trust.

mod cache;
mod crowding;
mod hostile;

use std::path::Path;
use std::sync::Arc;

use wit_component::{ComponentEncoder, StringEncoding};

use super::Engines;
use crate::{Call, Level, Sandbox, Tools};

/// A component of the guest's world, whose `start` runs `steps`.
fn component(steps: &str) -> Vec<u8> {
    let mut module =
        wat::parse_str(include_str!("guest.wat").replace("(; steps ;)", steps)).unwrap();
    let mut wit = wit_parser::Resolve::new();
    let package = wit.push_str("guest.wit", include_str!("../../../guest/guest.wit")).unwrap();
    let world = wit.select_world(&[package], None).unwrap();
    wit_component::embed_component_metadata(&mut module, &wit, world, StringEncoding::UTF8)
        .unwrap();
    ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
}

fn sandbox() -> Sandbox {
    let tools = Tools::new().fallback(|call: Call| async move { Ok(call.args().clone()) });
    let cache = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tmp/cache");
    Sandbox::builder().level(Level::Strict).tools(tools).cache_dir(cache).build().unwrap()
}

fn sandbox_on(engines: Engines) -> Sandbox {
    let mut sandbox = sandbox();
    Arc::get_mut(&mut sandbox.0).unwrap().engines = Arc::new(engines);
    sandbox
}

#[test]
fn the_guest_imports_only_what_the_interface_lists() {
    let sandbox = sandbox();
    let guest = &sandbox.0.engines.guest;
    let component = guest.instance_pre().component().component_type();
    let is_type = |item: &_| matches!(item, wasmtime::component::types::ComponentItem::Type(_));
    let imports = component.imports(guest.engine()).filter(|(_, import)| !is_type(&import.ty));
    assert_eq!(
        imports.map(|(name, _)| name).collect::<Vec<_>>(),
        [
            "fuelcell:guest/types@0.2.0",
            "call-tool",
            "find-tool",
            "list-tools",
            "load",
            "store",
            "console",
            "halt"
        ]
    );
}

#[test]
fn the_host_offers_no_other_import() {
    let wasi = r#"(component (import "wasi:random/random@0.2.0" (instance (export "get-random-u64" (func (result u64))))))"#;
    let error = Engines::new(&wat::parse_str(wasi).unwrap(), None).err().unwrap();
    assert!(error.to_string().contains("wasi:random/random"), "{error}");
}
