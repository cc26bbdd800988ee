//! The module for 3D.

landslip_js::export!(3);

fn main() {}
