//! Plays a story for a player or a game, through JSON requests and replies.
