//! The editor's services for ink.
