//! The real binary, used as people and scripts use it.

mod architecture;
mod bad_input;
mod balls;
#[cfg(target_os = "linux")]
mod browser;
#[cfg(target_os = "linux")]
mod checkpoints;
#[cfg(target_os = "linux")]
mod classroom;
mod discovery;
mod experiments;
#[cfg(target_os = "linux")]
mod faulty_devices;
mod golly;
mod history;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod long_runs;
mod outputs;
#[cfg(target_os = "linux")]
mod page;
mod pictures;
mod plane;
#[cfg(feature = "mpi")]
mod ranks;
mod released;
mod rule_names;
mod rules;
mod run;
mod saved;
mod scans;
#[cfg(target_os = "linux")]
mod serve;
#[cfg(target_os = "linux")]
mod served_page;
#[cfg(target_os = "linux")]
mod site;
mod slabs;
#[cfg(target_os = "linux")]
mod static_site;
mod support;
#[cfg(unix)]
mod terminal;
mod verify;
#[cfg(target_os = "linux")]
mod window;
#[cfg(windows)]
mod windows;
