//! The engines as WebAssembly and on Chromium's WebGPU, against the native program.

use serde_json::{Value, json};

use super::digest_of_board;
use crate::browser::Browser;
use crate::page::ALIVE;
use crate::static_site::StaticSite;
use crate::support::{Folder, eventually};

const GENERATIONS: u64 = 71;

/// A soup under each family of rules, and with each kind of edge.
const GRIDS: [&str; 20] = [
    "size=4500x300",
    "size=333x201 edges=dead rule=B36/S23",
    "size=200 cells=9000 rule=B0123478/S34678",
    "size=256 rule=B2-a/S12",
    "size=200 rule=B2/S34H",
    "size=200 rule=B2/S013V",
    "size=200 rule=MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA",
    "size=200 rule=345/2/4",
    "size=200 max_age=10",
    "size=200 rule=LifeHistory",
    "size=200 rule=LifeSuper",
    "size=200 rule=WireWorld",
    "size=200 rule=Cyclic",
    "size=300x200 rule=Bosco",
    "size=200 rule=R3,C4,S7-12,B7-10,NN edges=dead",
    "size=200 rule=R2,C2,S4-7,B5-6,NC",
    "size=200 rule=W30",
    "size=201 edges=klein",
    "size=200 edges=cross-surface rule=B2-a/S12",
    "size=200 edges=sphere",
];

/// Each of these runs on every engine of the plane.
const PLANES: [&str; 3] =
    ["size=100 edges=none", "size=50 edges=none rule=345/2/4", "pattern=wireworld-clock"];

/// Steps a board in a worker that lasts from call to call. Gives the name of its engine, and its file.
const STEP_IN_A_WORKER: &str = "async (settings, generations) => {
  const worker = (window.testWorker ??= new (await import('./board_worker.js')).BoardWorker());
  const { board } = (await worker.ask({ open: { settings } })).header;
  while (generations > 0) {
    const view = { x: 0, y: 0, side: 1, across: 1, down: 1, graph: false };
    generations -= (await worker.askForFrame({ board: board.id, generations, ...view })).stepped;
  }
  return [board.engine, [...(await worker.ask({ file: 'tlife' })).bytes]];
}";

fn check_digest(folder: &Folder, browser: &Browser, world: &str, engine: &str) {
    let mut settings = Vec::from_iter(world.split(' ').filter_map(|pair| pair.split_once('=')));
    if !world.contains("pattern") {
        settings.push(("seed", "1"));
    }
    let flag = |&(name, value): &(&str, &str)| match name {
        "pattern" => format!("{value} "),
        _ => format!("--{} {value} ", name.replace('_', "-")),
    };
    let flags = String::from_iter(settings.iter().map(flag));
    let native = folder.report(&format!("{flags} --generations {GENERATIONS} --engine cpu"));

    settings.push(("engine", engine));
    let reply =
        browser.evaluate(&format!("({STEP_IN_A_WORKER})({}, {GENERATIONS})", json!(settings)));
    let (used, file): (String, Vec<u8>) =
        serde_json::from_value(reply.clone()).unwrap_or_else(|_| panic!("{world}: {reply}"));
    assert_eq!(used, engine, "{world}");
    folder.write("stepped.tlife", file);
    let found = folder.report("stepped.tlife --generations 0 --engine cpu");
    assert_ne!(native["population"], 0, "{world}");
    assert_eq!(found["digest"], native["digest"], "{world} on {engine}");
}

#[test]
fn every_family_of_rules_gives_the_native_digest_on_every_engine() {
    let folder = Folder::new();
    let (site, browser) = (StaticSite::start(&folder), Browser::with_webgpu(&folder));
    browser.visit(&format!("{}?pattern=block", site.url));
    for engine in ["cpu", "gpu"] {
        GRIDS.iter().for_each(|world| check_digest(&folder, &browser, world, engine));
    }
    for engine in ["hashlife", "stream", "sparse", "cpu", "gpu"] {
        PLANES.iter().for_each(|world| check_digest(&folder, &browser, world, engine));
    }
}

#[test]
fn a_grid_that_is_too_large_for_one_texture_is_stepped_and_drawn_in_slabs() {
    let folder = Folder::new();
    let small_limit = "Object.defineProperty(GPUSupportedLimits.prototype, 'maxBufferSize', {get: () => 1 << 20});";
    let site = StaticSite::with_worker_script(&folder, small_limit);
    let browser = Browser::with_webgpu(&folder);
    browser.visit(&format!("{}?size=4096&seed=1&engine=gpu&generation=30", site.url));
    browser.await_text("#status", "generation 30,");
    browser.await_true("!verify.hidden");
    let expected = native_digest(&folder, "--size 4096 --seed 1 --generations 30");
    assert_eq!(digest_of_board(&folder, &browser), expected);
    // The soup is lit near its top and near its bottom.
    browser.await_true(
        "[0.1, 0.9].every(down => canvas.getContext('2d').getImageData(0, down * canvas.height, canvas.width, 1)
           .data.filter((value, index) => index % 4 == 0 && value > 60).length > 200)",
    );
}

/// Makes a worker's GPU fail when the page says so. After `break`, new kernels write only one row.
const FAULTS: &str = "
let device, isBroken;
const { createShaderModule } = GPUDevice.prototype;
GPUDevice.prototype.createShaderModule = function (shader) {
  device = this;
  if (isBroken) shader.code = shader.code.replace('< strip.written_rows', '< 1u');
  return createShaderModule.call(this, shader);
};
const faults = new BroadcastChannel('faults');
faults.onmessage = ({ data }) => {
  if (data === 'lose') device.destroy();
  isBroken = data === 'break';
  faults.postMessage('done');
};
";

fn cause_fault(browser: &Browser, fault: &str) {
    browser.evaluate(&format!(
        "new Promise(done => {{
           window.faults = new BroadcastChannel('faults');
           faults.onmessage = () => done();
           faults.postMessage('{fault}');
         }})"
    ));
}

fn native_digest(folder: &Folder, flags: &str) -> Value {
    folder.report(&format!("{flags} --engine cpu"))["digest"].take()
}

#[test]
fn the_gpu_draws_a_board_verifies_it_and_leaves_it_to_the_cpu_when_it_is_lost() {
    let folder = Folder::new();
    let site = StaticSite::with_worker_script(&folder, FAULTS);
    let browser = Browser::with_webgpu(&folder);
    // This board is too large to be copied, and so is made again from its pattern and its edits.
    browser.visit(&format!("{}?pattern=block&size=8200&engine=gpu", site.url));
    browser.await_pixels(ALIVE, |[_, _, width]| (53..57).contains(&width));
    browser.tap(&[100]);
    browser.await_text("#status", "population 5");
    browser.click("#verify");
    browser.await_text("#notes", "patches match the CPU");
    browser.await_text("#status", "generation 60, population 4");
    browser.tap(&[100, 200]);
    browser.await_text("#status", "generation 60, population 6");
    // From afar, the block is still one bright spot.
    browser.click("#fit");
    browser.await_true(
        "canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data
           .some((value, index) => index % 4 == 0 && value > 90 && value != 244)",
    );
    let digest = digest_of_board(&folder, &browser);

    cause_fault(&browser, "lose");
    browser.click("#zoom-in");
    browser.await_text("#notes", "so the cpu engine is used");
    browser.await_true("verify.hidden && run.textContent == 'Run'");
    browser.await_text("#status", "generation 60, population 6");
    assert_eq!(digest_of_board(&folder, &browser), digest);
}

#[test]
fn a_failed_check_moves_the_board_to_the_cpu() {
    let folder = Folder::new();
    let site = StaticSite::with_worker_script(&folder, FAULTS);
    let browser = Browser::with_webgpu(&folder);
    browser.visit(&format!("{}?size=1000&seed=1&engine=gpu", site.url));
    browser.click("#verify");
    browser.await_text("#notes", "every cell matches");
    browser.await_text("#status", "generation 60,");
    let expected = native_digest(&folder, "--size 1000 --seed 1 --generations 60");
    assert_eq!(digest_of_board(&folder, &browser), expected);

    // Each of these waits for the GPU by a way of its own, which Asyncify must be able to follow.
    browser.click("[href='board.rle']");
    eventually("the download", || folder.path("board.rle").exists().then_some(()));
    assert_eq!(native_digest(&folder, "board.rle --generations 0"), expected);
    browser.click("[href='board.png']");
    eventually("the download", || folder.path("board.png").exists().then_some(()));
    for control in ["#counts", "#ages", "#graphs", "#back"] {
        browser.click(control);
    }
    browser.await_text("#status", "generation 59,");
    browser.await_in_view("#count-legend");
    browser.click("#ages");
    browser.click("#undo");
    browser.await_text("#status", "generation 60,");
    assert_eq!(digest_of_board(&folder, &browser), expected);
    browser.await_true("!verify.hidden");

    cause_fault(&browser, "break");
    for (field, text) in [("size", "1000"), ("seed", "1"), ("rule", "HighLife"), ("engine", "gpu")]
    {
        browser.type_in(&format!("[name={field}]"), text);
    }
    browser.click("#soup button");
    browser.await_text("#facts", "B36/S23");
    browser.await_text("#status", "generation 0,");
    browser.click("#verify");
    browser.await_text("#notes", "wrong at generation 60, so the cpu engine is used");
    browser.click("#step");
    browser.await_text("#status", "generation 1,");
    let expected = native_digest(&folder, "--size 1000 --seed 1 --rule HighLife --generations 1");
    assert_eq!(digest_of_board(&folder, &browser), expected);
}
