//! Translations: the texts of a world, and their PO catalogues.
