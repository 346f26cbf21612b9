//! What the Python and Node packages share.
