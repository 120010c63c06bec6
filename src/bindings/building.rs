//! Makes a world from Python's keyword arguments.

use crate::engine::EngineChoice;
use crate::simulation::fields::{self, Field};
use crate::simulation::{Setup, Simulation, Start};
use crate::util::error::refuse;
use crate::util::format;
use crate::{EngineKind, Result};

/// Reads a setting as the flag of that name is read. An error begins with the setting's name.
pub fn set(setup: &mut Setup, name: &str, text: &str) -> Result<()> {
    let result = match Field::named(name) {
        Some(field) => setup.set(field, text),
        None => set_for_engine(&mut setup.engine, name, text),
    };
    let with_name =
        |cause: String| if cause.starts_with(name) { cause } else { format!("{name}: {cause}") };
    result.map_err(|error| error.map_text(with_name))
}

fn set_for_engine(engine: &mut EngineChoice, name: &str, text: &str) -> Result<()> {
    match name {
        "engine" => engine.kind = engine_kind(text)?,
        "adapter" => engine.adapters.push(text.into()),
        "slabs" => engine.slabs = Some(fields::from_one(text)?.try_into().unwrap_or(u32::MAX)),
        "memory" => engine.memory = Some(fields::bytes(text)?),
        _ => refuse!("there is no such setting"),
    }
    Ok(())
}

fn engine_kind(text: &str) -> Result<EngineKind> {
    let Some(kind) = EngineKind::named(text) else {
        refuse!("{} is not auto, gpu, cpu, sparse, hashlife or stream", format::quoted(text))
    };
    Ok(kind)
}

/// A world that has just been made.
pub struct NewWorld {
    /// The world itself.
    pub simulation: Simulation,
    /// Those of its notes that deserve a warning.
    pub warnings: Vec<String>,
}

/// The world that some settings describe.
///
/// Its warnings say what was assumed about a pattern, and which adapter should work and does not,
/// since a user can mend those. Which engine was chosen changes no cell, and is only a note.
pub fn build(setup: &Setup) -> Result<NewWorld> {
    let start = setup.start()?;
    let mut warnings = if setup.pattern.is_some() { start.notes.clone() } else { Vec::new() };
    let selected = setup.selector().make_engine(start.world())?;
    let faulty_adapters = selected.notes.iter().filter(|note| note.is_a_faulty_adapter());
    warnings.extend(faulty_adapters.map(ToString::to_string));
    let simulation = Simulation::empty_on(start, selected).with_first_cells()?;
    Ok(NewWorld { simulation, warnings })
}

/// The world that some settings describe, with no cells.
pub fn build_empty(setup: &Setup) -> Result<Simulation> {
    Simulation::selected(Start::empty(setup.start()?.world()), &setup.selector())
}
