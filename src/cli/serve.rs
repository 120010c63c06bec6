//! `teralife serve`.

use std::io::{self, Write};
use std::net::IpAddr;
use std::path::PathBuf;

use clap::{Args, value_parser};

use super::devices::open_selector;
use super::flags::WorldFlags;
use super::{Outcome, note, opening_notes};
use crate::Result;
use crate::server::{Limits, Server, ServerSettings};
use crate::simulation::Setup;
use crate::simulation::fields::{bytes, whole_number};
use crate::util::error::refuse;
use crate::util::format;

/// What the engine of a board on the plane may take, unless `--memory` says.
const PLANE_MEMORY: u64 = 16 << 20;
/// One board's engine gets at most one part in this many of `--max-memory`.
const BOARD_SHARE: u64 = 8;
/// What all the boards may take, unless `--max-memory` and `--max-disk` say.
const MEMORY: u64 = 2 << 30;
const DISK: u64 = 4 << 30;
/// Both of those are raised by this many copies of the server's own world.
const WORLD_COPIES: u64 = 3;

const EXAMPLES: &str = "\
Examples:
  teralife serve                      each visitor gets a small random board
  teralife serve --size 65536         or a copy of this world
  teralife serve --host 0.0.0.0       for a classroom; the address has a token
  curl 'localhost:8080/?pattern=glider&size=8&generation=4'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ServeFlags {
    /// 0 takes any free one
    #[arg(long, value_name = "P", default_value_t = 8080)]
    port: u16,
    /// The address to listen on; any but loopback needs a token, which is printed and kept
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// Replace the token, so that every earlier link and cookie stops working
    #[arg(long)]
    new_token: bool,
    /// A name by which visitors reach the server
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Where boards are kept [default: in the platform's state folder]
    #[arg(long, value_name = "FOLDER")]
    boards: Option<PathBuf>,
    /// The longest side of a board that a visitor makes
    #[arg(long, help_heading = "Limits", value_name = "SIDE", default_value_t = 4096, value_parser = value_parser!(u32).range(1..))]
    max_size: u32,
    /// Generations in one request
    #[arg(long, help_heading = "Limits", value_name = "N", default_value = "100000", value_parser = whole_number)]
    max_generations: u64,
    /// The size of an uploaded pattern
    #[arg(long, help_heading = "Limits", value_name = "BYTES", default_value = "16MiB", value_parser = bytes)]
    max_upload: u64,
    /// Visitors whose boards are kept
    #[arg(long, help_heading = "Limits", value_name = "N", default_value_t = 1000)]
    max_visitors: usize,
    /// Memory for all boards [default: 2GiB, and three times the given world]
    #[arg(long, help_heading = "Limits", value_name = "BYTES", value_parser = bytes)]
    max_memory: Option<u64>,
    /// Disk for all boards [default: 4GiB, and three times the given world]
    #[arg(long, help_heading = "Limits", value_name = "BYTES", value_parser = bytes)]
    max_disk: Option<u64>,
    #[command(flatten)]
    world: WorldFlags,
}

pub fn run(flags: ServeFlags) -> Result<Outcome> {
    let is_given = flags.world.describes_a_world();
    let mut setup = Setup::from(flags.world);
    let given = is_given.then(|| setup.start()).transpose()?;
    let notes = given.as_ref().map(|start| opening_notes(start, &setup)).unwrap_or_default();
    let usual =
        flags.max_memory.map_or(PLANE_MEMORY, |memory| PLANE_MEMORY.min(memory / BOARD_SHARE));
    let plane_memory = *setup.engine.memory.get_or_insert(usual);
    let selector = open_selector(&setup)?;
    let needed = given.as_ref().map_or(Ok(0), |start| selector.memory_needed(start.world()))?;
    notes.into_iter().for_each(note);
    let limits = Limits {
        side: flags.max_size,
        generations: flags.max_generations,
        upload: flags.max_upload,
        visitors: flags.max_visitors,
        memory: flags.max_memory.unwrap_or(MEMORY + WORLD_COPIES * needed),
        disk: flags.max_disk.unwrap_or(DISK + WORLD_COPIES * needed),
        plane_memory,
    };
    let server = Server::open(ServerSettings {
        address: (flags.host, flags.port).into(),
        hosts: flags.allow_host,
        folder: flags.boards,
        renews_token: flags.new_token,
        selector,
        limits,
        given,
    })?;
    writeln!(io::stdout(), "{}", server.url())?;
    note(format!(
        "open that address; boards are kept in {}; Ctrl+C stops",
        format::path(server.folder())
    ));
    server.run().map(|()| Outcome::Done)
}

fn address(text: &str) -> Result<IpAddr> {
    let text = if text == "localhost" { "127.0.0.1" } else { text };
    text.parse().or_else(|_| refuse!("write an IP address, such as 0.0.0.0 for all"))
}
