//! Gives edited text the BOM and the line ends of the file that it replaces.

use similar::{Algorithm, DiffTag, DiffableStr, capture_diff_slices};

const BOM: &str = "\u{feff}";

/// `text` has `\n` line ends. Where `old` mixes line ends, each of its lines keeps its own, and
/// new lines get the commonest.
pub fn encode(text: &str, old: &str) -> String {
    let bom = if old.starts_with(BOM) { BOM } else { "" };
    let split = |line| {
        let content = str::trim_end_matches(line, ['\r', '\n']);
        (content, &line[content.len()..])
    };
    let (old_lines, old_ends): (Vec<&str>, Vec<&str>) =
        old[bom.len()..].tokenize_lines().into_iter().map(split).unzip();
    let count = |end: &&str| old_ends.iter().filter(|other| *other == end).count();
    let usual = ["\r", "\r\n", "\n"].into_iter().max_by_key(count).unwrap_or("\n");

    let lines: Vec<&str> = text.split('\n').collect();
    let mut ends = vec![usual; lines.len()];
    if old_ends.iter().any(|&end| end != usual && !end.is_empty()) {
        let ops = capture_diff_slices(Algorithm::Myers, &old_lines, &lines);
        let kept = ops.iter().filter(|op| matches!(op.tag(), DiffTag::Equal | DiffTag::Replace));
        for (old, new) in kept.flat_map(|op| op.old_range().zip(op.new_range())) {
            if !old_ends[old].is_empty() {
                ends[new] = old_ends[old];
            }
        }
    }
    let mut encoded = String::from(bom);
    for (index, line) in lines.iter().enumerate() {
        encoded.push_str(line);
        // An empty line that ends in `\n` would fuse with a `\r` before it.
        let fuses = encoded.ends_with('\r') && ends[index] == "\n";
        if index + 1 < lines.len() {
            encoded.push_str(if fuses { "\r" } else { ends[index] });
        }
    }
    encoded
}

#[cfg(test)]
mod tests {
    use super::encode;

    #[test]
    fn keeps_the_bom_and_each_line_end() {
        assert_eq!(encode("a\nb\n", ""), "a\nb\n");
        assert_eq!(encode("a\nnew\nb", "\u{feff}a\r\nb"), "\u{feff}a\r\nnew\r\nb");
        assert_eq!(encode("a\nb\n", "a\r"), "a\rb\r");
        assert_eq!(encode("a\nB\nc\nnew\n", "a\r\nb\nc\r\n"), "a\r\nB\nc\r\nnew\r\n");
    }

    #[test]
    fn an_empty_line_is_not_swallowed_by_a_carriage_return() {
        assert_eq!(encode("a\n\nb\nc\n", "a\rb\nc\n"), "a\r\rb\nc\n");
    }
}
