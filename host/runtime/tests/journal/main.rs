//! Pausing, crash recovery and replay.

mod damage;
mod endings;
mod fixtures;
mod live;
mod pausing;
mod property;
mod stores;
mod world;
