//! A world's own wording of the built-in messages.

use crate::load::code::Shown;
use crate::load::json::Text;
use crate::load::link::Linker;
use crate::load::sections::Sections;
use crate::locale::TextKind;
use crate::world::{Expr, Message, Rule};

/// An id, and the text that the world gives it.
pub type Rewording<'a> = (Text<'a>, Text<'a>);

/// Compiles the entries of `messages` that are in the engine's table, and returns the others.
pub fn define<'a>(linker: &mut Linker<'_>, sections: &Sections<'a>) -> Vec<Rewording<'a>> {
    let mut others = Vec::new();
    for &section in &sections.messages {
        // These are warnings, since a world may have had a `messages` of its own.
        if !section.is_object() {
            let problem = "this is ignored: `messages` is an object, with a text for each id";
            linker.report.warn("wrong-type", section.opening(), problem);
        }
        for (id, json) in section.fields() {
            match (Message::named(&id), json.as_string()) {
                (Some(message), Some(text)) => reword(linker, message, text),
                (None, Some(text)) => others.push((id, text)),
                (_, None) => {
                    linker.report.warn(
                        "wrong-type",
                        json.opening(),
                        "this is ignored: a message is text",
                    );
                }
            }
        }
    }
    others
}

fn reword(linker: &mut Linker<'_>, message: Message, text: Text<'_>) {
    let template = linker.outside(|compiler| {
        message.params().iter().for_each(|param| _ = compiler.builder.local(param));
        compiler.shown_prose(Shown::new(TextKind::Reply).within("messages").at(message.id()), text)
    });
    // The library's functions say messages themselves, so this one might never end.
    if template.any(|expr| matches!(expr, Expr::Standard(..))) {
        let problem = "a built-in message cannot use the library's functions: use its parameters";
        linker.report.error("syntax", text.span(), problem);
    }
    linker.world.messages.reworded.insert(message, template);
}

pub fn report_unknown(linker: &mut Linker<'_>, rewordings: &[Rewording<'_>], rules: &[Rule]) {
    const MOST_REPORTED: usize = 100;
    let ids = || rules.iter().filter(|rule| rule.only_says).filter_map(|rule| rule.id.as_deref());
    let unknown = rewordings.iter().filter(|(id, _)| ids().all(|known| known != id.as_str()));
    for (id, _) in unknown.take(MOST_REPORTED) {
        linker.report.warn("unknown-key", id.span(), format!("there is no message {id}"));
        linker.report.suggest(*id, Message::ALL.iter().map(|it| it.id()).chain(ids()));
    }
}
