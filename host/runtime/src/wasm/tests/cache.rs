//! A cache entry is machine code, so one that is in any doubt is compiled anew.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Engines, component, sandbox_on};

/// Two guests of one size, which a run tells apart by the digit that it returns.
fn guest(digit: u8) -> Vec<u8> {
    let byte = b'0' + digit;
    component(&format!(
        "(call $fill (i32.const {byte})) (call $return (i32.const 1000) (i32.const 1))"
    ))
}

/// Loads a guest under the given hash, and says which one ran.
fn load(folder: &Path, digit: u8, hash: &str) -> u8 {
    let engines = Engines::new(&guest(digit), Some((folder, hash))).unwrap();
    sandbox_on(engines).run("").timeout(std::time::Duration::MAX).blocking().parse().unwrap()
}

fn only_entry(folder: &Path) -> PathBuf {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let [entry] = entries.collect::<Vec<_>>().try_into().unwrap();
    entry
}

/// Caches guest 1, lets `meddle` at the entry, and offers guest 2 under the same hash.
fn is_used_after(meddle: impl FnOnce(&Path)) -> bool {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("cache");
    assert_eq!(load(&folder, 1, "hash"), 1);
    meddle(&only_entry(&folder));
    load(&folder, 2, "hash") == 1
}

fn rewrite(change: impl FnOnce(&mut Vec<u8>)) -> impl FnOnce(&Path) {
    |entry| {
        let mut bytes = fs::read(entry).unwrap();
        change(&mut bytes);
        fs::write(entry, bytes).unwrap();
    }
}

#[test]
fn a_whole_entry_is_used() {
    assert!(is_used_after(rewrite(|_| ())));
}

#[test]
fn a_damaged_entry_is_not() {
    assert!(!is_used_after(rewrite(Vec::clear)));
    assert!(!is_used_after(rewrite(|bytes| bytes.truncate(bytes.len() - 1))));
    assert!(!is_used_after(rewrite(|bytes| bytes.push(0))));
    assert!(!is_used_after(rewrite(|bytes| bytes[4200] ^= 1)));
    assert!(!is_used_after(|entry| fs::remove_file(entry)
        .and_then(|()| fs::create_dir(entry))
        .unwrap()));
}

#[test]
fn a_loaded_entry_may_be_truncated_or_overwritten() {
    for fill in [None, Some(0xcc)] {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("cache");
        load(&folder, 1, "hash");
        let sandbox = sandbox_on(Engines::new(&guest(2), Some((&folder, "hash"))).unwrap());
        rewrite(|bytes| *bytes = bytes.iter().filter_map(|_| fill).collect())(&only_entry(&folder));
        let report = sandbox.run("").timeout(std::time::Duration::MAX).blocking();
        assert_eq!(report.parse::<u8>().unwrap(), 1);
    }
}

#[test]
fn another_guests_entry_is_not() {
    let other = tempfile::tempdir().unwrap();
    load(other.path(), 1, "another hash");
    assert!(!is_used_after(|entry| fs::rename(only_entry(other.path()), entry).unwrap()));
}

#[test]
fn a_new_entry_clears_out_stale_ones_and_nothing_else() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("cache");
    load(&folder, 1, "recent");
    let recent = only_entry(&folder);
    let [stale, other] = ["guest-0.cwasm", "notes.txt"].map(|name| folder.join(name));
    for path in [&stale, &other] {
        fs::File::create(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    load(&folder, 1, "new");
    assert_eq!([recent, stale, other].map(|path| path.exists()), [true, false, true]);
}

#[cfg(unix)]
#[test]
fn an_entry_that_others_could_have_written_is_not() {
    use std::os::unix::fs::PermissionsExt;

    let set_mode =
        |path: &Path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    assert!(!is_used_after(|entry| set_mode(entry, 0o620)));
    assert!(!is_used_after(|entry| set_mode(entry.parent().unwrap(), 0o777)));
}
