//! The module for 2D.

landslip_js::export!(2);

fn main() {}
