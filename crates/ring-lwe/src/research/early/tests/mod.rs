//! Tests that feed chosen noise or chosen values to the steps.

extern crate std;

mod bcns;
mod reconcile;
