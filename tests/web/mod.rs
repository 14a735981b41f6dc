//! `kbdb serve`.

mod privacy;
#[allow(dead_code)]
mod served;
