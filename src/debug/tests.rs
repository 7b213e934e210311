//! The debugger, driven through its commands.
