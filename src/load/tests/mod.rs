//! Tests of the loader, on worlds written here.
