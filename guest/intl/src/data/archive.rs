//! The archive that `generate/` writes. It lies in a passive segment, outside the guest's memory,
//! and a file is inflated when it is first asked for.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::BTreeMap;

const NAME_BYTES: usize = 40;
/// A name, and then the file's start, packed length and length.
const ENTRY_BYTES: usize = NAME_BYTES + 12;

#[expect(unsafe_code, reason = "only wasm text can read a passive segment")]
fn read(start: usize, buffer: &mut [u8]) {
    #[link(wasm_import_module = "locale-data")]
    unsafe extern "C" {
        fn read_archive(to: *mut u8, start: usize, length: usize);
    }
    // SAFETY: `locale-data.wat` writes `length` bytes at `to`, or traps.
    unsafe { read_archive(buffer.as_mut_ptr(), start, buffer.len()) }
}

/// Gives a file's bytes, or none if it is missing. They stay in memory for the rest of the run.
pub(crate) fn file(name: String) -> &'static [u8] {
    thread_local! {
        static FILES: RefCell<BTreeMap<String, &'static [u8]>> = const { RefCell::new(BTreeMap::new()) };
    }
    FILES.with_borrow_mut(|files| {
        *files.entry(name).or_insert_with_key(|name| find(name).map_or(&[], inflate))
    })
}

fn find(name: &str) -> Option<[usize; 3]> {
    let word = |bytes: &[u8], at: usize| u32::from_le_bytes(bytes.as_chunks().0[at]) as usize;
    let mut entry = [0; ENTRY_BYTES];
    read(0, &mut entry);
    let (mut low, mut high) = (0, word(&entry, 0));
    while low < high {
        let middle = low.midpoint(high);
        read(4 + middle * ENTRY_BYTES, &mut entry);
        let (found, place) = entry.split_at(NAME_BYTES);
        match found.iter().copied().take_while(|&byte| byte != 0).cmp(name.bytes()) {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle,
            Ordering::Equal => return Some([0, 1, 2].map(|at| word(place, at))),
        }
    }
    None
}

fn inflate([start, packed_length, length]: [usize; 3]) -> &'static [u8] {
    let mut packed = vec![0; packed_length];
    read(start, &mut packed);
    if packed_length == length {
        return packed.leak();
    }
    let file = miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, length);
    file.expect("the archive is sound").leak()
}
