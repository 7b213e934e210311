//! Turns the store into a model's variables, and back.
//!
//! Most keys are one variable each. A map or an ink list that takes many values is split into a
//! variable for each element, so that thirty flags in one list cost no more than thirty apart.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::Xxh3Default;

use super::limits::{Attempt, MOST_VALUES, within};
use super::model::{Assignment, Code, Model, Source, Valuation, Variable, VariableId};
use super::sets::Diagrams;
use crate::engine::{Element, Key, Read, Store};
use crate::explore::analysis::{Cell, Precision};
use crate::explore::identity::{Fingerprint, Identifier, fingerprint};
use crate::explore::plan::{Plan, Tracking};
use crate::source::Atom;
use crate::world::{EntityId, InkList, Value, VarId};

/// The story's variables that are split, each with the elements that it has been seen to use.
#[derive(Clone, Default)]
pub struct Splits(pub BTreeMap<VarId, BTreeSet<Element>>);

pub struct Variables<'a> {
    plan: &'a Plan<'a>,
    diagrams: &'a Diagrams<'a>,
    identifier: Identifier,
    /// `None` for a key that tells no state from another.
    ids: FxHashMap<Source, Option<VariableId>>,
    codes: FxHashMap<(VariableId, Fingerprint), Code>,
    splits: Splits,
    /// A map or an ink list is split once it has had more values than this.
    most_unsplit: usize,
    /// The variables that are to be split from the next start on.
    too_varied: BTreeSet<VarId>,
    /// Some rule covers all the elements that these had at the time.
    used_whole: FxHashSet<VarId>,
    /// One of those has gained an element since.
    has_missed_element: bool,
}

impl<'a> Variables<'a> {
    pub fn new(
        plan: &'a Plan<'a>,
        diagrams: &'a Diagrams<'a>,
        splits: Splits,
        most_unsplit: usize,
    ) -> Self {
        Self {
            plan,
            diagrams,
            identifier: Identifier::default(),
            ids: FxHashMap::from_iter([(Source::Key(Key::Location(EntityId::PLAYER)), None)]),
            codes: FxHashMap::default(),
            splits,
            most_unsplit,
            too_varied: BTreeSet::new(),
            used_whole: FxHashSet::default(),
            has_missed_element: false,
        }
    }

    /// Whether the search must start again, with [`Self::next_splits`].
    pub fn is_outdated(&self) -> bool {
        self.has_missed_element || !self.too_varied.is_empty()
    }

    pub fn next_splits(&self) -> Splits {
        let new = self.too_varied.iter().map(|&id| (id, BTreeSet::new()));
        Splits(self.splits.0.clone().into_iter().chain(new).collect())
    }

    /// The variables that a read depends on, apart from the keys that the run has written.
    pub fn read_by(
        &mut self,
        model: &mut Model,
        read: Read,
        written: &[Key],
    ) -> Attempt<Vec<VariableId>> {
        let mut keys = self.plan.keys_of(read);
        keys.retain(|key| !written.contains(key));
        let mut sources = Vec::new();
        match read {
            _ if keys.is_empty() => {}
            Read::SizeOfContents(place) => {
                let place = self.plan.world.entity(place).this.into();
                sources.push(self.count(model, keys.into_iter().map(Source::Key), &place)?);
            }
            Read::Size(id) => {
                let absent = self.all_of(Key::Var(id)).into_iter().skip(1);
                sources = vec![Source::Key(Key::Var(id)), self.count(model, absent, &Value::Nil)?];
            }
            Read::Element(id, element) => {
                self.add_element(id, element);
                sources = vec![Source::Key(Key::Var(id)), Source::Element(id, element)];
            }
            _ => sources.extend(keys.into_iter().flat_map(|key| self.all_of(key))),
        }
        sources.into_iter().filter_map(|it| self.id(model, it).transpose()).collect()
    }

    /// The variable of a key, unless it has none.
    pub fn of_key(&mut self, model: &mut Model, key: Key) -> Attempt<Option<VariableId>> {
        self.id(model, Source::Key(key))
    }

    /// The variables that hold the whole of a key's value in this store.
    pub fn holding(
        &mut self,
        model: &mut Model,
        key: Key,
        store: &Store,
    ) -> Attempt<Vec<VariableId>> {
        self.add_elements_of(key, store);
        self.all_of(key).into_iter().filter_map(|it| self.id(model, it).transpose()).collect()
    }

    /// Whether it can change with no write in the log.
    pub fn is_part(&self, model: &Model, id: VariableId) -> bool {
        match model.variable(id).source {
            Source::Key(key) => self.split(key).is_some(),
            Source::Element(..) => true,
            Source::Count(_) => false,
        }
    }

    pub fn assignment(
        &mut self,
        model: &mut Model,
        id: VariableId,
        store: &Store,
    ) -> Attempt<Assignment> {
        let value = self.value_in(&model.variable(id).source, store);
        Ok((id, self.code(model, id, &value)?))
    }

    pub fn store_of(&self, model: &Model, state: &Valuation) -> Store {
        let (world, mut store) = (self.plan.world, Store::default());
        let mut elements = BTreeMap::<VarId, Vec<_>>::new();
        for (variable, &code) in model.variables.iter().zip(&state.0).filter(|it| *it.1 > 0) {
            let value = variable.values[code as usize].clone();
            match variable.source {
                Source::Key(key) => _ = store.set(world, key, value),
                Source::Element(id, element) => {
                    elements.entry(id).or_default().push((element, value))
                }
                Source::Count(_) => {}
            }
        }
        for &id in self.splits.0.keys() {
            let mut all = elements_of(&world.variable(id).initial);
            all.extend(elements.remove(&id).into_iter().flatten());
            store.set(world, Key::Var(id), with_elements(&store.get(world, Key::Var(id)), all));
        }
        store
    }

    fn split(&self, key: Key) -> Option<VarId> {
        if let Key::Var(id) = key { self.splits.0.contains_key(&id).then_some(id) } else { None }
    }

    /// The key itself comes first.
    fn all_of(&mut self, key: Key) -> Vec<Source> {
        let Some(id) = self.split(key) else { return vec![Source::Key(key)] };
        if !self.used_whole.contains(&id) {
            self.add_elements_of(key, &Store::default());
            self.used_whole.insert(id);
        }
        let elements = self.splits.0[&id].iter().map(|&element| Source::Element(id, element));
        [Source::Key(key)].into_iter().chain(elements).collect()
    }

    fn add_elements_of(&mut self, key: Key, store: &Store) {
        if let Some(id) = self.split(key) {
            let elements = elements_of(&store.get(self.plan.world, key)).into_keys();
            elements.for_each(|element| self.add_element(id, element));
        }
    }

    fn add_element(&mut self, id: VarId, element: Element) {
        let is_new = self.splits.0.entry(id).or_default().insert(element);
        self.has_missed_element |= is_new && self.used_whole.contains(&id);
    }

    /// Counts those that have a value. Each gets its code for that now, so the count never changes.
    fn count(
        &mut self,
        model: &mut Model,
        sources: impl Iterator<Item = Source>,
        value: &Value,
    ) -> Attempt<Source> {
        let mut all = Vec::new();
        for source in sources {
            if let Some(id) = self.id(model, source)? {
                all.push((id, self.code(model, id, value)?));
            }
        }
        Ok(Source::Count(all.into()))
    }

    fn id(&mut self, model: &mut Model, source: Source) -> Attempt<Option<VariableId>> {
        if let Some(&known) = self.ids.get(&source) {
            return Ok(known);
        }
        let exact = |tracking| Tracking { precision: Precision::EXACT, ..tracking };
        let tracking = match source {
            Source::Key(key) => self.plan.tracking(key),
            Source::Element(id, _) => self.plan.tracking(Key::Var(id)).map(exact),
            Source::Count(_) => {
                Some(Tracking { cell: Cell::Opaque, precision: Precision::EXACT, bits: None })
            }
        };
        let id = tracking.map(|tracking| {
            model.variables.push(Variable { source: source.clone(), tracking, values: Vec::new() });
            model.variables.len() as VariableId - 1
        });
        if let Some(id) = id.filter(|_| !matches!(source, Source::Count(_))) {
            self.assignment(model, id, &Store::default())?;
        }
        self.ids.insert(source, id);
        Ok(id)
    }

    fn value_in(&self, source: &Source, store: &Store) -> Value {
        let get = |key| store.get(self.plan.world, key);
        match *source {
            Source::Key(key) if self.split(key).is_some() => {
                with_elements(&get(key), BTreeMap::new())
            }
            Source::Key(key) => get(key),
            Source::Element(id, element) => element_of(&get(Key::Var(id)), element),
            Source::Count(_) => Value::Nil,
        }
    }

    fn code(&mut self, model: &mut Model, id: VariableId, value: &Value) -> Attempt<Code> {
        let (Variable { source, tracking, values }, mut hasher) =
            (&mut model.variables[id as usize], Xxh3Default::new());
        let key = if let Source::Key(key) = source { Some(*key) } else { None };
        self.identifier.hash_value(self.plan, (key, &tracking.precision), value, &mut hasher);
        let code = *self.codes.entry((id, fingerprint(&hasher))).or_insert_with(|| {
            // A large value costs memory for as long as the search lasts.
            self.diagrams.spend(value.weight() as u64);
            values.push(value.clone());
            values.len() as Code - 1
        });
        // Lua copies a table whole, so splitting what it reads would gain nothing.
        if let Some(key @ Key::Var(variable)) = key
            && values.len() > self.most_unsplit
            && (matches!(value, Value::Map(_)) && tracking.precision.is_exact()
                || value.as_ink_list().is_some())
            && self.split(key).is_none()
            && !self.plan.is_unforeseen(key)
        {
            self.too_varied.insert(variable);
        }
        within(values.len(), MOST_VALUES).map(|()| code)
    }
}

/// Nil if it is absent. A map may hold nil, so an entry's value is put in a list.
fn element_of(whole: &Value, element: Element) -> Value {
    match (whole, element) {
        (Value::Map(map), Element::Entry(name)) => {
            map.get(&*name).map(|value| Value::list(vec![value.clone()])).into()
        }
        (_, Element::Item(item)) => {
            whole.as_ink_list().filter(|list| list.contains(&item)).map(|_| true).into()
        }
        _ => Value::Nil,
    }
}

fn elements_of(whole: &Value) -> BTreeMap<Element, Value> {
    let elements: Vec<_> = match (whole, whole.as_ink_list()) {
        (Value::Map(map), _) => map.keys().map(|key| Element::Entry(Atom::from(&**key))).collect(),
        (_, list) => list.iter().flat_map(|it| it.items()).copied().map(Element::Item).collect(),
    };
    elements.into_iter().map(|element| (element, element_of(whole, element))).collect()
}

/// A map or an ink list with these elements in place of its own. Any other value stays as it is.
fn with_elements(whole: &Value, elements: BTreeMap<Element, Value>) -> Value {
    let present = elements.into_iter().filter(|(_, value)| *value != Value::Nil);
    match (whole, whole.as_ink_list()) {
        (Value::Map(_), _) => {
            let entry = |(element, value): (Element, Value)| match element {
                Element::Entry(name) => {
                    Some((name.as_str().into(), value.as_list()?.first()?.clone()))
                }
                Element::Item(_) => None,
            };
            Value::map(present.filter_map(entry).collect())
        }
        (_, Some(list)) => {
            let item = |(it, _)| if let Element::Item(item) = it { Some(item) } else { None };
            present.filter_map(item).collect::<InkList>().or_origins_of(list).into()
        }
        _ => whole.clone(),
    }
}
