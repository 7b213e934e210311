//! Each block, and the spellings that they share.

use super::{play, problems, running};

/// Blocks in their plain spelling, with `;` between them.
fn plain(blocks: &str) -> String {
    let quoted: Vec<_> = blocks.split(';').map(|block| format!("{:?}", block.trim())).collect();
    running(&quoted.join(", "))
}

#[test]
fn a_block_has_three_spellings_in_any_letter_case() {
    let blocks = r#"{"block": "stat", "params": "self mana - 1"}, {"block": "STAT self mana - 1"}, " Stat self mana - 1 ""#;
    play(&running(blocks), "? player.mana == 2");
}

#[test]
fn assignments() {
    let blocks =
        "set gold gold + 1; set gold = gold * 2; set bag[0] 9; set lamp.oil 7; set lamp lit;
        set cook mood 'sour'; stat lamp oil * 2; stat player mana = gold - 1";
    play(
        &plain(blocks),
        "? [gold, bag, lamp.oil, lamp.lit, cook.mood, player.mana] == [8, [9, 2], 14, true, 'sour', 7]",
    );
}

#[test]
fn lists_are_copied() {
    play(&plain("let copy bag; set copy[0] 9; say copy; say bag"), "[9, 2]\n[1, 2]");
}

#[test]
fn results_fill_the_variable_of_that_name_or_else_a_local() {
    play(
        &plain(
            "generate_rand gold 7 7; generate_rand n -2 -2; call add n (gold + 1) -> m; say m; call add m 1 -> gold",
        ),
        "6\n? gold == 7",
    );
}

#[test]
fn branches_and_loops() {
    let blocks = "for n in [1, 2, 3, 4, 5]; if n == 1; say 'one'; elseif n == 2; say 'two'; elseif n == 4; break;
        else; while gold > 1; set gold gold - 1; say gold; endwhile; endif; endfor; say 'done'";
    play(&plain(blocks), "one\ntwo\n2\n1\ndone");
}

#[test]
fn assert_leaves_only_its_own_sequence() {
    play(
        &plain("assert self mana 5; say 1; assert gold == 3; say 2; assert self mana 6; say 3"),
        "1\n2",
    );
    let blocks = r#"{"block": "player_choice", "options": [{"option": "Go", "sequence": ["assert false", "say 1"]}]}, "say 2""#;
    play(&running(blocks), "1. Go\n> go\n2");
}

#[test]
fn call_comes_back_and_the_others_do_not() {
    play(&plain("call the end; call 'THE END'; goto the end; say 'no'"), "Fin.\nFin.\nFin.");
    play(&plain("interrupt the end; say 'no'"), "Fin.");
    play(&plain("interrupt; say 'no'"), "> inv\nYou are carrying nothing.");
    play(&plain("return; say 'no'"), "? room == hall");
}

#[test]
fn things_and_the_player_move() {
    let blocks = "give rusty-key; move lamp cook; move cook 'king''s hall'; move items.owl room; remove owl; teleport King's Hall";
    play(
        &plain(blocks),
        "Gilt.\n? inventory has rusty-key and cook has lamp and room has cook and items.owl.location == nil",
    );
}

#[test]
fn emit_shows_its_arguments_and_does_not_wait() {
    play(
        &plain("emit shake gold -1 (gold - 1) 'a b' lamp.oil; say 'on'"),
        "shake 3 -1 2 'a b' 2\non",
    );
}

#[test]
fn prompts_keep_to_their_bounds() {
    let blocks = "prompt_integer gold 1 5 'How many?'; prompt_float f 0 0.5 'How far?'; prompt_string s 2 2 'Who?';
        prompt_command c 1 20 'What?'; say [gold, f, s, c]";
    let transcript = "How many?
        > 6
        refused: …
        > 5
        How far?
        > 0.5
        Who?
        > Zoë
        refused: …
        > Zé
        What?
        > go far
        [5, 0.5, 'Zé', ['go', 'far']]";
    play(&plain(blocks), transcript);
}

#[test]
fn endings() {
    for (block, status) in [("wingame", "[won]"), ("losegame", "[lost]"), ("end", "[ended]")] {
        play(&plain(&format!("{block}; say 'no'")), status);
    }
}

#[test]
fn a_cycle_starts_over_and_a_shuffle_says_each_text() {
    let blocks = r#""for n in [1, 2, 3]", {"block": "say", "cycle": ["a{n}", "'b'"]}, {"block": "say", "shuffle": ["s"]}, "endfor""#;
    play(&running(blocks), "a1\ns\nb\ns\na3\ns");
}

#[test]
fn lua_is_called_by_function_by_convention_and_in_expressions() {
    let script = "\n--- lib/Dice.lua\nfunction twice(n) return n * 2 end\nfunction foo(a, b) return a .. b end";
    let world = plain(
        "lua 'lib/dice.lua' 'twice' gold -> gold; lua 'lib/Dice.lua' hi gold; say lua('lib/Dice.lua', 'twice', 4)",
    ) + script;
    problems(&world, &["warning bare-word: hi"]);
    play(&world, "hi6\n8");
}

#[test]
fn one_pass_reports_every_mistake() {
    let expected = [
        "error unclosed-block: if gold",
        "error unknown-block: sya",
        "error unknown-action: ad",
        "error argument-count: add",
        "error unknown-id: lamp",
        "error read-only: lamp.id",
        "error stray-block: endfor",
    ];
    problems(
        &plain("if gold; sya 1; call ad 1 2; call add 1; teleport lamp; set lamp.id 1; endfor"),
        &expected,
    );
}
