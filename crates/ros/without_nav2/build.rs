//! Tells the nodes' build script that Nav2's messages are missing.

fn main() {
    println!("cargo::metadata=chosen=1");
}
