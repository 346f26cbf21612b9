//! Turns the linked guest into the component that the runtime embeds.
//!
//! Usage: `fuelcell-guest-builder MODULE LOCALE_DATA COMPONENT SOURCES_HASH`

mod fuel;
mod segments;

use anyhow::{Context, Result, bail};
use wasm_encoder::{CustomSection, Section};
use wasmtime::{Engine, Instance, Linker, Module, Store, Val};
use wasmtime_wizer::{InstanceState, SnapshotVal, ValType, Wizer};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [module, locale_data, component, sources_hash] = &args[..] else {
        bail!("usage: fuelcell-guest-builder MODULE LOCALE_DATA COMPONENT SOURCES_HASH");
    };
    let module = std::fs::read(module).with_context(|| format!("cannot read {module}"))?;
    let snapshot = snapshot(&module).await.map_err(|error| anyhow::anyhow!("{error:?}"))?;
    let module = segments::join(&fuel::mark(&snapshot)?, &std::fs::read(locale_data)?)?;
    let mut bytes =
        wit_component::ComponentEncoder::default().module(&module)?.validate(true).encode()?;
    CustomSection { name: "fuelcell-sources".into(), data: sources_hash.as_bytes().into() }
        .append_to(&mut bytes);
    Ok(std::fs::write(component, bytes)?)
}

/// Runs the guest's start-up and bakes the memory that it leaves into the module.
async fn snapshot(module: &[u8]) -> wasmtime::Result<Vec<u8>> {
    let wizer = Wizer::new();
    let (context, instrumented) = wizer.instrument(module)?;
    let engine = Engine::default();
    let module = Module::new(&engine, instrumented)?;
    let mut linker = Linker::new(&engine);
    linker.define_unknown_imports_as_traps(&module)?;
    let mut store = Store::new(&engine, ());
    let instance = linker.instantiate(&mut store, &module)?;
    instance.get_typed_func::<(), ()>(&mut store, wizer.get_init_func())?.call(&mut store, ())?;
    wizer.snapshot(&context, &mut Started { store, instance }).await
}

/// Wizer's own adapter for wasmtime would switch on features that the runtime is faster without.
struct Started {
    store: Store<()>,
    instance: Instance,
}

impl InstanceState for Started {
    async fn global_get(&mut self, name: &str, _: ValType) -> SnapshotVal {
        let global = self.instance.get_global(&mut self.store, name).expect("Wizer exported it");
        match global.get(&mut self.store) {
            Val::I32(value) => SnapshotVal::I32(value),
            other => panic!("the guest has only 32-bit globals, not {other:?}"),
        }
    }

    async fn memory_contents(&mut self, name: &str, contents: impl FnOnce(&[u8]) + Send) {
        let memory = self.instance.get_memory(&mut self.store, name).expect("Wizer exported it");
        contents(memory.data(&self.store));
    }
}
