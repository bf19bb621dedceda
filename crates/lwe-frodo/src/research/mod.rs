//! The two weaker sets of the 2016 paper, and sets of your own, for study. **Do not protect secrets
//! with them.**

mod custom_kem;
mod failure;
mod runtime;

pub use crate::exchange::custom::{CustomFrodo, FrodoDesign, FrodoParameters};
pub use crate::exchange::sets::research::{FrodoChallenge, FrodoClassical};
pub use crate::generate::Generator;
pub use custom_kem::{CustomFrodoKem, FrodoKemDesign};
#[doc(hidden)]
pub use runtime::RuntimeFrodo;
