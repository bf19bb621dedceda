//! The crate's tests, in one program because each takes long to build.

mod batches;
mod battery;
mod channel;
mod conveniences;
mod fo;
mod kems;
mod keyfile;
mod papers_kems;
mod parties;
mod suites;
mod transcript;
mod wycheproof;
mod zzdsd;
