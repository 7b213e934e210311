//! The C library: four functions around a [`Player`]. `clew.h`, beside this file, is their reference.
//!
//! `cargo rustc --lib --release --no-default-features --crate-type cdylib` builds it.

#![allow(unsafe_code, reason = "C passes raw pointers")]

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use crate::engine::{Refusal, RefusalCode};
use crate::player::{self, Player, refusal_alone};

/// `None` after a panic, which may have left the player in any state.
pub struct ClewStory(Option<Player>);

/// Starts a story, or returns null. Either way `*reply` gets the first reply.
///
/// # Safety
/// `options` is null or ends with a zero byte. `reply` is null or can be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clew_open(
    options: *const c_char,
    reply: *mut *mut c_char,
) -> *mut ClewStory {
    // SAFETY: the caller promises this of `options`.
    let options = unsafe { text(options) };
    let opened = catch(|| {
        let mut player = player::open(options?)?;
        Ok((player.greeting(), Box::new(ClewStory(Some(player)))))
    });
    let (first, story) = match opened {
        Ok((greeting, story)) => (greeting, Box::into_raw(story)),
        Err(refusal) => (refusal_alone(&refusal), ptr::null_mut()),
    };
    if !reply.is_null() {
        // SAFETY: the caller promises that a `reply` which is not null can be written to.
        unsafe { reply.write(into_c(first)) };
    }
    story
}

/// Carries out a request, and returns its reply.
///
/// # Safety
/// `story` is null, or is open and not in use on another thread. `request` is null or ends with a
/// zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clew_request(
    story: *mut ClewStory,
    request: *const c_char,
) -> *mut c_char {
    // SAFETY: the caller promises this of both.
    let (story, request) = unsafe { (story.as_mut(), text(request)) };
    let reply = catch(|| {
        let ClewStory(slot) = story.ok_or_else(|| bad("The story is null."))?;
        let mut player =
            slot.take().ok_or_else(|| bad("This story has failed. Open a new one."))?;
        let reply = match request {
            Ok(text) => player.request(text),
            Err(refusal) => player.answer(refusal.into()),
        };
        *slot = Some(player);
        Ok(reply)
    });
    into_c(reply.unwrap_or_else(|refusal| refusal_alone(&refusal)))
}

/// Frees a reply.
///
/// # Safety
/// `reply` is null, or came from this library and has not been changed or freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clew_free(reply: *mut c_char) {
    if !reply.is_null() {
        // SAFETY: every reply comes from `CString::into_raw`.
        drop(unsafe { CString::from_raw(reply) });
    }
}

/// Frees a story.
///
/// # Safety
/// `story` is null, or is open and is never used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clew_close(story: *mut ClewStory) {
    if !story.is_null() {
        // SAFETY: every story comes from `Box::into_raw`.
        let story = unsafe { Box::from_raw(story) };
        drop(catch_unwind(AssertUnwindSafe(|| drop(story))));
    }
}

/// # Safety
/// `pointer` is null, or ends with a zero byte and outlives the result.
unsafe fn text<'a>(pointer: *const c_char) -> Result<&'a str, Refusal> {
    if pointer.is_null() {
        return Err(bad("The text is null."));
    }
    // SAFETY: the caller promises this of a pointer that is not null.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    let text = text.map_err(|cause| bad(&format!("This is not UTF-8 text: {cause}.")))?;
    Ok(text.trim_start_matches('\u{feff}'))
}

/// JSON escapes a zero byte, so a reply never holds one.
fn into_c(reply: String) -> *mut c_char {
    CString::new(reply).unwrap_or_default().into_raw()
}

/// Keeps a panic from unwinding into C.
fn catch<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(bad(&format!("Clew has failed, which is a bug in it ({cause}). Open the story again.")))
    })
}

fn bad(message: &str) -> Refusal {
    RefusalCode::BadRequest.because(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_refusal() {
        let refusal = catch::<()>(|| panic!("out of {}", "string")).unwrap_err();
        assert!(refusal.message.contains("out of string"));
    }
}
