//! How the compiled code treats secrets. That depends on the optimiser, so CI runs these checks on
//! the release build too.

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod stack;
// A debug build's overflow checks branch on secrets.
#[cfg(all(target_arch = "x86_64", any(not(debug_assertions), clippy)))]
mod taint;
