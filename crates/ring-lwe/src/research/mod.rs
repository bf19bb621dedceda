//! Parameter sets for study and comparison. **Do not protect secrets with them.**

pub use crate::newhope::sets::research::JarJar;
