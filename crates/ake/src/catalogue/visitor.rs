//! How generic code is run on the catalogue's types.

use super::problems::{KemProblem, Problem, ProtocolProblems, SignatureProblem};
#[cfg(feature = "research")]
use crate::research::one_pass::OnePassSuite;
use crate::{ConfirmingSuite, MlDsa65, SignatureScheme, Suite, X25519Hybrid};
use names::*;

/// The names that [`list!`](super::list) expands to. This crate's own are not among them, as
/// cargo-semver-checks takes a trait with a hidden path for a sealed one.
pub mod names {
    pub use alloc::vec::Vec;
    #[cfg(feature = "bliss")]
    pub use latkex_bliss::ParameterSet;
    pub use latkex_core::{CcaKem, Kem, StaticKem};
}

/// What is known of an entry without its type.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs)]
pub struct Listing {
    pub name: &'static str,
    pub family: Family,
    pub standing: Standing,
    pub problems: &'static [Problem],
}

impl Listing {
    /// The prefix of an X25519 hybrid's name.
    pub const HYBRID_PREFIX: &str = "X25519-";

    /// Whether it is another KEM paired with a curve.
    pub fn is_hybrid(&self) -> bool {
        self.name.starts_with(Self::HYBRID_PREFIX) || self.name.starts_with("P384-")
    }
}

/// What an entry is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Family {
    Kem(KeyUse),
    Signature,
    Suite,
}

/// How often one key may decapsulate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum KeyUse {
    Once,
    Under256Times,
    Unlimited,
}

/// What counts against an entry, whatever its estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Nothing.
    Ordinary,
    /// It is for study.
    Research,
    /// It is for study, and this attack breaks it.
    Broken(&'static str),
}

/// Each entry goes to its narrowest method, which by default passes it on to its family's.
#[expect(missing_docs)]
pub trait Visitor {
    fn kem<K: Kem>(&mut self, _: Listing) {}
    fn signature<G: SignatureScheme>(&mut self, _: Listing) {}
    fn suite<S: Suite>(&mut self, _: Listing) {}

    fn one_use<K: Kem>(&mut self, listing: Listing) {
        self.kem::<K>(listing);
    }

    fn reusable<K: CcaKem>(&mut self, listing: Listing) {
        self.kem::<K>(listing);
    }

    #[cfg(feature = "bliss")]
    fn bliss<P: ParameterSet + SignatureScheme>(&mut self, listing: Listing) {
        self.signature::<P>(listing);
    }

    fn ml_dsa(&mut self, listing: Listing) {
        self.signature::<MlDsa65>(listing);
    }

    fn confirming<S: ConfirmingSuite>(&mut self, listing: Listing) {
        self.suite::<S>(listing);
    }

    #[cfg(feature = "research")]
    fn one_pass<S: OnePassSuite>(&mut self, listing: Listing) {
        self.suite::<S>(listing);
    }
}

/// Shows a visitor the X25519 hybrid of each KEM that has stored keys, listed or not.
#[derive(Debug)]
pub struct Hybrids<'a, V>(pub &'a mut V);

impl<V: Visitor> Visitor for Hybrids<'_, V> {
    fn reusable<K: CcaKem>(&mut self, listing: Listing) {
        if !listing.is_hybrid() {
            let name = X25519Hybrid::<K>::NAME;
            self.0
                .reusable::<X25519Hybrid<K>>(Listing { name, ..listing });
        }
    }
}

/// Makes each entry's listing, and holds its type to what that says.
pub(super) struct Lister<'a, V>(pub &'a mut V);

impl<V: Visitor> Lister<'_, V> {
    pub fn one_use<K: KemProblem>(&mut self, standing: Standing) {
        self.0.one_use::<K>(kem::<K>(KeyUse::Once, standing));
    }

    pub fn limited<K: KemProblem + CcaKem>(&mut self, standing: Standing) {
        self.0
            .reusable::<K>(kem::<K>(KeyUse::Under256Times, standing));
    }

    pub fn unlimited<K: KemProblem + StaticKem>(&mut self, standing: Standing) {
        self.0.reusable::<K>(kem::<K>(KeyUse::Unlimited, standing));
    }

    #[cfg(feature = "bliss")]
    pub fn bliss<P: SignatureProblem + ParameterSet>(&mut self) {
        self.0.bliss::<P>(signature::<P>());
    }

    pub fn ml_dsa(&mut self) {
        self.0.ml_dsa(signature::<MlDsa65>());
    }

    pub fn confirming<S: ConfirmingSuite<Protocol: ProtocolProblems>>(
        &mut self,
        standing: Standing,
    ) {
        self.0.confirming::<S>(suite::<S>(standing));
    }

    #[cfg(feature = "research")]
    pub fn one_pass<S: OnePassSuite<Protocol: ProtocolProblems>>(&mut self, standing: Standing) {
        self.0.one_pass::<S>(suite::<S>(standing));
    }
}

fn kem<K: KemProblem>(key_use: KeyUse, standing: Standing) -> Listing {
    Listing {
        name: K::NAME,
        family: Family::Kem(key_use),
        standing,
        problems: const { &[K::PROBLEM] },
    }
}

fn signature<G: SignatureProblem>() -> Listing {
    Listing {
        name: G::PROBLEM.name,
        family: Family::Signature,
        standing: Standing::Ordinary,
        problems: const { &[G::PROBLEM] },
    }
}

fn suite<S: Suite<Protocol: ProtocolProblems>>(standing: Standing) -> Listing {
    Listing {
        name: S::NAME,
        family: Family::Suite,
        standing,
        problems: S::Protocol::PROBLEMS,
    }
}

/// Evaluates an expression for each entry that a [`Visitor`]'s method of that name would see, and
/// gives a `Vec` of each [`Listing`] beside its value. The expressions can use no local variable.
/// `with_hybrids` before the type appends the [`Hybrids`].
///
/// ```
/// let sizes = latkex_ake::catalogue::list!(usize; kem<K> => K::PUBLIC_KEY_SIZE, ml_dsa => 1952);
/// assert_eq!((sizes[0].0.name, sizes[0].1), ("NewHope-2015", 2048));
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __list {
    (@method kem $T:ident $value:expr) => { $crate::__list!(@push kem [$T: n::Kem] $value); };
    (@method one_use $T:ident $value:expr) => { $crate::__list!(@push one_use [$T: n::Kem] $value); };
    (@method reusable $T:ident $value:expr) => { $crate::__list!(@push reusable [$T: n::CcaKem] $value); };
    (@method signature $T:ident $value:expr) => { $crate::__list!(@push signature [$T: $crate::SignatureScheme] $value); };
    (@method bliss $T:ident $value:expr) => { $crate::__list!(@push bliss [$T: n::ParameterSet + $crate::SignatureScheme] $value); };
    (@method ml_dsa $value:expr) => { $crate::__list!(@push ml_dsa [] $value); };
    (@method suite $T:ident $value:expr) => { $crate::__list!(@push suite [$T: $crate::Suite] $value); };
    (@method confirming $T:ident $value:expr) => { $crate::__list!(@push confirming [$T: $crate::ConfirmingSuite] $value); };
    (@method one_pass $T:ident $value:expr) => { $crate::__list!(@push one_pass [$T: $crate::research::one_pass::OnePassSuite] $value); };
    (@push $method:ident [$($generics:tt)*] $value:expr) => {
        fn $method<$($generics)*>(&mut self, listing: $crate::catalogue::Listing) {
            self.0.push((listing, $value));
        }
    };
    (@collect $item:ty; $($method:ident $(<$T:ident>)? => $value:expr),+ $(,)?) => {{
        use $crate::catalogue::names as n;

        struct Collector(n::Vec<($crate::catalogue::Listing, $item)>);
        impl $crate::catalogue::Visitor for Collector {
            $($crate::__list!(@method $method $($T)? $value);)+
        }
        let mut collector = Collector(n::Vec::new());
        $crate::catalogue::visit(&mut collector);
        collector
    }};
    (with_hybrids $($rest:tt)*) => {{
        let mut collector = $crate::__list!(@collect $($rest)*);
        $crate::catalogue::visit(&mut $crate::catalogue::Hybrids(&mut collector));
        collector.0
    }};
    ($($rest:tt)*) => { $crate::__list!(@collect $($rest)*).0 };
}
