//! Every shader that the program can assemble is valid, and translates for Vulkan, Metal and DX12.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::engine::Counting;
use crate::engine::GridSpec;
use crate::engine::gpu::kernel_cache::STEP_SHADERS;
use crate::engine::gpu::shape::{KernelShape, STEP};
use crate::engine::gpu::{block_counting, counting, one_generation, preamble, soup, tallying};
use crate::engine::gpu::{border, bundles};
use crate::engine::tests::families::searched_table_rule;
use crate::gpu::shader::ShaderSource;
use crate::grid::{Edges, Size};
use crate::rule::{Rule, RuleFinder};

/// A rule for each way in which a step kernel is assembled.
fn rules() -> Vec<Rule> {
    let named = [
        // Circuits: of sums, of cells, and with several layers.
        "Life",
        "B2-a/S12",
        "B2/S/C5",
        // Lookups in stages: a family of Golly's, and a rule table.
        "LifeHistory",
        "LangtonsAnt",
        // Range rules: one that is unrolled, one that is not, and one whose states have values.
        "Bosco",
        "R20,C0,M1,S300..500,B300..400,NC",
        "R1,C3,M0,S2..5,B3..4,NW121202121,012",
    ];
    let mut rules = Vec::from(named.map(|name| RuleFinder::stored(name, None).unwrap()));
    rules.push(searched_table_rule());
    rules
}

/// Each rule on a torus that is whole texels wide, on one that is not, and with dead edges. All but
/// the range rules are on twisted edges too.
fn worlds() -> Vec<GridSpec> {
    let grids =
        [(1024, Edges::Torus), (333, Edges::Torus), (333, Edges::Dead), (333, Edges::Klein)];
    let mut worlds = Vec::new();
    for rule in rules() {
        for (side, edges) in grids {
            if !rule.is_range_rule() || !edges.is_twisted() {
                worlds.push(GridSpec::new(Size::new(side, side).unwrap(), edges, rule));
            }
        }
    }
    worlds
}

/// The step kernels of a world, as the candidate shapes are cut down for it.
fn step_sources(world: GridSpec) -> Vec<ShaderSource> {
    let gates = one_generation::cost_in_gates(world.rule);
    let mut shapes = Vec::new();
    for software in [false, true] {
        for candidate in KernelShape::all(software) {
            let shape = candidate.suited_to(world, gates, software);
            // The lengths between these two differ only in how often a stage is written out.
            for depth in [shape.depth, 1] {
                let shape = KernelShape { depth, ..shape };
                shapes.push(shape);
                shapes.extend(shape.without_shuffles());
            }
        }
    }
    let mut sources = Vec::from_iter(shapes.iter().map(|shape| shape.source(world, None, STEP)));
    for counting in [Counting::Population, Counting::PopulationAndTurnover] {
        sources.push(shapes[0].source(world, Some(counting), STEP));
    }
    if world.edges.is_twisted() {
        sources.push(border::source(world, shapes[0].depth));
    } else if world.rule.has_truth_table() {
        sources.push(bundles::source(world));
    }
    sources
}

/// The text of every shader, with no repeats.
fn all_shaders() -> BTreeSet<String> {
    let mut sources = vec![
        crate::gpu::proof_source(),
        crate::gpu::subgroup_probe_source(),
        crate::lab::bench::baseline_source(),
    ];
    sources.extend(crate::balls::sources());
    for world in worlds() {
        sources.extend(step_sources(world));
        sources.extend([
            preamble::activity_source(world),
            soup::source(world),
            counting::source(world),
            tallying::source(world),
            block_counting::source(world),
        ]);
        sources.extend(crate::view::render::sources(world));
    }
    sources.iter().map(|source| source.text().to_owned()).collect()
}

/// The first line of each file in `shaders/`. It is a comment that says the file's job.
fn first_lines_of_the_files() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let texts = fs::read_dir(folder).unwrap().map(|file| fs::read_to_string(file.unwrap().path()));
    texts.map(|text| text.unwrap().lines().next().unwrap().to_owned()).collect()
}

fn validate_and_translate(text: &str) {
    let module = naga::front::wgsl::parse_str(text)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::SUBGROUP)
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));

    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    assert!(!spv::write_vec(&module, &info, &options, None).unwrap().is_empty());

    let options = msl::Options { lang_version: (2, 2), ..Default::default() };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(metal.entry_point_names.iter().all(Result::is_ok));

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let direct_x = hlsl::Writer::new(&mut String::new(), &options, &Default::default())
        .write(&module, &info, None)
        .unwrap();
    assert!(direct_x.entry_point_names.iter().all(Result::is_ok));
}

#[test]
fn every_shader_validates_and_translates() {
    all_shaders().iter().for_each(|text| validate_and_translate(text));
}

/// Only the chosen side of an `if` on a flag reaches the compiler, so the other needs a shader of
/// its own.
#[test]
fn the_shaders_that_are_translated_have_every_file_and_both_sides_of_every_flag() {
    let shaders = all_shaders();
    let is_in_some = |text: &str| shaders.iter().any(|shader| shader.contains(text));
    for first_line in first_lines_of_the_files() {
        assert!(is_in_some(&first_line), "no shader has the file that begins {first_line}");
    }

    let mut values_by_flag: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for line in shaders.iter().flat_map(|shader| shader.lines()) {
        let constant = line.strip_prefix("const ").and_then(|rest| rest.split_once(" = "));
        if let Some((flag, value @ ("true;" | "false;"))) = constant {
            values_by_flag.entry(flag).or_default().insert(value);
        }
    }
    assert!(values_by_flag.contains_key("HAS_VALUES"));
    for (flag, values) in values_by_flag {
        assert_eq!(values.len(), 2, "{flag} is always {values:?}");
    }

    // What Rust writes for a lookup in stages, for a searched table, and for each form of a range
    // rule.
    for text in ["entry = entries[entry", "firstTrailingBit(rows)", "UNROLLED_OPERATIONS = 0u"] {
        assert!(is_in_some(text), "no shader has {text}");
    }
    assert!(is_in_some("after(UNROLLED[index]"));
}

#[test]
fn the_kernel_cache_goes_out_of_date_with_every_file_of_a_step_kernel() {
    let kernels = Vec::from_iter(worlds().into_iter().flat_map(step_sources));
    for first_line in first_lines_of_the_files() {
        if kernels.iter().any(|kernel| kernel.text().contains(&first_line)) {
            assert!(STEP_SHADERS.iter().any(|text| text.starts_with(&first_line)), "{first_line}");
        }
    }
}
