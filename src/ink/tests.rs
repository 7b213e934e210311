use super::*;

/// Each problem as `line: message`.
fn problems(text: &str) -> Vec<String> {
    let (clean, _) = without_comments(text);
    let of_section = |range: Range| {
        let problems = parse_section(range.of(&clean)).problems.into_iter();
        problems.map(move |problem| {
            let line = text[..(range.start + problem.span.start) as usize].split('\n').count();
            format!("{line}: {}", problem.message)
        })
    };
    split(&clean).into_iter().flat_map(of_section).collect()
}

#[test]
fn sections_start_at_headers_outside_comments() {
    let text = "top\n== a ==\nx = 1\n/*\n== no\n*/ = b\n= = =\n  === function f(ref x)\n";
    let (clean, unclosed) = without_comments(text);
    let names = split(&clean).into_iter().map(|range| parse_section(range.of(&clean)).header);
    let names: Vec<_> = names.map(|it| it.map_or("", |it| it.name.text.as_str())).collect();
    assert_eq!((names, unclosed), (vec!["", "a", "b", "f"], None));
    assert_eq!(without_comments("a /* é").1, Some(2));
}

#[test]
fn every_broken_line_is_reported_once() {
    let text = "{x +}\nfine\n~ x = \n* [open\n{x ==:\n  a\n- else:\n  b\n}\n-> \na | b\nVAR v\n== two words\n{ never\n";
    let expected = [
        "1: expected a value, but found `}`",
        "3: expected a value before the end of the line",
        "4: expected `]` before the end of the line",
        "5: expected a value, but found `:`",
        "10: expected a knot, stitch or label to go to before the end of the line",
        "11: `|` only separates alternatives inside `{…}`",
        "12: expected `=` before the end of the line",
        "13: expected the end of the line, but found `words`",
        "14: this `{` is never closed",
    ];
    assert_eq!(problems(text), expected);
}

#[test]
fn nesting_past_the_limit_is_one_problem() {
    let deep = ["{a:", "{\"", "{(", "{-", "{x:\n", "* ", "{f(", "{1+"];
    for opening in deep {
        let found = problems(&format!("{}{}", &opening[..1], opening[1..].repeat(50_000)));
        let again = problems(&opening.repeat(50_000));
        assert!(found.iter().chain(&again).any(|it| it.contains("at most")), "{opening}");
        assert_eq!(again.len(), 1, "{opening}");
    }
}

#[test]
fn strings_in_sequences_are_not_read_again_and_again() {
    let text = (0..20).fold("a".to_string(), |inner, _| format!("{{\"{inner}\"|b}}"));
    assert!(problems(&text).len() <= 1);
}

#[test]
fn likely_slips_are_warnings() {
    let found = problems("{!seen: a}\nreturn 1\n{x:\na\nelse:\n}\n-> next.\n");
    let shown = "this is shown as text";
    assert!(found[0].starts_with("1: `{!` starts a sequence"));
    assert_eq!(found[1..], [format!("2: {shown}"), format!("5: {shown}")]);
}

#[test]
fn includes_in_comments_are_skipped() {
    assert_eq!(includes("  INCLUDE a b.ink // x\n/*\nINCLUDE no.ink\n*/\nINCLUDED"), ["a b.ink"]);
}
