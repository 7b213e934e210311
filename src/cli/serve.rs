//! `clew serve`: the JSON protocol on standard input and output.

use std::io::{self, Write};

use super::Verdict;
use crate::debug::Session;
use crate::engine::Output;
use crate::host::Workspace;
use crate::host::lines::{Lines, envelope};
use crate::host::protocol::Protocol;

pub(super) fn run(mut workspace: Workspace) -> anyhow::Result<Verdict> {
    let mut requests = Lines::new(io::stdin().lock());
    let mut out = io::stdout().lock();
    let mut protocol = Protocol::default();
    let session = workspace.session()?;
    let opening = take_output(session);
    out.write_all(protocol.greeting(session, opening).line().as_bytes())?;
    while !workspace.has_quit() {
        // A game may be waiting for this reply, even with more requests on their way.
        out.flush()?;
        let Some(line) = requests.read()? else { break };
        let served = protocol.serve(&mut workspace, envelope(line));
        let session = workspace.session()?;
        let output = take_output(session);
        out.write_all(protocol.reply(served, session, output).line().as_bytes())?;
    }
    out.flush()?;
    Ok(Verdict::Fine)
}

fn take_output(session: &mut Session) -> Vec<Output> {
    session.take_output().map(|delivered| delivered.output).collect()
}
