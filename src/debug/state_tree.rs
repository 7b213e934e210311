//! The story's state as a tree, worked out one node at a time so that size costs nothing.

use std::sync::{Arc, OnceLock};

use crate::engine::{Key, Store};
use crate::source::{Atom, Span};
use crate::world::{
    ATTR, EntityId, EntityKind, EntityRef, InkItem, PlaceKind, Value, VarId, World,
};

/// Cloning is cheap at any size.
#[derive(Clone, Debug)]
pub struct StateTree {
    world: Arc<World>,
    now: Store,
    /// The store before the last step or input.
    before: Store,
    /// The paths of ink's knots, stitches and labels, sorted when they are first wanted.
    places: Arc<OnceLock<Vec<Atom>>>,
}

#[derive(Clone, Debug)]
pub struct StateNode {
    pub label: String,
    /// The expression that reads it, for `watch`, `who` and `display`. Groups have none.
    pub path: Option<String>,
    /// The value as an expression would spell it, shortened if it is long.
    pub value: Option<String>,
    /// The value before the last step, if that step changed it.
    pub was: Option<String>,
    /// Whether the last step changed it or something under it.
    pub is_changed: bool,
    /// Whether `do set PATH VALUE` can change it.
    pub is_editable: bool,
    pub children: usize,
    /// Where it is defined.
    pub span: Option<Span>,
    branch: Branch,
    /// What `was` spells, so that the elements of a list or map can tell their own changes.
    earlier: Option<Value>,
}

#[derive(Clone, Debug)]
enum Branch {
    Variables,
    /// What is carried, or is in or on something.
    Things(Arc<[EntityId]>),
    /// The knots of ink.
    Knots(OnceLock<Arc<[Atom]>>),
    /// The stitches and labels directly inside a place.
    Places(Arc<[Atom]>),
    /// Every item that an ink list could hold, and whether it does.
    Flags(Value, Arc<[InkItem]>),
    Kind(EntityKind),
    Entity(EntityRef, Arc<[Atom]>),
    Value(Value),
}

impl StateNode {
    /// A node for any value, such as a local. Lists and maps have children.
    pub fn of_value(label: impl Into<String>, path: String, value: &Value) -> Self {
        let children = match value {
            Value::List(list) => list.len(),
            Value::Map(map) => map.len(),
            _ => 0,
        };
        let group = Self::group(label, children, Branch::Value(value.clone()));
        Self { path: Some(path), value: Some(value.brief()), is_editable: true, ..group }
    }

    /// The whole value as an expression, to start an edit from.
    pub fn literal(&self) -> Option<String> {
        match &self.branch {
            Branch::Value(value) | Branch::Flags(value, _) => Some(value.literal().to_string()),
            _ => None,
        }
    }

    fn group(label: impl Into<String>, children: usize, branch: Branch) -> Self {
        Self {
            label: label.into(),
            path: None,
            value: None,
            was: None,
            is_changed: false,
            is_editable: false,
            children,
            span: None,
            branch,
            earlier: None,
        }
    }

    /// Marks it as changed, if it has.
    fn since(self, earlier: Option<Value>) -> Self {
        let is_same = |it: &Value| matches!(&self.branch, Branch::Value(now) if now == it);
        let earlier = earlier.filter(|it| !is_same(it));
        let was = earlier.as_ref().map(Value::brief);
        Self { is_changed: was.is_some(), was, earlier, ..self }
    }

    fn read_only(self) -> Self {
        Self { is_editable: false, ..self }
    }
}

impl StateTree {
    pub fn new(world: Arc<World>, now: Store, before: Store) -> Self {
        Self { world, now, before, places: Arc::default() }
    }

    /// Variables, the player, the inventory, the current room, and each kind of entity.
    pub fn roots(&self) -> Vec<StateNode> {
        let mut variables =
            StateNode::group("variables", self.world.variables.len(), Branch::Variables);
        variables.is_changed = self.any_change(|key| matches!(key, Key::Var(_)));
        let held = self.now.contents(&self.world, EntityId::PLAYER);
        let is_changed = held != self.before.contents(&self.world, EntityId::PLAYER);
        let inventory = StateNode::group("inventory", held.len(), Branch::Things(held.into()));
        let mut roots =
            vec![variables, self.entity(EntityId::PLAYER), StateNode { is_changed, ..inventory }];
        if self.world.ink.top.is_some() {
            if self.world.entities.len() == 1 {
                roots.remove(1);
            }
            roots.insert(1, self.read_counts());
        }
        roots.extend(self.room().map(|room| {
            let node = self.entity(room.index);
            StateNode { label: "room".into(), value: Some(room.id.to_string()), ..node }
        }));
        roots.extend(EntityKind::NAMED.map(|kind| self.kind(kind)));
        roots.retain(|node| node.children > 0);
        if self.room().is_some() {
            roots.push(self.stored("turns", "turns".into(), Key::Turns).read_only());
        }
        roots
    }

    pub fn child(&self, parent: &StateNode, index: usize) -> Option<StateNode> {
        let path = parent.path.as_deref().unwrap_or_default();
        let element = |label: String, path, value| StateNode {
            is_editable: parent.is_editable,
            ..StateNode::of_value(label, path, value)
        };
        Some(match &parent.branch {
            Branch::Variables => {
                let variable = self.world.variables.get(index)?;
                let key = Key::Var(VarId(index as u32));
                let node = self.stored(&variable.name, variable.name.to_string(), key);
                StateNode { span: Some(variable.span), ..self.with_flags(node) }
            }
            Branch::Things(held) => self.entity(*held.get(index)?),
            Branch::Knots(knots) => {
                self.read_count(*knots.get_or_init(|| self.places_in("")).get(index)?)
            }
            Branch::Places(paths) => self.read_count(*paths.get(index)?),
            Branch::Flags(list, items) => {
                let item = items.get(index)?;
                let holds = |list: &Value| {
                    Value::Bool(list.as_ink_list().is_some_and(|it| it.contains(item)))
                };
                let node = StateNode::of_value(&*item.name, String::new(), &holds(list));
                StateNode {
                    path: None,
                    ..node.since(parent.earlier.as_ref().map(holds)).read_only()
                }
            }
            Branch::Kind(kind) => self.entity(self.world.entities_of(*kind).get(index)?.this.index),
            Branch::Entity(entity, names) => self.attribute(*entity, *names.get(index)?),
            Branch::Value(Value::List(list)) => {
                let earlier = match &parent.earlier {
                    Some(Value::List(old)) => Some(old.get(index).cloned().unwrap_or_default()),
                    _ => None,
                };
                element(format!("[{index}]"), format!("{path}[{index}]"), list.get(index)?)
                    .since(earlier)
            }
            Branch::Value(Value::Map(map)) => {
                let (key, value) = map.iter().nth(index)?;
                let earlier = match &parent.earlier {
                    Some(Value::Map(old)) => Some(old.get(key).cloned().unwrap_or_default()),
                    _ => None,
                };
                element(key.to_string(), crate::world::member_path(path, key), value).since(earlier)
            }
            Branch::Value(_) => return None,
        })
    }

    /// Up to `most` variables and attributes whose paths hold the text, labelled by their paths.
    pub fn search(&self, text: &str, most: usize) -> Vec<StateNode> {
        let text = text.to_lowercase();
        let matches = |path: &String| path.to_lowercase().contains(&text);
        let variables = (0..)
            .zip(&self.world.variables)
            .map(|(index, variable)| (variable.name.to_string(), Key::Var(VarId(index))));
        let attributes = self.world.entities.iter().flat_map(|entity| {
            let names = self.now.attribute_names(&self.world, entity.this.index).into_iter();
            let keys = names.map(|name| Key::Attr(entity.this.index, name));
            keys.map(|key| (key.path(&self.world), key))
        });
        let counts = self.places().iter().map(|&path| (path.to_string(), Key::Count(path)));
        let found = variables.chain(attributes).chain(counts).filter(|(path, _)| matches(path));
        found.take(most).map(|(_, key)| self.by_path(key)).collect()
    }

    /// Up to `most` values that the last step changed, labelled by their paths.
    pub fn changes(&self, most: usize) -> Vec<StateNode> {
        let keys = self.now.differences(&self.before);
        let is_shown = |&key: &Key| {
            matches!(key, Key::Var(_) | Key::Attr(..) | Key::Location(_)) || self.is_read_count(key)
        };
        let shown = keys.filter(is_shown).take(most);
        shown.flat_map(|key| self.changed_parts(self.by_path(key))).take(most).collect()
    }

    /// The few elements in which a list or map differs, or else the whole of it.
    fn changed_parts(&self, node: StateNode) -> Vec<StateNode> {
        const FEW: usize = 4;
        const MOST_COMPARED: usize = 64;
        let has_shrunk = |old| StateNode::of_value("", String::new(), old).children > node.children;
        if node.children > MOST_COMPARED || node.earlier.as_ref().is_some_and(has_shrunk) {
            return vec![node];
        }
        let children = (0..node.children).filter_map(|index| self.child(&node, index));
        let by_path =
            |it: StateNode| StateNode { label: it.path.clone().unwrap_or_default(), ..it };
        let parts: Vec<_> = children.filter(|it| it.is_changed).map(by_path).collect();
        if (1..=FEW).contains(&parts.len()) { parts } else { vec![node] }
    }

    pub fn room(&self) -> Option<EntityRef> {
        self.now.get(&self.world, Key::Location(EntityId::PLAYER)).as_entity()
    }

    pub fn has_visited(&self, room: EntityId) -> bool {
        self.now.is_changed(Key::Visits(room))
    }

    fn kind(&self, kind: EntityKind) -> StateNode {
        let count = self.world.entities_of(kind).len();
        let is_changed = self.any_change(|key| {
            key.owner().is_some_and(|owner| self.world.entity(owner).this.kind == kind)
        });
        StateNode { is_changed, ..StateNode::group(kind.namespace(), count, Branch::Kind(kind)) }
    }

    fn entity(&self, id: EntityId) -> StateNode {
        let entity = self.world.entity(id);
        let mut names = self.now.attribute_names(&self.world, id);
        // Prose is long and rarely changes, so it goes last.
        names.sort_by_key(|&name| [ATTR.short_desc, ATTR.long_desc].contains(&name));
        if matches!(entity.this.kind, EntityKind::Item | EntityKind::Npc) {
            names.insert(0, ATTR.location);
        }
        if id != EntityId::PLAYER && !self.now.contents(&self.world, id).is_empty() {
            names.insert(0, ATTR.contents);
        }
        let is_quest = matches!(entity.this.kind, EntityKind::Quest | EntityKind::Task);
        let state = is_quest.then(|| self.now.get(&self.world, Key::Attr(id, "state".into())));
        StateNode {
            path: Some(self.world.path_of(entity.this)),
            value: state.map(|state| state.to_string()),
            is_changed: self.any_change(|key| key.owner() == Some(id)),
            span: Some(entity.span),
            ..StateNode::group(
                &*entity.this.id,
                names.len(),
                Branch::Entity(entity.this, names.into()),
            )
        }
    }

    fn attribute(&self, entity: EntityRef, name: Atom) -> StateNode {
        let path = Key::Attr(entity.index, name).path(&self.world);
        let node = if name == ATTR.location {
            self.stored(&name, path, Key::Location(entity.index)).read_only()
        } else if name == ATTR.contents {
            let contents = self.now.contents(&self.world, entity.index);
            let things = contents.iter().map(|&thing| self.world.entity(thing).this.into());
            let node =
                StateNode::of_value(&*name, path, &Value::list(things.collect())).read_only();
            let is_changed = contents != self.before.contents(&self.world, entity.index);
            StateNode { is_changed, branch: Branch::Things(contents.into()), ..node }
        } else {
            self.stored(&name, path, Key::Attr(entity.index, name))
        };
        StateNode { span: Some(self.world.entity(entity.index).span), ..node }
    }

    fn stored(&self, label: &str, path: String, key: Key) -> StateNode {
        let (now, before) = (self.now.get(&self.world, key), self.before.get(&self.world, key));
        StateNode::of_value(label, path, &now).since(Some(before))
    }

    fn by_path(&self, key: Key) -> StateNode {
        let path = key.path(&self.world);
        let is_editable = matches!(key, Key::Var(_) | Key::Attr(..));
        StateNode { is_editable, ..self.stored(&path, path.clone(), key) }
    }

    /// An ink list opens into all the items of the `LIST`s that it draws on.
    fn with_flags(&self, node: StateNode) -> StateNode {
        let Branch::Value(value) = &node.branch else { return node };
        let Some(origins) = value.as_ink_list().map(|list| list.origins()) else { return node };
        let lists = origins.iter().filter_map(|name| self.world.ink.lists.get(name));
        let items: Arc<[_]> = lists.flat_map(|list| list.items()).copied().collect();
        StateNode { children: items.len(), branch: Branch::Flags(value.clone(), items), ..node }
    }

    fn read_counts(&self) -> StateNode {
        let knots = self
            .world
            .ink
            .places
            .iter()
            .filter(|(path, it)| it.kind != PlaceKind::Function && !path.contains('.'));
        let group = StateNode::group("read counts", knots.count(), Branch::Knots(OnceLock::new()));
        StateNode { is_changed: self.any_change(|key| self.is_read_count(key)), ..group }
    }

    fn read_count(&self, path: Atom) -> StateNode {
        let (name, inside) =
            (path.rsplit('.').next().unwrap_or_default(), self.places_in(&format!("{path}.")));
        let node = self.stored(name, path.to_string(), Key::Count(path)).read_only();
        let span = self.world.ink.places.get(&path).map(|place| place.span);
        StateNode { span, children: inside.len(), branch: Branch::Places(inside), ..node }
    }

    fn is_read_count(&self, key: Key) -> bool {
        matches!(key, Key::Count(path) if self.world.ink.places.contains_key(&path))
    }

    fn places(&self) -> &[Atom] {
        self.places.get_or_init(|| {
            let places =
                self.world.ink.places.iter().filter(|(_, it)| it.kind != PlaceKind::Function);
            let mut paths: Vec<_> = places.map(|(path, _)| *path).collect();
            paths.sort_unstable();
            paths
        })
    }

    /// The places one level below a prefix, in the order in which they are written.
    fn places_in(&self, prefix: &str) -> Arc<[Atom]> {
        let from = &self.places()[self.places().partition_point(|path| path.as_str() < prefix)..];
        let below =
            from.iter().map_while(|path| Some((*path, path.as_str().strip_prefix(prefix)?)));
        let mut paths: Vec<_> =
            below.filter(|(_, rest)| !rest.contains('.')).map(|(path, _)| path).collect();
        paths.sort_by_key(|path| self.world.ink.places.get(path).map(|place| place.span));
        paths.into()
    }

    fn any_change(&self, test: impl FnMut(Key) -> bool) -> bool {
        self.now.differences(&self.before).any(test)
    }
}
