//! Changes to a kernel's nested code, one a file.

pub mod canonicalize;
pub mod carry_best;
pub mod classify_accesses;
pub mod combine_accesses;
pub mod cut_sections;
pub mod distribute;
pub mod enter_teams;
pub mod expand_copies;
pub mod expect;
pub mod free_barriers;
pub mod interchange;
pub mod jam_rows;
pub mod lead_in;
pub mod merge_stores;
pub mod peek;
pub mod place_private;
pub mod prefetch;
pub mod rebase;
pub mod share_indices;
pub mod simplify;
pub mod skip_padding;
pub mod split_guards;
pub mod split_vectors;
pub mod structure;
pub mod tile;
pub mod unroll;
