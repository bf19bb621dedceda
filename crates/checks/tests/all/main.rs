//! What must hold for every scheme. Much of it depends on the optimiser, so CI also runs these checks
//! on the release build. Those of the stack also hold in the profile `unoptimised`.

mod accumulated;
mod freed;
mod frozen;
mod hygiene;
mod proved;
mod small_stack;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod stack;
// A debug build's overflow checks branch on secrets.
mod exercise;
#[cfg(all(target_arch = "x86_64", any(not(debug_assertions), clippy)))]
mod taint;
mod watched;
