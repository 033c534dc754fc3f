//! Lets a test be reported as ignored where it is a long simulation that nobody asked for, or where
//! the data or the tool that it needs is missing.

use std::env;

fn main() {
    // These are built into the program.
    println!("cargo::rerun-if-changed=data");
    for folder in [
        "baselines",
        "boards",
        "image",
        "implementations",
        "portable",
        "runtime",
        "suite",
        "supplied",
    ] {
        println!("cargo::rerun-if-changed=firmware/{folder}");
    }
    for (variable, name) in [
        ("PQSTAT_PUBLISHED", "published_data"),
        ("PQSTAT_ARM_GCC", "arm_gcc"),
        ("PQSTAT_RUST_TARGETS", "rust_targets"),
        ("PQSTAT_FULL", "full"),
    ] {
        println!("cargo::rustc-check-cfg=cfg({name})");
        println!("cargo::rerun-if-env-changed={variable}");
        if env::var_os(variable).is_some() {
            println!("cargo::rustc-cfg={name}");
        }
    }
}
