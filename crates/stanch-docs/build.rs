//! Makes each page of the manual the documentation of a module, so that a new page needs no listing.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    let root = Path::new("../..").canonicalize()?;
    let mut pages = vec![root.join("README.md")];
    for entry in fs::read_dir(root.join("docs"))? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.exists() && page.extension().is_some_and(|end| end == "md"));

    let module = |page: &Path| {
        let name = page.file_stem().unwrap_or_default().to_string_lossy();
        format!(
            "#[doc = include_str!({page:?})] mod {} {{}}\n",
            name.replace('-', "_").to_lowercase()
        )
    };
    let modules: String = pages.iter().map(|page| module(page)).collect();
    println!("cargo::rerun-if-changed=../../docs");
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("pages.rs"), modules)
}
