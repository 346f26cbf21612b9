use std::borrow::Cow;

/// Cuts the middle out of a message that is over `max_bytes`. Both ends stay, because a log ends
/// with its outcome.
pub fn clip(message: &str, max_bytes: usize) -> Cow<'_, str> {
    const CUT: &str = " … ";
    if message.len() <= max_bytes {
        return message.into();
    }
    let third = max_bytes.saturating_sub(CUT.len()) / 3;
    let start = &message[..message.floor_char_boundary(2 * third)];
    [start, CUT, &message[message.ceil_char_boundary(message.len() - third)..]].concat().into()
}
