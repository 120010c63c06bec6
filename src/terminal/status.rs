//! The status line at the top of the world's screen.

use std::time::Instant;

use ratatui::text::{Line, Span};

use super::colours;
use super::view::CharacterView;
use crate::Count;
use crate::session::{Session, Speedometer};
use crate::util::format;

pub fn status_line(
    session: &Session,
    population: &Count,
    view: &CharacterView,
    speedometer: &mut Speedometer,
) -> Line<'static> {
    let simulation = session.simulation();
    speedometer.record(Instant::now(), simulation.exact_generation().clone());
    let scale = describe_scale(view);
    let size = simulation.world().space.size_label();
    let rule = simulation.rule();
    let seed = simulation.seed().map(|seed| format!("  seed {seed}")).unwrap_or_default();
    Line::from(vec![
        Span::raw(format!(" generation {}", simulation.exact_generation().short())),
        Span::raw(format!("  population {}  ", population.short())),
        Span::styled(describe_speed(session, speedometer), colours::accent()),
        Span::styled(format!("{scale}  {size}  {rule}{seed}"), colours::faint()),
    ])
}

/// The speed that was asked for. At a high one, the world may not keep up, so the measured rate is given.
fn describe_speed(session: &Session, speedometer: &Speedometer) -> String {
    let speed = session.pace.speed();
    let setting = if speed.step.is_one() || speed.leaps() {
        speed.to_string()
    } else {
        format!("{speed}, by {}", speed.step.brief())
    };
    if !session.is_running() {
        return format!("paused ({setting})");
    }
    match speedometer.rate().map(format::scaled) {
        Some(rate) if speed.leaps() => format!("{rate} gen/s ({setting})"),
        Some(rate) if !speed.step.is_one() => format!("{rate} gen/s by {}", speed.step.brief()),
        Some(rate) if !session.pace.is_slow() => format!("{rate} gen/s"),
        _ => setting,
    }
}

/// Nothing at one cell a character, and a power of two once the numbers would be too long.
fn describe_scale(view: &CharacterView) -> String {
    let [across, down] = view.cells_a_character();
    match down.saturating_u64() {
        1 => String::new(),
        ..1_000_000 => format!("  {across}x{down} a character"),
        _ => format!("  1:2^{}", view.camera().level()),
    }
}
