//! Writes names and expressions back as an author would type them.

use std::sync::Arc;

use super::{Builtin, EntityKind, EntityRef, Expr, Value, World};

/// Words that the expression language gives a meaning to, apart from the [`Builtin`]s.
pub const KEYWORDS: [&str; 14] = [
    "nil", "true", "false", "and", "or", "not", "has", "eq", "neq", "lt", "lte", "gt", "gte",
    "player",
];

pub fn is_name_char(c: char) -> bool {
    c == '_' || c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c)
}

/// Whether the text can stand in an expression without quotes.
pub fn is_plain_name(text: &str) -> bool {
    text.chars().all(is_name_char) && text.starts_with(|c: char| !c.is_ascii_digit())
}

/// Whether a bare name means something before any variable or entity is looked up.
pub fn is_reserved(name: &str) -> bool {
    KEYWORDS.contains(&name) || Builtin::NAMED.iter().any(|(builtin, _)| *builtin == name)
}

/// `base.name`, or `base['name']` where the name needs quotes.
pub fn member_path(base: &str, name: &str) -> String {
    if is_plain_name(name) {
        format!("{base}.{name}")
    } else {
        format!("{base}[{}]", Value::from(name).literal())
    }
}

impl World {
    /// The shortest expression that means this entity.
    pub fn path_of(&self, entity: EntityRef) -> String {
        let stands_alone = is_plain_name(&entity.id)
            && !is_reserved(&entity.id)
            && self.entities_named(&entity.id).len() == 1;
        if stands_alone || entity.kind == EntityKind::Player {
            entity.id.to_string()
        } else {
            member_path(entity.kind.namespace(), &entity.id)
        }
    }

    /// Spells an expression that only names something, such as `lamp.oil` or `visited(hall)`.
    pub fn spell(&self, expr: &Expr, locals: &[Arc<str>]) -> Option<String> {
        let spell = |inner| self.spell(inner, locals);
        Some(match expr {
            Expr::Const(Value::Entity(entity)) => self.path_of(*entity),
            Expr::Const(value) => value.literal().to_string(),
            Expr::Local(id) => {
                // Ink keeps the value of a call in a hidden local, named `#=` and then the call.
                let name = locals.get(id.index())?;
                name.split_once('=')
                    .filter(|_| name.starts_with('#'))
                    .map_or(&**name, |it| it.1)
                    .into()
            }
            Expr::Count(name) => name.to_string(),
            Expr::Var(id) => self.variable(*id).name.to_string(),
            Expr::Builtin(builtin) => builtin.name().into(),
            Expr::Attr(base, name) => member_path(&spell(base)?, name),
            Expr::Index(pair) => format!("{}[{}]", spell(&pair[0])?, spell(&pair[1])?),
            Expr::Lookup(kind, id) => format!("{}[{}]", kind.namespace(), spell(id)?),
            Expr::Function(function, args) => {
                let args: Option<Vec<_>> = args.iter().map(spell).collect();
                format!("{}({})", function.name(), args?.join(", "))
            }
            _ => return None,
        })
    }
}
