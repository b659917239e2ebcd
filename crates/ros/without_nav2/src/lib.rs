//! Empty: see the build script.
