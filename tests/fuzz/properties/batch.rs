//! Any line is a request or an `INVALID_REQUEST`, whatever editor saved it.

use fuelcell::ErrorCode;
use fuelcell_cli::parse_request;
use serde::de::IgnoredAny;

const BOM: &[u8] = "\u{feff}".as_bytes();

pub fn check(line: &[u8]) {
    let bare = line.strip_prefix(BOM).unwrap_or(line);
    let request = parse_request(line, 1);
    match &request {
        Ok(_) => drop(serde_json::from_slice::<IgnoredAny>(bare.trim_ascii()).unwrap()),
        Err(bad) => assert_eq!(bad.error.code, ErrorCode::InvalidRequest),
    }
    if !bare.starts_with(BOM) {
        let saved_on_windows = parse_request(&[BOM, bare, b"\r\n"].concat(), 1);
        assert_eq!(request.err().map(|bad| bad.id), saved_on_windows.err().map(|bad| bad.id));
    }
}
