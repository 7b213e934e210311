//! The `CLASSES` section, and what a class gives the player.

use crate::load::json::{Json, Text};
use crate::load::keys::class;
use crate::load::link::Linker;
use crate::load::sections::Sections;
use crate::source::fold;
use crate::world::{Dialect, EntityId};

impl Linker<'_> {
    /// Checks every class, and copies the player's. The player's own attributes come later, and win.
    pub fn apply_class(&mut self, sections: &Sections<'_>) {
        let wanted =
            sections.players.iter().rev().find_map(|player| player.get("class")?.as_string());
        let is_wanted = |id: Text<'_>| wanted.is_some_and(|wanted| fold(&wanted) == fold(&id));
        let own = std::mem::take(&mut self.entity_mut(EntityId::PLAYER).attributes);
        self.report.dialect = Dialect::Classic;
        for &(id, class) in &sections.classes {
            self.report.check_keys(class, class::KEYS);
            if self.report.flag_at(class, class::PREFAB) == Some(true) {
                let message = format!(
                    "Clew does not know the prefab {id}, so this class has only what is written here"
                );
                self.report.warn("unknown-prefab", id.span(), message);
            }
            for (name, value) in self.grants(class).into_iter().filter(|_| is_wanted(id)) {
                self.define_attribute(self.world.player(), name, value);
            }
        }
        self.report.dialect = Dialect::Modern;
        self.entity_mut(EntityId::PLAYER).attributes.extend(own);
        // In a world with no classes, `class` is an attribute like any other.
        let classes = sections.classes.iter().map(|(id, _)| *id);
        if let Some(wanted) =
            wanted.filter(|_| classes.len() > 0 && !classes.clone().any(is_wanted))
        {
            self.report.error("unknown-id", wanted.span(), format!("there is no class {wanted}"));
            self.report.suggest_or(wanted, classes.map(Text::as_str), "add it to `CLASSES`");
        }
    }

    /// A class's attributes, and the current value of each of its stats.
    fn grants<'a>(&mut self, class: Json<'a>) -> Vec<(Text<'a>, Json<'a>)> {
        let [attributes, stats] =
            [class::ATTRIBUTES, class::STATS].map(|key| self.report.object_at(class, key));
        let current = |(name, stat)| Some((name, self.report.required(stat, "stat", "current")?));
        let stats = stats.into_iter().flat_map(Json::fields).filter_map(current);
        attributes.into_iter().flat_map(Json::fields).chain(stats).collect()
    }
}
