//! Converts everyday decimals to and from text for the engine, without big-number arithmetic.

const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Gives the end of the decimal that `text` starts with, or null for any other kind of number.
///
/// # Safety
/// `text` ends with a NUL.
#[unsafe(no_mangle)]
unsafe extern "C" fn js_read_short_decimal(text: *const u8, number: &mut f64) -> *const u8 {
    // SAFETY: `read` asks for no byte past one that is not part of a number, as the NUL is not.
    match read(|at| unsafe { *text.add(at) }) {
        Some((value, len)) => (*number = value, text.wrapping_add(len)).1,
        None => std::ptr::null(),
    }
}

/// Up to 15 digits and their power of ten are exact as doubles, so one division rounds correctly.
fn read(byte: impl Fn(usize) -> u8) -> Option<(f64, usize)> {
    let first = usize::from(byte(0) == b'-');
    let (mut end, mut point, mut digits) = (first, None, 0_i64);
    while end - first <= 15 {
        match byte(end) {
            digit @ b'0'..=b'9' => digits = digits * 10 + i64::from(digit - b'0'),
            b'.' if point.is_none() && end > first && byte(end + 1).is_ascii_digit() => {
                point = Some(end)
            }
            b'.' | b'_' | b'a'..=b'z' | b'A'..=b'Z' => return None,
            _ if end == first || (byte(first) == b'0' && byte(first + 1).is_ascii_digit()) => {
                return None;
            }
            _ => {
                let size = digits as f64 / POWERS_OF_TEN[point.map_or(0, |point| end - point - 1)];
                return Some((if first == 1 { -size } else { size }, end));
            }
        }
        end += 1;
    }
    None
}

/// Writes `decimals` digits after the point, or if that is negative as few as tell the number.
/// Gives the length, or 0 for a number that it leaves to the engine.
#[unsafe(no_mangle)]
extern "C" fn js_write_short_decimal(text: &mut [u8; 24], number: f64, decimals: i32) -> usize {
    let Some((mut digits, decimals)) = scale(number.abs(), decimals.try_into().ok()) else {
        return 0;
    };
    let whole = (digits.checked_ilog10().unwrap_or(0) as usize + 1).saturating_sub(decimals).max(1);
    let point = usize::from(number < 0.0) + whole;
    let len = point + decimals + usize::from(decimals > 0);
    text[0] = b'-';
    for at in (point - whole..len).rev() {
        text[at] = if at == point { b'.' } else { b'0' + (digits % 10) as u8 };
        digits /= if at == point { 1 } else { 10 };
    }
    len
}

/// The digits of `size` as a whole number, and how many of them lie after the point.
fn scale(size: f64, decimals: Option<usize>) -> Option<(u64, usize)> {
    if let Some(decimals) = decimals {
        // Rounding the product can reach a half, but cannot cross one.
        let scaled = size * POWERS_OF_TEN.get(decimals)?;
        let is_sure = scaled < 1e15 && scaled - scaled.floor() != 0.5;
        return is_sure.then(|| (scaled.round_ties_even() as u64, decimals));
    }
    // No two decimals of up to 15 digits are the same double, so this one is the shortest.
    let mut decimals = if size < 1e9 { 6 } else { 0 };
    let scaled = (size * POWERS_OF_TEN[decimals]).round_ties_even();
    if !(size < 1e15 && scaled / POWERS_OF_TEN[decimals] == size) {
        return None;
    }
    let mut digits = scaled as u64;
    while decimals > 0 && digits.is_multiple_of(10) {
        (digits, decimals) = (digits / 10, decimals - 1);
    }
    Some((digits, decimals))
}
