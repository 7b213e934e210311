use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::*;
use crate::studio::key::Key;
use crate::studio::theme::Theme;

fn picker() -> Picker<&'static str> {
    let rows = [
        ("step back", "Undo one step", "S"),
        ("step", "Run one block", "s"),
        ("東京\x1b[2J", "A room", ""),
        ("quit", "Leave the studio", "q"),
    ];
    let item = |(label, detail, hint): (&'static str, &str, &str)| Item {
        label: label.into(),
        detail: detail.into(),
        hint: hint.into(),
        value: label,
    };
    Picker::new("Commands", rows.map(item).into())
}

fn screen(picker: &mut Picker<&'static str>, width: u16, height: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| picker.draw(frame, frame.area(), &Theme::default())).unwrap();
    terminal.backend().to_string()
}

#[test]
fn exact_labels_come_first_and_details_match_by_word() {
    let cases = [("step", Some("step")), ("sb", Some("step back")), ("LEAVE", Some("quit"))];
    for (query, best) in cases.into_iter().chain([("lvstd", None)]) {
        let mut picker = picker();
        picker.paste(query);
        assert_eq!(picker.key(KeyCode::Enter.into()), best.map_or(Step::Open, Step::Picked));
    }
}

#[test]
fn arrows_wrap_around_and_escape_closes() {
    let mut picker = picker();
    picker.key(KeyCode::Up.into());
    assert_eq!(picker.key(KeyCode::Enter.into()), Step::Picked("quit"));
    assert_eq!(picker.key(KeyCode::Esc.into()), Step::Closed);
}

#[test]
fn a_click_picks_a_row_or_closes() {
    let mut picker = picker();
    screen(&mut picker, 40, 7);
    let kind = MouseEventKind::Down(MouseButton::Left);
    let click = |column, row| MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE };
    assert_eq!(picker.mouse(click(8, 3)), Step::Picked("step"));
    assert_eq!(picker.mouse(click(0, 3)), Step::Closed);
}

#[test]
fn draws_safely_at_any_size() {
    let mut picker = picker();
    assert!(screen(&mut picker, 60, 9).contains("東京␛[2J   A room"));
    picker.paste("東");
    for (width, height) in (1..12).flat_map(|width| (1..6).map(move |height| (width, height))) {
        assert!(!screen(&mut picker, width, height).contains('\x1b'));
    }
}

#[test]
fn a_field_moves_and_deletes_by_graphemes() {
    let cases = [
        ("left", "ae\u{301}|👩‍👩‍👧"),
        ("left left", "a|e\u{301}👩‍👩‍👧"),
        ("home right ctrl-f", "ae\u{301}|👩‍👩‍👧"),
        ("backspace", "ae\u{301}|"),
        ("left backspace", "a|👩‍👩‍👧"),
        ("home right delete", "a|👩‍👩‍👧"),
        ("left ctrl-d", "ae\u{301}|"),
        ("shift-left shift-left x", "ax|"),
    ];
    for (keys, wanted) in cases {
        let mut field = Field::between("ae\u{301}👩‍👩‍👧", "");
        keys.split(' ').for_each(|key| field.key(key.parse::<Key>().unwrap().into()));
        assert_eq!(<[&str; 2]>::from(field.split()).join("|"), wanted, "{keys}");
    }
}
