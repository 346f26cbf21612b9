//! Ends a run at a limit.

use crate::wit::{self, Limit};
use crate::{loops, position};

/// No script code runs after this, so none can catch the limit.
pub fn halt(limit: Limit) -> ! {
    wit::halt(limit, position::current(), loops::iterations());
    std::process::abort()
}
