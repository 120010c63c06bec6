//! NVIDIA's CUDA compiler, for an H100. It stands in for the compiler in the Vulkan driver, which
//! does not run without a card.
//!
//! naga translates the real shader to Metal's language, which is C++. With `metal.cuh` in place of
//! Metal's library, nvcc compiles that.

use std::fs;
use std::process::Command;

use naga::back::msl;

use crate::wgsl::{Result, parse};

pub struct Statistics {
    pub registers: u32,
    /// The bytes that did not fit in registers.
    pub spilled: u32,
    /// The main loop's logic and shift instructions.
    pub logic: u32,
    /// The main loop's instructions that need the integer units, logic and shifts included.
    pub integer: u32,
}

/// Logic and shifts, with the instructions that a compiler uses in their place. Each is a prefix,
/// and the dot keeps out `SHFL`, a shuffle, which runs on other units.
const LOGIC: [&str; 6] = ["LOP3", "SHF.", "LEA", "PRMT", "IMAD.SHL", "IMAD.U32"];
const OTHER_INTEGER: [&str; 8] =
    ["IADD3", "VIADD", "ISETP", "SEL", "MOV", "VIMNMX", "PLOP3", "CS2R"];

pub fn statistics(wgsl: &str) -> Result<Statistics> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("step.cu"), cuda(wgsl)?)?;
    let run = |program: &str, arguments: &[&str]| -> Result<String> {
        let output = Command::new(program).args(arguments).current_dir(&folder).output();
        let output = output.map_err(|error| {
            format!("{program}: {error}; `pip install nvidia-cuda-{program}` has it")
        })?;
        let text = String::from_utf8([output.stdout, output.stderr].concat())?;
        if output.status.success() {
            Ok(text)
        } else {
            Err(format!("{program} failed:\n{text}").into())
        }
    };
    let report = run("nvcc", &["-cubin", "-arch=sm_90", "-w", "-Xptxas", "-v", "step.cu"])?;
    // The number that comes before these words in the report.
    let figure = |unit: &str| -> Result<u32> {
        let before =
            report.split_once(unit).and_then(|(before, _)| before.split_whitespace().next_back());
        Ok(before.ok_or_else(|| format!("nvcc gave no{unit}\n{report}"))?.parse()?)
    };
    let listing = run("nvdisasm", &["-c", "step.cubin"])?;
    let main_loop = main_loop(&listing).ok_or("the kernel has no loop")?;
    let count = |names: &[&str]| {
        main_loop
            .iter()
            .filter(|line| names.iter().any(|name| opcode(line).starts_with(name)))
            .count() as u32
    };
    Ok(Statistics {
        registers: figure(" registers")?,
        // An array that is not kept in registers at all is in the stack frame too.
        spilled: figure(" bytes stack frame")?,
        logic: count(&LOGIC),
        integer: count(&LOGIC) + count(&OTHER_INTEGER),
    })
}

/// The lines of the last loop that stores a texel.
fn main_loop(listing: &str) -> Option<Vec<&str>> {
    let lines: Vec<_> = listing.lines().collect();
    let stores_a_texel = |body: &&[&str]| body.iter().any(|line| opcode(line).starts_with("SUST"));
    let mut loops = (0..lines.len()).filter_map(|end| loop_that_ends_at(&lines, end));
    loops.rfind(stores_a_texel).map(<[_]>::to_vec)
}

/// The lines from a label up to line `end`, if that line is a branch back to the label.
fn loop_that_ends_at<'a, 'b>(lines: &'a [&'b str], end: usize) -> Option<&'a [&'b str]> {
    if opcode(lines[end]) != "BRA" {
        return None;
    }
    // A branch names its target as `(label).
    let (_, rest) = lines[end].split_once("`(")?;
    let (target, _) = rest.split_once(')')?;
    let label = format!("{target}:");
    let start = lines[..end].iter().position(|line| *line == label)?;
    Some(&lines[start..end])
}

/// A line is an address in a comment, perhaps a predicate, and then the instruction.
fn opcode(line: &str) -> &str {
    line.split_whitespace().skip(1).find(|word| !word.starts_with('@')).unwrap_or_default()
}

/// The shader as CUDA, with the checks that wgpu has naga add to loops and divisions.
fn cuda(wgsl: &str) -> Result<String> {
    let (module, info) = parse(wgsl)?;
    let options = msl::Options { lang_version: (2, 2), ..Default::default() };
    let (metal, _) = msl::write_string(&module, &info, &options, &Default::default())?;
    let metal = metal.replace(" device ", " ");
    let (functions, kernel) = metal.split_once("kernel void").ok_or("there is no kernel")?;
    let mut cuda = String::from(include_str!("metal.cuh"));
    for line in functions.lines().filter(|line| !line.starts_with("#include")) {
        cuda.extend([qualifier(line), line, "\n"]);
    }
    Ok(cuda + &cuda_kernel(kernel)?)
}

/// What a line needs in front of it, for CUDA to put a vector constant or a function on the device.
fn qualifier(line: &str) -> &'static str {
    let is_a_declaration = line.starts_with(char::is_alphabetic);
    if line.starts_with("constant metal::") {
        "__device__ "
    } else if is_a_declaration && line.contains('(') && !line.starts_with("constant") {
        "DEVICE "
    } else {
        ""
    }
}

/// The entry point as CUDA, from its text in Metal. Metal's builtins are parameters, and here they
/// become local variables.
fn cuda_kernel(kernel: &str) -> Result<String> {
    let (parameters, body) = kernel.split_once("\n) {").ok_or("the kernel has no body")?;
    let mut kept = Vec::new();
    let mut builtins = String::new();
    for line in parameters.lines().skip(1) {
        let (parameter, attribute) =
            line[1..].split_once(" [[").ok_or("a parameter has no attribute")?;
        match attribute.trim_end_matches(']') {
            "threadgroup_position_in_grid" => {
                builtins += &format!("{parameter}(blockIdx.x, blockIdx.y);")
            }
            "thread_index_in_threadgroup" | "thread_index_in_simdgroup" => {
                builtins += &format!("{parameter} = threadIdx.x;")
            }
            // A uniform is in the constant bank, as a parameter that is passed by value is.
            _ if parameter.trim_start().starts_with("constant") => {
                kept.push(parameter.replace('&', ""))
            }
            _ => kept.push(parameter.into()),
        }
    }
    Ok(format!("__global__ void step({}) {{{builtins}{body}", kept.join(",")))
}
