//! PNG, GIF and animated PNG, read back pixel by pixel.

use std::fs::File;
use std::io::BufReader;

use crate::support::{Ended, Folder, without_adapters};

const ALIVE: [u8; 3] = [0xf4, 0xf1, 0xe4];

/// A picture's width, and each frame's pixels.
pub fn frames(folder: &Folder, name: &str) -> (usize, Vec<Vec<[u8; 3]>>) {
    let (file, mut frames) = (BufReader::new(File::open(folder.path(name)).unwrap()), Vec::new());
    if name.ends_with(".gif") {
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut gif = options.read_info(file).unwrap();
        while let Some(frame) = gif.read_next_frame().unwrap() {
            frames
                .push(frame.buffer.chunks(4).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect());
        }
        return (gif.width().into(), frames);
    }
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut png = decoder.read_info().unwrap();
    for _ in 0..png.info().animation_control.map_or(1, |control| control.num_frames) {
        let mut bytes = vec![0; png.output_buffer_size().unwrap()];
        png.next_frame(&mut bytes).unwrap();
        frames.push(bytes.as_chunks().0.to_vec());
    }
    (png.info().width as usize, frames)
}

/// Every `step`th pixel, as `--print` would show it.
fn board(width: usize, pixels: &[[u8; 3]], step: usize) -> String {
    let letter = |&pixel: &[u8; 3]| if pixel == ALIVE { 'O' } else { ' ' };
    let rows = pixels.chunks(width).step_by(step);
    rows.flat_map(|row| row.iter().step_by(step).map(letter).chain(['\n'])).collect()
}

#[test]
fn stills_and_films_show_the_very_cells_with_no_adapter() {
    let (folder, world) = (Folder::new(), "run --size 37x21 --seed 3");
    let printed = [0, 4, 8]
        .map(|n| folder.run(&format!("{world} --generations {n} --print --engine cpu")).out);
    for animation in ["f.gif", "f.png"] {
        let arguments = format!(
            "{world} --generations 8 --scale 3 --output p.png --record {animation} --frame-step 4"
        );
        Ended::of(without_adapters(&mut folder.command(&arguments))).expect(0);
        let (width, frames) = frames(&folder, animation);
        assert_eq!(frames.iter().map(|frame| board(width, frame, 3)).collect::<Vec<_>>(), printed);
    }
    let (width, still) = frames(&folder, "p.png");
    assert_eq!(board(width, &still[0], 3), printed[2]);
}

#[test]
fn a_region_is_in_gollys_coordinates_and_a_lone_glider_shows_from_afar() {
    let folder = Folder::new();
    folder.report("glider --generations 0 --region -1,-1,4x3 --scale 1 --output p.png");
    let (width, near) = frames(&folder, "p.png");
    assert_eq!(board(width, &near[0], 1), " O  \n  O \nOOO \n");

    folder.report("glider --generations 8 --size 6400 --scale 1/64 --palette light --output p.png");
    let (width, far) = frames(&folder, "p.png");
    let marked: Vec<_> = (0..far[0].len()).filter(|&at| far[0][at] != [0xfb, 0xfa, 0xf5]).collect();
    assert_eq!((width, marked), (100, vec![50 * 100 + 50]));
}

#[test]
fn a_followed_ship_stays_in_place_even_from_over_the_seam() {
    let folder = Folder::new();
    folder.report("glider --follow --scale 4 --record a.gif");
    folder.report("glider --size 20 --generations 40 --follow --scale 4 --record b.gif");
    let (width, looped) = frames(&folder, "a.gif");
    assert_eq!((width, looped.clone()), frames(&folder, "b.gif"));
    assert_eq!(looped.len(), 4);
    let lit = |frame: &Vec<_>| frame.iter().filter(|&&pixel| pixel == ALIVE).count();
    assert!(looped.iter().all(|frame| lit(frame) == 5 * 16) && looped[0] != looped[2]);
}

#[cfg(unix)]
#[test]
fn a_film_that_is_interrupted_is_whole() {
    use std::process::Stdio;

    use crate::support::{Running, eventually};

    let folder = Folder::new();
    for animation in ["f.gif", "f.png"] {
        let mut command = folder.command(&format!(
            "run --size 200 --generations 99999999 --record {animation} --stats {animation}.csv"
        ));
        let mut run = Running::start(command.stderr(Stdio::null()));
        eventually("frames", || {
            folder.path(&format!("{animation}.csv")).metadata().ok().filter(|file| file.len() > 500)
        });
        assert_eq!(run.end_with("INT"), Some(1));
        assert!(frames(&folder, animation).1.len() > 1);
    }
}
