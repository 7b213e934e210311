//! `clew serve`: the JSON protocol on standard input and output.

use std::io::{self, Write};

use super::Verdict;
use crate::debug::Session;
use crate::engine::Output;
use crate::host::Workspace;
use crate::host::lines::Lines;
use crate::host::protocol::{self, Envelope, Reply, Served};

pub(super) fn run(mut workspace: Workspace) -> anyhow::Result<Verdict> {
    let mut requests = Lines::new(io::stdin().lock());
    send(workspace.session()?, protocol::greeting)?;
    while !workspace.has_quit()
        && let Some(line) = requests.read()?
    {
        let served = Served::new(&mut workspace, Envelope::parse(line));
        send(workspace.session()?, |session, output| served.reply(session, output))?;
    }
    Ok(Verdict::Fine)
}

fn send(session: &mut Session, reply: impl FnOnce(&Session, &[Output]) -> Reply) -> io::Result<()> {
    let output: Vec<_> = session.take_output().map(|spoken| spoken.output).collect();
    let mut out = io::stdout().lock();
    out.write_all(reply(session, &output).line().as_bytes())?;
    out.flush()
}
