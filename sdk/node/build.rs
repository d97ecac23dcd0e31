//! Has the linker leave Node's symbols for Node to supply.

fn main() {
    napi_build::setup();
}
