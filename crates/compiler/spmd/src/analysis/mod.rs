//! Facts about nested code. Nothing here changes it.

pub mod address;
pub mod dependence;
pub mod effects;
pub mod meetings;
mod probing;
pub mod recipes;
pub mod regions;
pub mod rounds;
pub mod stride;
mod supposing;
pub mod table;
mod tickets;
pub mod unhindered;
pub mod waiting;
