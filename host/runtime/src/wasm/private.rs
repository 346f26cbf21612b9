//! A copy of a file that no other process can reach, and so none can change while it is mapped.

use std::fs::File;
use std::io;

use super::file_size;

/// Copies the first `len` bytes of `file`. The copy may have zeros after them.
pub(super) fn copy(file: &File, len: u64) -> io::Result<File> {
    let mut copy = blank(len)?;
    io::copy(&mut io::Read::take(file, len), &mut copy)?;
    Ok(copy)
}

#[cfg(not(target_os = "linux"))]
fn blank(len: u64) -> io::Result<File> {
    file_size::check(len)?;
    let file = tempfile::tempfile()?;
    file.set_len(len).map(|()| file)
}

/// A file in memory. Huge pages, if the kernel has them, make filling it four times as fast.
#[cfg(target_os = "linux")]
fn blank(len: u64) -> io::Result<File> {
    use std::os::unix::fs::FileExt;

    use rustix::fs::{MemfdFlags, memfd_create};
    use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

    const HUGE_PAGE: usize = 2 << 20;
    /// Only some of libc's targets name it.
    const MADV_COLLAPSE: libc::c_int = 25;

    let len = (len as usize).next_multiple_of(HUGE_PAGE);
    // `ulimit -f` applies to a file in memory too.
    file_size::check(len as u64)?;
    let file = File::from(memfd_create("fuelcell-guest", MemfdFlags::CLOEXEC)?);
    file.set_len(len as u64)?;
    // The kernel collapses only a range that has a page, and is mapped at a multiple of its size.
    (0..len).step_by(HUGE_PAGE).try_for_each(|at| file.write_all_at(&[0], at as u64))?;
    let free = memmap2::MmapMut::map_anon(len + HUGE_PAGE)?.as_ptr() as usize;
    let hint = std::ptr::without_provenance_mut(free.next_multiple_of(HUGE_PAGE));
    // SAFETY: The address is only a hint, so the mapping is a new one, and nothing else refers to it.
    unsafe {
        let mapped = mmap(hint, len, ProtFlags::READ, MapFlags::SHARED, &file, 0)?;
        libc::madvise(mapped, len, MADV_COLLAPSE);
        munmap(mapped, len)?;
    }
    Ok(file)
}
