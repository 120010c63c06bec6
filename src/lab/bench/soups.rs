//! Times the soup search on one core, beside the cpu engine on one core, and a scan of many rules on
//! all cores.

use serde::Serialize;

use crate::Result;
use crate::engine::EngineKind;
use crate::grid::{Fill, Size};
use crate::lab::search::{ScanGoal, ScanReport, SearchEffort, SearchSettings, Searcher, SoupScan};
use crate::pattern::SoupKind;
use crate::rule::Rule;
use crate::simulation::Setup;
use crate::util::threads;
use crate::util::time::Instant;

/// The search and the engine take this many turns. In each, the search runs `SOUPS` soups, and the
/// engine steps a fresh soup of this `SIDE` for `GENERATIONS`.
const TURNS: u64 = 5;
const SOUPS: u64 = 20_000;
const SIDE: u32 = 8192;
const GENERATIONS: u64 = 256;
/// The soups of all the turns together, when the benchmark is limited to worlds that are smaller
/// than `SIDE`.
const FEW_SOUPS: u64 = 1000;
/// The scan has the 1,024 rules between these two. Under most of them, soups explode.
const SCANNED_RULES: [&str; 2] = ["B3/S23", "B345678/S0235678"];
const SOUPS_A_RULE: u64 = 100;
/// The scan has only so many of its rules when the benchmark is limited to small worlds.
const FEW_RULES: usize = 4;

/// The search's speed. The field names are a stable interface.
#[derive(Serialize)]
pub struct SoupsRow {
    pub soups: u64,
    pub seconds: f64,
    pub soups_per_second: f64,
    pub objects_a_soup: f64,
    /// The cpu engine's best rate on a fresh soup.
    pub cell_updates_per_second: f64,
    /// The updates that the cpu engine makes in the time that the search takes for one soup.
    pub cell_updates_a_soup: f64,
    pub scan: ScanRow,
}

/// The time of a quick scan, with its report. The field names are a stable interface.
#[derive(Serialize)]
pub struct ScanRow {
    pub rules: usize,
    /// The soups of all the rules together.
    pub soups: u64,
    pub threads: usize,
    pub seconds: f64,
}

fn new_scan(rules: &[Rule], effort: SearchEffort, soups: u64) -> Result<SoupScan> {
    let settings = SearchSettings::new(SoupKind::default(), effort, Some("k_bench".into()))?;
    SoupScan::new(rules, &settings, ScanGoal { soups, keep_going: false })
}

fn time_scan(max_side: u32) -> Result<ScanRow> {
    let [least, greatest] = SCANNED_RULES.map(str::parse::<Rule>);
    let mut rules = least?.rules_up_to(greatest?, SoupScan::MAX_RULES)?;
    if max_side < SIDE {
        rules.truncate(FEW_RULES);
    }
    let clock = Instant::now();
    let mut scan = new_scan(&rules, SearchEffort::Quick, SOUPS_A_RULE)?;
    let mut searcher = Searcher::new(threads::count());
    while !scan.is_done() {
        scan.advance(&mut searcher, || false);
    }
    let report = ScanReport::new(&scan)?;
    Ok(ScanRow {
        rules: report.rules.len(),
        soups: scan.soups_run(),
        threads: threads::count(),
        seconds: clock.elapsed().as_secs_f64(),
    })
}

/// The search starts with nothing remembered, and all its time counts.
pub fn time_soups(max_side: u32) -> Result<SoupsRow> {
    let side = SIDE.min(max_side);
    let soups = if max_side < SIDE { FEW_SOUPS } else { TURNS * SOUPS };
    let mut scan = new_scan(&[Rule::default()], SearchEffort::Full, soups)?;
    let mut searcher = Searcher::new(1);
    let one_core = threads::new_pool(1)?;
    let setup = Setup::new()
        .size(Size::new(side, side)?)
        .fill(Fill::Density(0.5))
        .seed(1)
        .engine(EngineKind::Cpu);
    let mut seconds = 0.0;
    let mut best_rate = 0.0f64;
    for end in (1..=TURNS).map(|turn| soups * turn / TURNS) {
        scan.goal.soups = end;
        let clock = Instant::now();
        while !scan.is_done() {
            scan.advance(&mut searcher, || false);
        }
        seconds += clock.elapsed().as_secs_f64();
        let stepping = one_core.install(|| {
            let mut soup = setup.build()?;
            let clock = Instant::now();
            soup.step(GENERATIONS).map(|_| clock.elapsed())
        })?;
        let updates = f64::from(side).powi(2) * GENERATIONS as f64;
        best_rate = best_rate.max(updates / stepping.as_secs_f64());
    }
    let kinds = scan.searches()[0].findings.objects.by_apgcode().values();
    let objects: u64 = kinds.map(|occurrences| occurrences.count).sum();
    Ok(SoupsRow {
        soups,
        seconds,
        soups_per_second: soups as f64 / seconds,
        objects_a_soup: objects as f64 / soups as f64,
        cell_updates_per_second: best_rate,
        cell_updates_a_soup: best_rate * seconds / soups as f64,
        scan: time_scan(max_side)?,
    })
}
