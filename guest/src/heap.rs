//! The allocator of the engine and of our own code, which also paces the cycle collector.
//!
//! Small blocks come from 2 KiB slabs of one size each, and have no header. Everything else,
//! slabs included, comes from libc. An empty slab goes back to libc, so memory that small objects
//! once filled can hold a large one later.
//!
//! libc aligns to 16 bytes and every small block lies 8 past that, so an address tells which of
//! the two it is. Wasm has one thread, and nothing here calls out while it changes a list.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::{memory_grow, memory_size};
use std::ptr::null_mut;

use crate::halt::halt;
use crate::wit::Limit;

const STEP: usize = 16;
const MAX_SMALL: usize = 256;
/// A slab is half a page, as a small run opens one of most sizes and the host restores whole pages.
const SLAB: usize = 2048;
/// A slab's payload leaves room for libc's own header, so that slabs lie back to back.
const SLAB_PAYLOAD: usize = SLAB - 8;
const FIRST_BLOCK: usize = 24;
/// A block that grows past this size is worth growing where it lies.
const MIN_IN_PLACE: usize = 256 << 10;
const WASM_PAGE: usize = 64 << 10;
/// Heap that the snapshot includes, so that a small run never has to grow its memory.
const SNAPSHOT_SLACK: usize = 512 << 10;
/// Cyclic garbage may pile up to this size before a collection is worth its time.
const COLLECTION_FLOOR: usize = 32 << 20;
/// A build for testing the engine, which collects after every few objects.
const COLLECTS_OFTEN: bool = option_env!("COLLECT").is_some();

#[repr(C)]
struct Slab {
    /// A list threaded through the free blocks. The slab is in its class's list unless this is null.
    free: *mut u8,
    live: usize,
    block_size: usize,
    previous: *mut Slab,
    next: *mut Slab,
}

/// For each size, the slabs that have a free block.
static mut CLASSES: [*mut Slab; MAX_SMALL / STEP + 1] = [null_mut(); _];
/// Bytes taken from libc, and the figure at which to collect.
static mut IN_USE: usize = 0;
static mut COLLECT_AT: usize = usize::MAX;
/// The end of libc's heap.
static mut BREAK: usize = 0;
/// The most that the memory may grow to. Zero until a run starts,
/// so that the snapshot ends where its memory does.
static mut CAP: usize = 0;
#[unsafe(export_name = "heap_wants_collection")]
static mut WANTS_COLLECTION: bool = false;

unsafe extern "C" {
    safe fn malloc(size: usize) -> *mut u8;
    safe fn aligned_alloc(align: usize, size: usize) -> *mut u8;
    fn realloc(block: *mut u8, size: usize) -> *mut u8;
    fn free(block: *mut u8);
    fn malloc_usable_size(block: *const u8) -> usize;
}

#[inline(always)]
fn slab_of(block: *const u8) -> Option<*mut Slab> {
    (block.addr() & 8 != 0)
        .then(|| block.map_addr(|address| address & !(SLAB - 1)).cast_mut().cast())
}

#[unsafe(no_mangle)]
extern "C" fn heap_alloc(size: usize) -> *mut u8 {
    if size > MAX_SMALL {
        return alloc_large(size);
    }
    let class = size.max(1).div_ceil(STEP);
    // SAFETY: A listed slab is alive and has a free block, whose first word is the next one.
    unsafe {
        let mut slab = CLASSES[class];
        if slab.is_null() {
            slab = new_slab(class);
        }
        let block = (*slab).free;
        (*slab).free = *block.cast();
        (*slab).live += 1;
        if (*slab).free.is_null() {
            unlink(slab);
        }
        block
    }
}

/// # Safety
/// `block` is null or a live block of this heap.
#[unsafe(no_mangle)]
unsafe extern "C" fn heap_free(block: *mut u8) {
    // SAFETY: A live block's slab is alive, and the block has room for a pointer.
    unsafe {
        let Some(slab) = slab_of(block) else {
            if !block.is_null() {
                give_back(block);
            }
            return;
        };
        let next = std::ptr::replace(&raw mut (*slab).free, block);
        *block.cast() = next;
        (*slab).live -= 1;
        if next.is_null() {
            link(slab);
        } else if (*slab).live == 0 {
            retire(slab);
        }
    }
}

/// # Safety
/// As for [`heap_free`].
#[unsafe(no_mangle)]
unsafe extern "C" fn heap_usable_size(block: *const u8) -> usize {
    // SAFETY: A live block's slab is alive, and libc takes null.
    unsafe { slab_of(block).map_or_else(|| malloc_usable_size(block), |slab| (*slab).block_size) }
}

/// # Safety
/// As for [`heap_free`].
#[unsafe(no_mangle)]
unsafe extern "C" fn heap_realloc(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        return heap_alloc(size);
    }
    // SAFETY: `block` is live and `old_size` long, and the new block is `size` long.
    unsafe {
        let old_size = heap_usable_size(block);
        if slab_of(block).is_none() {
            if size > old_size.max(MIN_IN_PLACE) {
                // libc grows a block in place only into room that it already has. Moving it would
                // need both copies at once, and leave a hole that the next growth cannot use.
                free(std::hint::black_box(malloc(size - old_size)));
            }
            IN_USE -= old_size;
            return take(realloc(block, size));
        }
        if size <= old_size {
            return block;
        }
        let moved = heap_alloc(size);
        moved.copy_from_nonoverlapping(block, old_size);
        heap_free(block);
        moved
    }
}

#[inline(never)]
fn alloc_large(size: usize) -> *mut u8 {
    // SAFETY: The block is fresh from libc.
    unsafe { take(malloc(size)) }
}

/// Counts a block that libc has just handed out.
unsafe fn take(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        halt(Limit::Memory);
    }
    // SAFETY: The caller vouches for the block.
    unsafe {
        IN_USE += malloc_usable_size(block);
        WANTS_COLLECTION = IN_USE > COLLECT_AT || (COLLECTS_OFTEN && CAP > 0);
    }
    block
}

#[inline(never)]
unsafe fn give_back(block: *mut u8) {
    // SAFETY: The caller gives up a block that `take` counted.
    unsafe {
        IN_USE -= malloc_usable_size(block);
        free(block);
    }
}

#[cold]
fn new_slab(class: usize) -> *mut Slab {
    let block_size = class * STEP;
    // SAFETY: All writes are within the slab's payload, which is ours.
    unsafe {
        // A plain request finds the hole that another slab left, where an aligned one needs more.
        let mut base = malloc(SLAB_PAYLOAD);
        if !base.addr().is_multiple_of(SLAB) {
            free(base);
            base = aligned_alloc(SLAB, SLAB_PAYLOAD);
        }
        let base = take(base);
        let mut free = null_mut();
        for index in (0..(SLAB_PAYLOAD - FIRST_BLOCK) / block_size).rev() {
            let block = base.add(FIRST_BLOCK + index * block_size);
            *block.cast() = free;
            free = block;
        }
        let slab = base.cast::<Slab>();
        slab.write(Slab { free, live: 0, block_size, previous: null_mut(), next: null_mut() });
        link(slab);
        slab
    }
}

/// Puts a live slab that is in no list at the head of its own.
#[inline(never)]
unsafe fn link(slab: *mut Slab) {
    // SAFETY: Listed slabs are alive.
    unsafe {
        let next = std::ptr::replace(&raw mut CLASSES[(*slab).block_size / STEP], slab);
        ((*slab).previous, (*slab).next) = (null_mut(), next);
        if !next.is_null() {
            (*next).previous = slab;
        }
    }
}

/// Takes a listed slab out of its list.
#[inline(never)]
unsafe fn unlink(slab: *mut Slab) {
    // SAFETY: Listed slabs are alive.
    unsafe {
        let Slab { previous, next, block_size, .. } = *slab;
        if previous.is_null() {
            CLASSES[block_size / STEP] = next;
        } else {
            (*previous).next = next;
        }
        if !next.is_null() {
            (*next).previous = previous;
        }
    }
}

/// Frees a listed slab that is empty, unless the next request would only make another.
#[inline(never)]
unsafe fn retire(slab: *mut Slab) {
    // SAFETY: No block of the slab is in use.
    unsafe {
        if !(*slab).previous.is_null() || !(*slab).next.is_null() {
            unlink(slab);
            give_back(slab.cast());
        }
    }
}

/// libc grows its heap through this. Growing the memory is a call to the host and a system call,
/// so it grows in large steps, though never past the cap unless it must.
#[unsafe(no_mangle)]
extern "C" fn sbrk(more: usize) -> usize {
    let size = memory_size(0) * WASM_PAGE;
    // SAFETY: Wasm has one thread.
    unsafe {
        let old = if BREAK == 0 { size } else { BREAK };
        BREAK = old.checked_add(more).unwrap_or_else(|| halt(Limit::Memory));
        if BREAK > size {
            let wanted = BREAK.max(size.saturating_add(size / 4).min(CAP / WASM_PAGE * WASM_PAGE));
            if memory_grow(0, (wanted - size).div_ceil(WASM_PAGE)) == usize::MAX {
                halt(Limit::Memory);
            }
        }
        old
    }
}

/// The host restores each page that a run writes, so a run's blocks should lie close together.
/// This gives up the holes that start-up left all over the heap, and opens a fresh slab per size.
pub fn prepare_snapshot() {
    // SAFETY: A slab with no free block is in no list, and the loop keeps it so.
    unsafe {
        while let Some(slab) = { CLASSES }.into_iter().find(|slab| !slab.is_null()) {
            (*slab).free = null_mut();
            unlink(slab);
        }
        let end = sbrk(0);
        let slack = malloc(SNAPSHOT_SLACK);
        // libc hands out its own holes first, so this fills them.
        let is_hole = |block: &*mut u8| block.addr() < slack.addr().min(end);
        let beyond = std::iter::repeat_with(|| malloc(MAX_SMALL)).find(|block| !is_hole(block));
        // With nothing after it, the slack has no footer for each request to rewrite.
        [slack].into_iter().chain(beyond).for_each(|block| free(block));
    }
    for class in 1..=MAX_SMALL / STEP {
        new_slab(class);
    }
}

pub fn set_cap(max_memory_bytes: usize) {
    // SAFETY: Wasm has one thread.
    unsafe { CAP = max_memory_bytes };
    schedule_collection();
}

/// Collects when the heap has doubled, or has taken half of the room that is left if that is less.
fn schedule_collection() {
    // SAFETY: Wasm has one thread.
    unsafe {
        let room = CAP.saturating_sub(heap_base() + IN_USE);
        COLLECT_AT = IN_USE + IN_USE.max(COLLECTION_FLOOR).min(room / 2).max(CAP / 128);
        WANTS_COLLECTION = COLLECTS_OFTEN;
    }
}

fn heap_base() -> usize {
    unsafe extern "C" {
        static __heap_base: u8;
    }
    (&raw const __heap_base).addr()
}

/// The engine calls this, where it is safe to collect, once `heap_wants_collection` is set.
#[unsafe(no_mangle)]
extern "C" fn heap_collect() {
    static mut OBJECTS: usize = 0;
    // SAFETY: Wasm has one thread.
    unsafe {
        // The gap grows with the heap, so that the work stays linear.
        if COLLECTS_OFTEN && OBJECTS < IN_USE >> 15 && IN_USE <= COLLECT_AT {
            OBJECTS += 1;
            return;
        }
        OBJECTS = 0;
    }
    fuelcell_realm::context().run_gc();
    schedule_collection();
}

/// Runs `build`, which makes no garbage, without collecting in the middle of it.
pub fn without_collection<T>(build: impl FnOnce() -> T) -> T {
    // SAFETY: Wasm has one thread.
    unsafe {
        if WANTS_COLLECTION {
            heap_collect();
        }
        let (collect_at, before) = (std::ptr::replace(&raw mut COLLECT_AT, usize::MAX), IN_USE);
        let built = build();
        // What was built is alive, so it is no reason to collect, unless the cap is near.
        let halfway = (CAP.saturating_sub(heap_base()) / 2).max(collect_at);
        COLLECT_AT = collect_at.saturating_add(IN_USE.saturating_sub(before)).min(halfway);
        built
    }
}

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: Blocks are aligned to 8 bytes at least, and libc serves stricter requests.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match layout.align() {
            ..=8 => heap_alloc(layout.size()),
            // SAFETY: The block is fresh from libc.
            align => unsafe { take(aligned_alloc(align, layout.size())) },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: The caller gives up a block of ours.
        unsafe { heap_free(block) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        assert!(layout.align() <= 16, "libc keeps no stricter alignment when it moves a block");
        // SAFETY: The caller gives up a block of ours.
        unsafe { heap_realloc(block, size) }
    }
}
