//! Assembles a shader from files in `shaders/` and from constants and code that Rust supplies.

use std::collections::HashMap;

/// A builder of WGSL source text.
#[derive(Clone, Debug, Default)]
pub struct ShaderSource {
    text: String,
    /// The constants that have been declared, which [`ShaderSource::code`] uses to expand
    /// statements.
    numbers: HashMap<&'static str, u32>,
    flags: HashMap<&'static str, bool>,
}

impl ShaderSource {
    /// Declares a `u32` constant.
    pub fn number(mut self, name: &'static str, value: u32) -> Self {
        self.numbers.insert(name, value);
        self.code(&format!("const {name} = {value}u;"))
    }

    /// Declares a `bool` constant.
    pub fn flag(mut self, name: &'static str, value: bool) -> Self {
        self.flags.insert(name, value);
        self.code(&format!("const {name} = {value};"))
    }

    /// Appends WGSL, and expands two forms of statement, which drivers optimise slowly or not at
    /// all:
    ///
    /// ```text
    /// for (var i = 0u; i < NUMBER; i++) { // unrolled
    /// if FLAG {
    /// ```
    ///
    /// The loop's body is written out once for each value, and of the `if` only the chosen side is
    /// kept. Such a statement ends at the next closing brace with its indentation. A line that is
    /// marked for unrolling and has any other form causes a panic.
    pub fn code(mut self, code: &str) -> Self {
        self.expand(&code.lines().map(str::trim_end).collect::<Vec<_>>());
        self
    }

    /// Appends `target.wgsl`. An sRGB target encodes colours itself, so it must be given linear
    /// ones.
    pub fn drawing(self, srgb_target: bool) -> Self {
        self.flag("SRGB_TARGET", srgb_target).code(include_str!("../../shaders/target.wgsl"))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn expand(&mut self, mut lines: &[&str]) {
        while !lines.is_empty() {
            let used = self.expand_first_statement(lines);
            lines = &lines[used..];
        }
    }

    /// Appends the first line, or the expansion of the statement that it opens. Returns the number
    /// of lines that this has used.
    fn expand_first_statement(&mut self, lines: &[&str]) -> usize {
        let line = lines[0];
        let indentation = &line[..line.len() - line.trim_start().len()];
        let closing = format!("{indentation}}}");
        let find_end = || lines[1..].iter().position(|line| *line == closing).map(|at| at + 1);

        if let Some((variable, range)) = self.marked_loop(line)
            && let Some(end) = find_end()
        {
            for value in range {
                self.append_scope(&format!("const {variable} = {value}u;"), &lines[1..end]);
            }
            return end + 1;
        }
        if let Some(flag) = self.tested_flag(line)
            && let Some(end) = find_end()
        {
            let else_line = format!("{closing} else {{");
            let mut sides = lines[1..end].split(|line| *line == else_line);
            let if_true = sides.next().unwrap_or_default();
            let if_false = sides.next().unwrap_or_default();
            self.append_scope("", if flag { if_true } else { if_false });
            return end + 1;
        }
        assert!(!is_marked(line), "cannot unroll this line of a shader: {line}");
        self.text.extend([line, "\n"]);
        1
    }

    /// Appends a declaration and then the expansion of `body`, in braces.
    fn append_scope(&mut self, declaration: &str, body: &[&str]) {
        self.text.extend(["{", declaration, "\n"]);
        self.expand(body);
        self.text.push_str("}\n");
    }

    /// The flag's value, if the line is `if FLAG {`.
    fn tested_flag(&self, line: &str) -> Option<bool> {
        self.flags.get(line.trim().strip_prefix("if ")?.strip_suffix(" {")?).copied()
    }

    /// The variable and the range of a loop that is marked for unrolling.
    fn marked_loop<'a>(&self, line: &'a str) -> Option<(&'a str, std::ops::Range<u32>)> {
        let head = line.trim().strip_suffix("{ // unrolled")?.strip_prefix("for (var ")?;
        let [variable, "=", start, tested, "<", end, increment] =
            head.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        if tested != variable || increment != format!("{variable}++)") {
            return None;
        }
        // A bound is the name of a constant, or a literal such as `3u`.
        let value = |word: &str| {
            let word = word.trim_end_matches(';');
            self.numbers.get(word).copied().or_else(|| word.strip_suffix('u')?.parse().ok())
        };
        Some((variable, value(start)?..value(end)?))
    }
}

/// Whether a line of code ends in a comment that begins like the mark for unrolling.
fn is_marked(line: &str) -> bool {
    let (code, comment) = line.split_once("//").unwrap_or_default();
    !code.trim().is_empty() && comment.trim_start().to_lowercase().starts_with("unroll")
}

/// A Rust type that WGSL has too.
pub trait WgslType {
    /// The type as WGSL spells it.
    const WGSL: &str;
}

macro_rules! wgsl_types {
    ($($rust:ty => $wgsl:literal),*) => {
        $(impl WgslType for $rust { const WGSL: &str = $wgsl; })*
    };
}
wgsl_types!(
    u32 => "u32",
    f32 => "f32",
    [i32; 2] => "vec2i",
    [u32; 2] => "vec2u",
    [u32; 4] => "vec4u",
    [f32; 2] => "vec2f",
    [f32; 4] => "vec4f",
    [[[u32; 4]; 32]; 2] => "array<array<vec4u, 32>, 2>"
);

/// Declares a struct once for Rust and WGSL. Its `declaration()` is the WGSL text.
/// Put vectors first, widest first, so that both languages lay it out alike.
macro_rules! shared_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $type,)* }

        impl $name {
            $vis fn declaration() -> String {
                let fields = [$(
                    format!("{}: {}", stringify!($field), <$type as $crate::gpu::shader::WgslType>::WGSL)
                ),*];
                format!("struct {} {{ {} }}", stringify!($name), fields.join(", "))
            }
        }
    };
}
pub(crate) use shared_struct;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marked_loop_is_written_out() {
        let code = "for (var i = 1u; i < N; i++) { // unrolled\n    f(i);\n}\ng();";
        let unrolled =
            "const N = 3u;\n{const i = 1u;\n    f(i);\n}\n{const i = 2u;\n    f(i);\n}\ng();\n";
        assert_eq!(ShaderSource::default().number("N", 3).code(code).text(), unrolled);
    }

    #[test]
    fn a_marked_loop_of_another_form_is_not_passed_over() {
        for code in [
            "for (var i = 0u; i <= N; i++) { // unrolled\n}",
            "for (var i = 0u; i < N; i += 2u) { // unrolled\n}",
            "for (var i = 0u; j < N; i++) { // unrolled\n}",
            "for (var i = 0u; i < UNKNOWN; i++) { // unrolled\n}",
            "for (var i = 0u; i < N; i++) { //unroll\n}",
            "for (var i = 0u; i < N; i++) { // unrolled\n  }",
        ] {
            let expanded =
                std::panic::catch_unwind(|| ShaderSource::default().number("N", 3).code(code));
            assert!(expanded.is_err(), "{code}");
        }
    }

    #[test]
    fn only_the_chosen_side_of_a_flag_is_kept() {
        let code = "if F {\n    yes();\n} else {\n    no();\n}";
        let kept = |flag| ShaderSource::default().flag("F", flag).code(code).text().to_owned();
        assert_eq!(kept(true), "const F = true;\n{\n    yes();\n}\n");
        assert_eq!(kept(false), "const F = false;\n{\n    no();\n}\n");
    }
}
