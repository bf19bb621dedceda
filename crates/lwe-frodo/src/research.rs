//! The two weaker sets of the 2016 paper, for study. **Do not protect secrets with them.**

pub use crate::exchange::sets::research::{FrodoChallenge, FrodoClassical};
