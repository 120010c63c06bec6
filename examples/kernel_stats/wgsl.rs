//! What both compilers' modules begin with: a shader, parsed and validated by naga.

use std::error::Error;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub fn parse(wgsl: &str) -> Result<(naga::Module, ModuleInfo)> {
    let module = naga::front::wgsl::parse_str(wgsl)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::SUBGROUP).validate(&module)?;
    Ok((module, info))
}
