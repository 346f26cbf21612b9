//! The engines and the compiled guest, which all sandboxes of a process share.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Config, Enabled, Engine, OperatorCost, PoolingAllocationConfig, Result};

use super::bindings::{Guest, GuestPre};
use super::code::{self, Code};
use super::instance_count::InstanceCount;
use super::{GUEST_COMPONENT, HostState, guest_hash};

/// The engine's own guard watches its 1.5 MiB stack in wasm memory. The native stack must
/// outlast that one. Plain recursion fills about 10 MiB of it on x86-64, and frames vary by machine.
const WASM_STACK_BYTES: usize = 20 << 20;
const HOST_FRAMES_BYTES: usize = 256 << 10;
/// The most that the pool's slots together keep of the pages that runs have written. Restoring a page is
/// far cheaper than faulting it in again.
const KEEP_RESIDENT_BYTES: usize = 512 << 20;
/// The top of a pooled stack, which is wiped in place after a run. The rest goes back to the system.
const STACK_KEEP_RESIDENT_BYTES: usize = 64 << 10;
const SLOTS_PER_CORE: usize = 4;
/// Runs that wait for a tool or a ruling keep their slots. A second pool, which keeps only as much
/// as a small run writes, lets this many more wait before new runs get slower.
const SPARE_SLOTS: usize = 128;
const SPARE_KEEP_RESIDENT_BYTES: usize = SPARE_SLOTS << 20;
/// Where address space is short, a memory starts with this much room and moves when it outgrows it.
const COMPACT_RESERVATION_BYTES: u64 = 16 << 20;

pub(crate) struct Engines {
    code: Code,
    /// The guest in a pool of slots, whose memory stays mapped between runs, if a pool has room.
    pub(super) guest: GuestPre<HostState>,
    free_slots: Option<Arc<Semaphore>>,
    /// The second pool, for runs that find the first one full, if there is room for it.
    spare: OnceLock<Option<(GuestPre<HostState>, Arc<Semaphore>)>>,
    /// The guest for runs that find both pools full. Each of these two is loaded on first use, as that
    /// takes a tenth of a short process's time.
    overflow: OnceLock<Result<GuestPre<HostState>>>,
    pub(super) instances: Arc<InstanceCount>,
}

impl Engines {
    /// The process's engines. The first call compiles the guest, or loads it from `cache_dir`.
    pub fn shared(cache_dir: Option<&Path>) -> Result<Arc<Self>> {
        static SHARED: Mutex<Option<Arc<Engines>>> = Mutex::new(None);
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(engines) = &*shared {
            return Ok(Arc::clone(engines));
        }
        let engines = Self::new(GUEST_COMPONENT, cache_dir.map(|folder| (folder, guest_hash())))?;
        Ok(Arc::clone(shared.insert(Arc::new(engines))))
    }

    pub fn new(wasm: &[u8], cache: Option<(&Path, &str)>) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let slots = (SLOTS_PER_CORE * cores).min(64);
        let (engine, free_slots) = match Engine::new(&pooled_config(slots, KEEP_RESIDENT_BYTES)) {
            Ok(pooled) => (pooled, Some(Arc::new(Semaphore::new(slots)))),
            Err(error) => {
                tracing::info!(?error, "address space is short, so memories get bounds checks");
                (Engine::new(&compact_config())?, None)
            }
        };
        let (component, code) = code::load(&engine, wasm, cache)?;
        let guest = link(&component)?;
        let instances = Arc::new(InstanceCount::new());
        Ok(Self {
            code,
            guest,
            free_slots,
            spare: OnceLock::new(),
            overflow: OnceLock::new(),
            instances,
        })
    }

    /// The guest to instantiate now, and the permit for its slot if it takes one. There is none
    /// while the pools are full, if the overflow could not be loaded.
    pub(super) fn reserve(&self) -> Option<(&GuestPre<HostState>, Option<OwnedSemaphorePermit>)> {
        if let Ok(slot) = self.free_slots.clone().map(Semaphore::try_acquire_owned).transpose() {
            return Some((&self.guest, slot));
        }
        let load = |config: Config| link(&self.code.copy_into(&Engine::new(&config)?)?);
        let spare = self.spare.get_or_init(|| {
            let guest = load(pooled_config(SPARE_SLOTS, SPARE_KEEP_RESIDENT_BYTES)).ok()?;
            Some((guest, Arc::new(Semaphore::new(SPARE_SLOTS))))
        });
        if let Some((guest, free_slots)) = spare
            && let Ok(slot) = Arc::clone(free_slots).try_acquire_owned()
        {
            return Some((guest, Some(slot)));
        }
        let overflow = self.overflow.get_or_init(|| {
            load(config())
                .inspect_err(|error| tracing::warn!(?error, "runs will wait for the pool"))
        });
        Some((overflow.as_ref().ok()?, None))
    }

    pub(super) fn has_pool(&self) -> bool {
        self.free_slots.is_some()
    }
}

fn link(component: &Component) -> Result<GuestPre<HostState>> {
    let mut linker = Linker::new(component.engine());
    Guest::add_to_linker::<_, HasSelf<_>>(&mut linker, |host| host)?;
    GuestPre::new(linker.instantiate_pre(component)?)
}

fn config() -> Config {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .operator_cost(costs())
        .max_wasm_stack(WASM_STACK_BYTES - HOST_FRAMES_BYTES)
        .async_stack_size(WASM_STACK_BYTES)
        // Nobody reads a wasm backtrace, and what serves one is a third of the compiled code.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(cfg!(windows))
        // A forked child inherits signal handlers, and no Mach ports.
        .macos_use_mach_ports(false);
    if std::env::var_os("FUELCELL_PERF_MAP").is_some() {
        config.profiler(wasmtime::ProfilingStrategy::PerfMap);
    }
    config
}

/// Only `nop` costs fuel. The guest's builder starts each function and each loop with as many as
/// it is worth, which spares the guest an addition before every branch.
fn costs() -> OperatorCost {
    // SAFETY: Every field is a `u8`, or a struct of them. There are too many to name.
    #[expect(unsafe_code, reason = "wasmtime has no table of zeros")]
    let free: OperatorCost = unsafe { std::mem::zeroed() };
    OperatorCost { Nop: 8, variable: Default::default(), ..free }
}

fn compact_config() -> Config {
    let mut config = config();
    config.memory_reservation(0).memory_reservation_for_growth(COMPACT_RESERVATION_BYTES);
    config.memory_guard_size(64 << 10);
    config
}

fn pooled_config(slots: usize, keep_resident_bytes: usize) -> Config {
    // Besides the guest, a component has two small modules that connect its imports.
    const MODULES: u32 = 3;
    let (share, slots) = (keep_resident_bytes / slots, slots as u32);
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(slots)
        .total_core_instances(slots * MODULES)
        .total_memories(slots)
        .total_tables(slots * MODULES)
        .total_stacks(slots)
        .async_stack_keep_resident(STACK_KEEP_RESIDENT_BYTES)
        .table_keep_resident(64 << 10);
    // Without the scan, every kept page is rewritten after every run, dirty or not.
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pool.pagemap_scan(Enabled::Auto).linear_memory_keep_resident(share);
    }
    let mut config = config();
    config.async_stack_zeroing(true).allocation_strategy(pool);
    config
}
