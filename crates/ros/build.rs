//! Sets `cfg(nav2)` where Nav2's messages are installed.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(nav2)");
    if std::env::var_os("DEP_WITHOUT_NAV2_CHOSEN").is_none() {
        println!("cargo::rustc-cfg=nav2");
    }
}
