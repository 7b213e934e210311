use super::*;

/// Each token but punctuation, as `Class(text)`.
fn tokens(kind: FileKind, text: &str) -> String {
    let mut lexer = Lexer::new(Some(kind));
    let mut shown = Vec::new();
    for line in text.lines() {
        let tokens = lexer.line(line).tokens.into_iter();
        let words = tokens.filter(|token| token.class != Class::Punctuation);
        shown.extend(words.map(|token| format!("{:?}({})", token.class, &line[token.bytes])));
    }
    shown.join(" ")
}

#[track_caller]
fn check_sequence(blocks: &str, expected: &str) {
    let text = format!("{{\"sequence\": [\n{blocks}\n]}}");
    assert_eq!(tokens(FileKind::Json, &text), format!("Key(sequence) {expected}"));
}

#[test]
fn reaches_inside_blocks() {
    check_sequence(
        r#""if len(bag) > 2 and true""#,
        "Block(if) Function(len) Variable(bag) Operator(>) Number(2) Keyword(and) Constant(true)",
    );
    check_sequence(r#""call ring 'a b'""#, "Block(call) Function(ring) String('a b')");
}

#[test]
fn apostrophes_and_doubled_braces_are_prose() {
    check_sequence(
        r#""say 'It's \"{gold}\" {{'""#,
        r#"Block(say) Prose(It's \") Interpolation({gold}) Prose(\" {{)"#,
    );
}

#[test]
fn params_are_read_as_their_block_would() {
    check_sequence(
        "{\"block\": \"say\",\n\"params\": \"'if not'\"}",
        "Key(block) Block(say) Key(params) Prose(if not)",
    );
}

#[test]
fn a_description_is_never_a_block() {
    assert_eq!(
        tokens(FileKind::Json, r#"{"rooms": [{"id": "say", "long_desc": "say no", "n": -1}]}"#),
        "Key(rooms) Key(id) String(say) Key(long_desc) Prose(say no) Key(n) Number(-) Number(1)"
    );
}

#[test]
fn an_open_string_ends_with_its_line_and_a_comment_does_not() {
    check_sequence(
        "\"say 'Hi\n/* \"a\nb */ \"end\" // c",
        "Block(say) Prose(Hi) Comment(/*) Comment(\"a) Comment(b */) Block(end) Comment(// c)",
    );
}

#[test]
fn lua_has_long_strings_and_comments() {
    assert_eq!(
        tokens(FileKind::Lua, "local s = [=[a]]\nb]=] --[[c\nd]] story.say('\\'') -- e"),
        "Keyword(local) Variable(s) Operator(=) String([=[a]]) String(b]=]) Comment(--[[c) \
         Comment(d]]) Block(story) Function(say) String('\\'') Comment(-- e)"
    );
}
