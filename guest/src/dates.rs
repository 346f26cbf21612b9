//! What the engine's `Date` asks of the guest: the time, the zone, and the reading of text.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};

use fuelcell_intl::local_zone;

use crate::clock;

/// `Date` reads the time through this libc function.
#[unsafe(no_mangle)]
extern "C" fn gettimeofday(time: &mut [i64; 2], _zone: *mut c_void) -> i32 {
    let ms = clock::unix_ms() as i64;
    *time = [ms / 1000, ms % 1000 * 1000];
    0
}

/// `Date` asks this how many milliseconds local time is ahead of UTC.
#[unsafe(no_mangle)]
extern "C" fn js_zone_offset(time_ms: i64, is_local: bool) -> i32 {
    1000 * if is_local {
        local_zone::offset_of_local_time(time_ms)
    } else {
        local_zone::offset_at(time_ms)
    }
}

/// `Date` asks this for the instant that a string names, or NaN.
#[unsafe(no_mangle)]
unsafe extern "C" fn js_parse_date(text: *const c_void, len: usize, is_wide: bool) -> f64 {
    use fuelcell_dates::parse;
    let zone = local_zone::offset_of_local_time;
    // SAFETY: The engine holds the string during the call. It has `len` units of this width.
    let instant = unsafe {
        if is_wide {
            parse(std::slice::from_raw_parts(text.cast::<u16>(), len), zone)
        } else {
            parse(std::slice::from_raw_parts(text.cast::<u8>(), len), zone)
        }
    };
    instant.map_or(f64::NAN, |ms| ms as f64)
}

/// `Date` asks this for the words that end its `toString`. They last until the next call.
#[unsafe(no_mangle)]
extern "C" fn js_zone_name(year: i32, offset_minutes: i32) -> *const c_char {
    thread_local! {
        static NAME: RefCell<Option<CString>> = const { RefCell::new(None) };
    }
    let name = local_zone::name(year.into(), offset_minutes * 60);
    let Some(name) = name.and_then(|name| CString::new(name).ok()) else {
        return c"Coordinated Universal Time".as_ptr();
    };
    NAME.with_borrow_mut(|kept| kept.insert(name).as_ptr())
}
