//! Map files, as their formats define them.

use std::fs;
use std::path::{Path, PathBuf};

use png::{BitDepth, ColorType};
use swarm_world::{Cell, Grid, Pose, load_map};

/// Three by two pixels, as ROS's map saver writes them, from the top.
const GREYS: [u8; 6] = [0, 254, 205, 254, 254, 0];
const CELLS: [i8; 6] = [0, 0, 100, 100, 0, -1];
const KEYS: &str = "resolution: 0.5\norigin: [1, 2, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n";

fn load(image: &[u8], description: &str) -> Result<Grid, String> {
    let folder = tempfile::Builder::new().prefix("carte d'été ").tempdir().unwrap();
    fs::write(folder.path().join("le plan.img"), image).unwrap();
    fs::write(folder.path().join("map.yaml"), description).unwrap();
    load_map(&folder.path().join("map.yaml"), 1.0).map_err(|error| error.to_string())
}

fn description(keys: &str) -> String {
    format!("image: le plan.img\n{keys}")
}

fn cells(image: &[u8], keys: &str) -> Vec<i8> {
    load(image, &description(keys)).unwrap().cells.iter().map(|cell| cell.0).collect()
}

fn pgm() -> Vec<u8> {
    [b"P5\n# CREATOR: map_saver\n3 2\n255\n", &GREYS[..]].concat()
}

fn png(colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 2);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette([0, 254, 205].map(|grey| [grey; 3]).concat());
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

#[test]
fn every_pixel_format_gives_one_grid() {
    let text = |scale: f64| GREYS.map(|grey| (f64::from(grey) * scale).round().to_string()).join(" ");
    let mut images = vec![
        pgm(),
        format!("P2\n3 2\n255\n{}\n", text(1.0)).into(),
        format!("P2\r\n# by hand\r\n3 2\r\n1000\r\n{}\r\n", text(1000.0 / 255.0)).into(),
        [b"P5 3 2 65535\n".to_vec(), GREYS.map(|grey| [grey; 2]).concat()].concat(),
        [b"P6 3 2 255\n".to_vec(), GREYS.map(|grey| [grey; 3]).concat()].concat(),
        png(ColorType::Indexed, BitDepth::Eight, &[0, 1, 2, 1, 1, 0]),
        png(ColorType::Indexed, BitDepth::Four, &[0x01, 0x20, 0x11, 0x00]),
        png(ColorType::Indexed, BitDepth::Two, &[0b0001_1000, 0b0101_0000]),
    ];
    let colours = [
        (ColorType::Grayscale, 1, 0),
        (ColorType::GrayscaleAlpha, 1, 1),
        (ColorType::Rgb, 3, 0),
        (ColorType::Rgba, 3, 1),
    ];
    for (colour, channels, alpha) in colours {
        for (depth, bytes) in [(BitDepth::Eight, 1), (BitDepth::Sixteen, 2)] {
            let pixels = GREYS.map(|grey| [vec![grey; channels * bytes], vec![255; alpha * bytes]].concat());
            images.push(png(colour, depth, &pixels.concat()));
        }
    }
    for (index, image) in images.iter().enumerate() {
        assert_eq!(cells(image, KEYS), CELLS, "image {index}");
    }
}

#[test]
fn formats_too_coarse_for_the_unknown_grey_keep_walls_and_floor() {
    let images = [
        png(ColorType::Grayscale, BitDepth::One, &[0b0100_0000, 0b1100_0000]),
        png(ColorType::Grayscale, BitDepth::Two, &[0b0011_0000, 0b1111_0000]),
        png(ColorType::Grayscale, BitDepth::Four, &[0x0F, 0x00, 0xFF, 0x00]),
        b"P2 3 2 1\n0 1 0 1 1 0\n".to_vec(),
        b"P5 3 2 15\n\0\x0F\0\x0F\x0F\0".to_vec(),
    ];
    for (index, image) in images.iter().enumerate() {
        assert_eq!(cells(image, KEYS), [0, 0, 100, 100, 0, 100], "image {index}");
    }
}

#[test]
fn unexplored_space_stays_unknown_when_its_grey_was_rounded_or_shifted() {
    let shifted = [b"P5 3 2 65535\n".to_vec(), GREYS.map(|grey| [grey, 0]).concat()].concat();
    for image in [shifted, png(ColorType::Grayscale, BitDepth::Four, &[0x0F, 0xC0, 0xFF, 0x00])] {
        assert_eq!(cells(&image, KEYS), CELLS);
    }
}

#[test]
fn modes_negation_and_transparency_follow_the_map_server() {
    assert_eq!(cells(&pgm(), &KEYS.replace("negate: 0", "negate: true")), [100, 100, 0, 0, 100, -1]);
    assert_eq!(cells(b"P2 3 1 255\n7 100 101\n", &format!("{KEYS}mode: raw")), [7, 100, -1]);
    assert_eq!(cells(b"P2 3 1 255\n0 140 255\n", &format!("{KEYS}mode: scale")), [100, 50, 0]);
    let clear = png(ColorType::GrayscaleAlpha, BitDepth::Eight, &[254, 128].repeat(6));
    assert_eq!(cells(&clear, KEYS), [-1; 6]);
}

#[test]
fn a_description_as_people_save_it_gives_the_same_grid() {
    let clean = description(KEYS);
    let saved = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace("negate: 0", "negate: false"),
        clean.replace("negate: 0", "negate: '0'").replace("0.5", "\"0.5\""),
        clean.replace("[1, 2, 0]", "\n- 1.000000\n- 2.0\n- 0.0") + "saved_by: someone # a key of another tool\n",
    ];
    for text in saved {
        assert_eq!(load(&pgm(), &text), load(&pgm(), &clean), "{text}");
    }
}

#[test]
fn each_mistake_is_named_with_its_line() {
    let mistakes = [
        ("le plan.img", "gone.pgm", "line 1", "gone.pgm"),
        ("0.5", "-0.5", "line 2", "above zero"),
        ("0.5", "5cm", "line 2", "no unit"),
        ("[1, 2, 0]", "[1, .nan, 0]", "line 3", "NaN"),
        ("negate: 0", "negate: maybe", "line 4", "true or false"),
        ("0.25", "0.9", "line 6", "above `occupied_thresh`"),
    ];
    for (right, wrong, line, cause) in mistakes {
        let error = load(&pgm(), &description(KEYS).replace(right, wrong)).unwrap_err();
        assert!(["map.yaml", line, cause].iter().all(|part| error.contains(part)), "{error}");
    }
}

fn public_files(folder: &str, ending: &str) -> Vec<PathBuf> {
    let within = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let entries = within(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(folder));
    let files = entries.into_iter().flat_map(|path| if path.is_dir() { within(&path) } else { vec![path] });
    files.filter(|file| file.extension().is_some_and(|found| found == ending)).collect()
}

/// Each pixel is looked up by its place in the world, and judged by the map server's rules.
#[test]
#[ignore = "needs ../shared"]
fn every_public_ros_map_loads_as_its_format_says() {
    let files = public_files("maps", "yaml");
    assert!(files.len() >= 12);
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        let word =
            |key: &str| text.lines().find_map(|line| Some(line.strip_prefix(key)?.trim_matches([':', ' ', '"'])));
        let number = |text: &str| text.trim_matches(['[', ']', ' ']).parse::<f64>().unwrap();
        let [side, free, occupied] =
            ["resolution", "free_thresh", "occupied_thresh"].map(|key| number(word(key).unwrap()));
        let origin: Vec<f64> = word("origin").unwrap().split(',').map(number).collect();
        let (origin, is_scale) = (Pose::new(origin[0], origin[1], origin[2]), word("mode") == Some("scale"));
        let pixels = image::open(file.with_file_name(word("image").unwrap())).unwrap().into_rgba8();
        let grid = load_map(&file, 1.0).unwrap();
        assert_eq!(grid.cells.len(), pixels.len() / 4);
        for (column, row, &image::Rgba([grey, _, _, alpha])) in pixels.enumerate_pixels() {
            let darkness = 1.0 - f64::from(grey) / 255.0;
            let expected = match darkness {
                _ if alpha < 255 || (grey == 205 && !is_scale) => -1.0,
                _ if is_scale => (100.0 * (darkness - free) / (occupied - free)).clamp(0.0, 100.0).round(),
                _ if darkness > occupied => 100.0,
                _ if darkness < free => 0.0,
                _ => -1.0,
            };
            let centre = glam::dvec2(f64::from(column) + 0.5, f64::from(pixels.height() - row) - 0.5) * side;
            assert_eq!(
                grid.cell_at(origin.to_parent(centre)),
                Some(Cell(expected as i8)),
                "{file:?}: {column}, {row}, {grey}"
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_public_moving_ai_map_loads_as_its_format_says() {
    let files = public_files("movingai", "map");
    assert!(files.len() >= 8);
    for file in files {
        let (text, grid) = (fs::read_to_string(&file).unwrap(), load_map(&file, 0.5).unwrap());
        let rows: Vec<&str> = text.lines().skip(4).collect();
        assert_eq!(grid.cells.len(), rows.concat().len());
        for (from_bottom, row) in rows.iter().rev().enumerate() {
            for (column, symbol) in row.chars().enumerate() {
                let cell = grid.cell_at(glam::dvec2(column as f64 + 0.5, from_bottom as f64 + 0.5) * 0.5);
                assert_eq!(cell == Some(Cell::FREE), symbol == '.', "{file:?}");
            }
        }
    }
}
