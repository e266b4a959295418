//! Facts about nested code. Nothing here changes it.

pub mod address;
pub mod dependence;
pub mod effects;
pub mod meetings;
pub mod probing;
pub mod recipes;
pub mod regions;
pub mod rounds;
pub mod stride;
pub mod supposing;
pub mod table;
pub mod tickets;
pub mod waiting;
