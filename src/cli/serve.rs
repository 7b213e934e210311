//! `clew serve`: the JSON protocol on standard input and output.

use std::io::{self, BufWriter, Write};

use super::Verdict;
use crate::host::protocol::{self, Envelope, Reply};
use crate::host::{Workspace, lines};

pub(super) fn run(mut workspace: Workspace) -> anyhow::Result<Verdict> {
    let (mut input, mut out) = (io::stdin().lock(), BufWriter::new(io::stdout().lock()));
    send(&protocol::greeting(workspace.session()?), &mut out)?;
    while !workspace.has_quit()
        && let Some(line) = lines::read_line(&mut input)?
    {
        send(&protocol::respond(&mut workspace, Envelope::parse(line))?, &mut out)?;
    }
    Ok(Verdict::Fine)
}

fn send(reply: &Reply, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, reply)?;
    writeln!(out)?;
    out.flush()
}
