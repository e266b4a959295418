//! The CPU device: worker pool, code images, launches and copies.
