//! Gives a game its turns on the session's thread. The author's requests always come first.

use std::time::{Duration, Instant};

use super::Service;
use crate::host::Update;
use crate::host::game::{Deed, News};

/// A game's requests share a view for this long, as they can come far faster than frames are drawn.
const FRAME: Duration = Duration::from_millis(30);

impl Service {
    pub(super) fn hear_game(&mut self, news: News) {
        let Some(game) = &mut self.game else { return };
        game.hear(news, &mut self.workspace);
        self.expect_game();
    }

    pub(super) fn tell_game(&mut self, deed: Deed) {
        let Some(game) = &mut self.game else { return };
        game.tell(deed, &mut self.workspace);
        self.serve_at = Some(Instant::now());
    }

    /// One request at a time, so that the author never waits for more.
    pub(super) fn serve_game(&mut self) {
        let (Some(game), Some(_)) = (&mut self.game, self.serve_at.take()) else { return };
        let Some(request) = game.next_request(&mut self.workspace) else { return };
        if !std::mem::replace(&mut self.is_serving, true) {
            let _ = self.outbox.send(Update::Working(true));
        }
        game.serve(request, &mut self.workspace);
        self.expect_game();
    }

    pub(super) fn show_game(&mut self) {
        self.publish();
        let notice = self.game.as_mut().map(|game| game.take_notice());
        notice.into_iter().for_each(|notice| self.notify(notice));
        if std::mem::take(&mut self.is_serving) {
            self.post(Update::Working(false));
        }
    }

    fn expect_game(&mut self) {
        let now = Instant::now();
        self.serve_at = Some(now);
        self.show_at.get_or_insert(now + FRAME);
    }
}
