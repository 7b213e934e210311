use crate::script::compile::SyntaxError;
use crate::script::summary;
use crate::source::SourceFile;

fn error_in(text: &str) -> SyntaxError {
    summary(&SourceFile::new("lib/a.lua", text)).error().unwrap().clone()
}

fn lines_in(text: &str) -> Vec<u32> {
    summary(&SourceFile::new("a.lua", text)).lines.clone()
}

fn functions_in(text: &str) -> Vec<String> {
    let summary = summary(&SourceFile::new("a.lua", text));
    summary.callable().map(|it| format!("{}:{}", it.name, it.line)).collect()
}

#[test]
fn a_syntax_error_has_its_line_and_a_bare_message() {
    let message = "unexpected symbol near '='".into();
    assert_eq!(error_in("#!/usr/bin/lua\nx = 1\ny = = 2"), SyntaxError { line: 3, message });
    assert_eq!(error_in("function f()\n  x = 1\n\n").line, 2);
}

#[test]
fn habits_from_elsewhere_get_advice() {
    for (text, advice) in [
        ("x = “a”", "curly"),
        ("if a != b then end", "~="),
        ("x += 1", "x + 1"),
        ("x = 'é'\u{a0}.. 'b'", "no-break"),
        ("local\u{3000}x", "special space"),
        ("local café = '\u{a0}'", "only ASCII"),
    ] {
        assert!(error_in(text).message.contains(advice), "{text}");
    }
}

#[test]
fn bytecode_and_other_encodings_are_refused() {
    assert!(error_in("\x1bLuaT").message.contains("only source text"));
    let latin = SourceFile::from_bytes("a.lua", b"x = 1\n-- caf\xe9".to_vec());
    assert_eq!(summary(&latin).error().unwrap().line, 2);
}

#[test]
fn extreme_files_are_refused_on_a_small_stack() {
    let refuse = || {
        for opening in ["x = (", "x = {", "do ", "function f() "] {
            let text = format!("{opening}{}", opening.trim_start_matches("x = ").repeat(50_000));
            assert!(error_in(&text).message.contains("nested too deeply"), "{opening}");
        }
        let branches = format!("if a then {} end", "elseif a then ".repeat(100_000));
        assert!(error_in(&branches).message.contains("at most"));
        let deep = format!("{}{}", "function f()\n".repeat(90), "end\n".repeat(90));
        assert_eq!(functions_in(&deep).len(), 1);
    };
    std::thread::Builder::new().stack_size(96 << 10).spawn(refuse).unwrap().join().unwrap();
}

#[test]
fn the_summary_lists_what_a_block_can_call() {
    let text = "local M = {}
        function M.open() local function inner() end end
        local function private() end
        local function shared() end
        -- function commented() end
        M.shared = shared
        ring = function() end
        return M";
    assert_eq!(functions_in(text), ["open:2", "shared:4", "ring:7"]);
    assert_eq!(functions_in("function a()\nfunction b() x = = end"), ["a:1", "b:2"]);
}

#[test]
fn definitions_and_unreachable_ends_are_not_stopping_lines() {
    let text = "local n = 1
        function f(x)
          if x then
            return 1
          end
          return 2
        end
        function g()
          n = 2
        end";
    assert_eq!(lines_in(text), [1, 3, 4, 6, 9, 10]);
    assert_eq!(lines_in("-- nothing"), [0; 0]);
    assert_eq!(lines_in(&format!("x = 1{}y = 2", "\n".repeat(300))), [1, 301]);
}
