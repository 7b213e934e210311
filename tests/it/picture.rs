//! Takes the manual's picture from the real studio, and one of each theme to look at.

use std::fmt::Write;

use vt100::{Cell, Color, Screen};

use crate::pty::Pty;

const PLAYTHROUGH: &str = include_str!("../../sample_worlds/lighthouse/tests/win.play");
const LENS: &str = include_str!("../../sample_worlds/lighthouse/scripts/lens.lua");
const CELL: (usize, usize) = (9, 19);
const MARGIN: usize = 10;
const ANSI: [&str; 16] = [
    "#000000", "#cd3131", "#0dbc79", "#e5e510", "#2472c8", "#bc3fbc", "#11a8cd", "#e5e5e5",
    "#666666", "#f14c4c", "#23d18b", "#f5f543", "#3b8eea", "#d670d6", "#29b8db", "#ffffff",
];

#[test]
#[ignore = "writes docs/studio.svg, and two pictures of each theme in target/tmp"]
fn picture() {
    let inputs = PLAYTHROUGH.lines().filter_map(|line| line.strip_prefix("> "));
    let inputs: Vec<_> = inputs.take_while(|input| *input != "turn middle").collect();
    let line = 1 + LENS.lines().position(|line| line.contains("lens.aligned =")).unwrap();
    for theme in ["dark", "light", "high-contrast", "ansi", "mono"] {
        let config = format!("theme = '{theme}'");
        let files = [("config/clew/config.toml", &*config)];
        let mut pty = Pty::start(&files, &["--sample", "lighthouse"], &[]);
        pty.wait_for(" tests").send(&format!("{}\r", inputs.join("\r")));
        pty.send(&format!(":break scripts/lens.lua:{line}\rturn middle\r")).wait_for("paused");
        let picture = svg(pty.send("\t").wait_for("? help").screen());
        let map = svg(pty.send("8").wait_for("@ here").screen());
        let folder = env!("CARGO_TARGET_TMPDIR");
        std::fs::write(format!("{folder}/{theme}.svg"), &picture).unwrap();
        std::fs::write(format!("{folder}/{theme}-map.svg"), map).unwrap();
        if theme == "dark" {
            std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/studio.svg"), picture)
                .unwrap();
        }
    }
}

fn svg(screen: &Screen) -> String {
    let (rows, columns) = screen.size();
    let (width, height) =
        (usize::from(columns) * CELL.0 + 2 * MARGIN, usize::from(rows) * CELL.1 + 2 * MARGIN);
    let base = colours(screen.cell(1, 0).unwrap()).1;
    let (mut under, mut over) = (String::new(), String::new());
    for row in 0..rows {
        let cells: Vec<_> =
            (0..columns).map(|it| (usize::from(it), screen.cell(row, it).unwrap())).collect();
        let y = MARGIN + usize::from(row) * CELL.1;
        for run in cells.chunk_by(|(_, a), (_, b)| look(a) == look(b) && stroke(a) == stroke(b)) {
            let (x, width, paper) =
                (MARGIN + run[0].0 * CELL.0, run.len() * CELL.0, colours(run[0].1).1);
            if paper != base {
                writeln!(
                    under,
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{}" fill="{paper}"/>"#,
                    CELL.1
                )
                .unwrap();
            }
            over.push_str(&ink(run, y));
        }
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-size=\"15\" \
         font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\">\n\
         <rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"{base}\"/>\n\
         <g shape-rendering=\"crispEdges\">\n{under}</g>\n{over}</svg>\n"
    )
}

/// Each word is placed by itself, so that the columns line up in any font.
fn ink(run: &[(usize, &Cell)], y: usize) -> String {
    let (x_of, (colour, _)) = (|column: usize| MARGIN + column * CELL.0, colours(run[0].1));
    if let Some(path) = stroke(run[0].1) {
        let path: String =
            run.iter().map(|(column, _)| format!("M{} {y}m4.5 9.5{path}", x_of(*column))).collect();
        return format!("<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\"/>\n");
    }
    let is_blank = |cell: &Cell| cell.contents().trim().is_empty() && !cell.is_wide_continuation();
    let words = run.split(|(_, cell)| is_blank(cell)).filter(|word| !word.is_empty());
    let word = |word: &[(usize, &Cell)]| {
        let text: String = word.iter().map(|(_, cell)| cell.contents()).collect();
        let (x, y, text) =
            (x_of(word[0].0), y + 15, text.replace('&', "&amp;").replace('<', "&lt;"));
        format!("<text x=\"{x}\" y=\"{y}\" fill=\"{colour}\"{}>{text}</text>", look(word[0].1).1)
    };
    words.map(word).collect()
}

/// Borders are drawn as lines from a cell's centre, as no font joins them up at every size.
fn stroke(cell: &Cell) -> Option<&'static str> {
    Some(match &*cell.contents() {
        "─" => "m-4.5 0h9",
        "│" => "m0-9.5v19",
        "┃" => "m-1-9.5v19m1 0v-19m1 0v19",
        "╭" => "m0 9.5v-5q0-4.5 4.5-4.5",
        "╮" => "m0 9.5v-5q0-4.5-4.5-4.5",
        "╰" => "m0-9.5v5q0 4.5 4.5 4.5",
        "╯" => "m0-9.5v5q0 4.5-4.5 4.5",
        _ => return None,
    })
}

fn look(cell: &Cell) -> ((String, String), String) {
    let styles = [
        (cell.bold(), r#" font-weight="bold""#),
        (cell.italic(), r#" font-style="italic""#),
        (cell.underline(), r#" text-decoration="underline""#),
    ];
    (colours(cell), styles.iter().filter(|(is_set, _)| *is_set).map(|(_, style)| *style).collect())
}

/// The text's colour, and the background's.
fn colours(cell: &Cell) -> (String, String) {
    let hex = |colour, default: usize| match colour {
        Color::Rgb(r, g, b) => format!("#{r:02x}{g:02x}{b:02x}"),
        Color::Idx(index) => ANSI[usize::from(index)].into(),
        Color::Default => ANSI[default].into(),
    };
    let (text, background) = (hex(cell.fgcolor(), 7), hex(cell.bgcolor(), 0));
    if cell.inverse() { (background, text) } else { (text, background) }
}
