//! A value of the engine's own, which is stored and compared like any other but no story can see.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

trait Contents: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, hasher: &mut dyn Hasher);
}

impl<T: Any + Debug + Send + Sync + Eq + Hash> Contents for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }
}

#[derive(Debug)]
struct Weighed<T: ?Sized> {
    weight: usize,
    contents: T,
}

#[derive(Clone, Debug)]
pub struct Opaque(Arc<Weighed<dyn Contents>>);

// The contents are never changed, so a panic cannot leave them half made. `World` and `Story` in
// the public API may cross `catch_unwind` only while this holds.
impl std::panic::UnwindSafe for Opaque {}
impl std::panic::RefUnwindSafe for Opaque {}

impl Opaque {
    /// `weight` is roughly the bytes that the contents take.
    pub fn new<T: Any + Debug + Send + Sync + Eq + Hash>(contents: T, weight: usize) -> Self {
        Self(Arc::new(Weighed { weight, contents }))
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        (&self.0.contents as &dyn Any).downcast_ref()
    }

    pub fn weight(&self) -> usize {
        self.0.weight
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.contents.equals(&other.0.contents)
    }
}

impl Hash for Opaque {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.contents.hash_into(hasher);
    }
}
