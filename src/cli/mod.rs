//! The command line: its arguments, and one module for each subcommand.

mod check;
mod explore;
mod export;
mod map;
mod new;
mod play;
mod run;
mod script;
mod serve;
mod strings;
mod test;
mod verdict;
mod world;

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use clap::{Args, CommandFactory, Parser, Subcommand};

pub use self::verdict::Verdict;
pub use self::world::{Played, load, open};
use crate::engine::{Limits, Settings};
use crate::host::samples::Sample;
use crate::language;
use crate::source::printable;
use crate::studio;

/// A terminal studio for writing and debugging interactive stories in WDL++, ink and Lua.
#[derive(Parser)]
#[command(name = "clew", version, subcommand_negates_reqs = true)]
struct Cli {
    /// The world to open in the studio: a .json, .wdl or .ink file, a folder, or a .wdz zip
    #[arg(group = "opened")]
    world: Option<PathBuf>,
    /// Open your own copy of a built-in sample
    #[arg(long, value_name = "NAME", ignore_case = true, group = "opened")]
    sample: Option<Sample>,
    /// Start without the timeline, breakpoints and unsaved text of the last visit
    #[arg(long)]
    fresh: bool,
    /// Let a game connect on this loopback port and drive the story
    #[arg(long, value_name = "PORT", requires = "opened")]
    listen: Option<u16>,
    /// Open at the end of this playthrough, such as a player's report, with its whole history
    #[arg(long, value_name = "FILE", requires = "opened")]
    replay: Option<PathBuf>,
    /// Play in this language, which is translated in `locale/NAME.po`
    #[arg(long, value_name = "NAME", requires = "opened")]
    locale: Option<String>,
    #[command(flatten)]
    story: StoryArgs,
    #[command(subcommand)]
    subcommand: Option<Subcommands>,
}

#[derive(Args)]
#[command(next_help_heading = "Running a story")]
struct StoryArgs {
    /// The seed that decides every roll [default: 0, or a random one for `play` and `export`]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// The blocks and Lua lines that one input may run
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::default().steps)]
    max_steps: u64,
    /// The calls that may be running at once
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::default().depth)]
    max_depth: usize,
    /// What one input may say, emit and print
    #[arg(long, global = true, value_name = "BYTES", default_value_t = Limits::default().output)]
    max_output: usize,
    /// What the story's values, and each Lua call, may take
    #[arg(long, global = true, value_name = "BYTES", default_value_t = Limits::default().memory)]
    max_memory: usize,
}

#[derive(Subcommand)]
enum Subcommands {
    /// Play the story alone, with undo and saves
    Play(play::Options),
    /// Play and debug in plain lines, for pipes and screen readers
    Run(Played),
    /// Speak the JSON protocol on standard input and output
    Serve(Played),
    /// Report every error and warning in a world
    Check(check::Options),
    /// Write a starter world, or a copy of a sample
    New(new::Options),
    /// Draw the rooms, or the flow between actions
    Map(map::Options),
    /// Print a JSON Schema of world files, for other editors
    Schema,
    /// Run the playthroughs in a world's `tests` folder
    Test(test::Options),
    /// Search every way to play, for endings, faults, softlocks and content that never runs
    Explore(explore::Options),
    /// Write the story as one web page that plays offline
    Export(export::Options),
    /// List the texts to translate, update a PO file, or pin ids
    Strings(strings::Options),
    /// Write each speaker's lines, for actors
    Script(script::Options),
    /// Print a script that completes Clew's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the `clew` command with this process's arguments.
pub fn main() -> ExitCode {
    match dispatch(parse()) {
        Ok(Verdict::Fine) => ExitCode::SUCCESS,
        Ok(Verdict::Findings) => ExitCode::from(1),
        // Whoever was reading has seen enough, as `head` has.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "clew: {}", printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

/// `clew play`, with no world after it, opens a folder of that name, as it did before there was such
/// a subcommand. So do the others that came later.
fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let is_world = |arg: &PathBuf| {
            ["play", "export", "strings", "script"].iter().any(|it| arg.as_os_str() == *it)
                && arg.exists()
        };
        let args = std::env::args_os().map(PathBuf::from);
        let args = args.map(|arg| if is_world(&arg) { Path::new(".").join(arg) } else { arg });
        let retried = error.use_stderr().then(|| Cli::try_parse_from(args).ok()).flatten();
        retried.unwrap_or_else(|| error.exit())
    })
}

fn dispatch(
    Cli { world, sample, fresh, listen, replay, locale, story, subcommand }: Cli,
) -> anyhow::Result<Verdict> {
    let StoryArgs {
        seed,
        max_steps: steps,
        max_depth: depth,
        max_output: output,
        max_memory: memory,
    } = story;
    let settings =
        Settings { seed: seed.unwrap_or(0), limits: Limits { steps, depth, output, memory } };
    let Some(subcommand) = subcommand else {
        let world = sample.as_ref().map(Sample::unpack).transpose()?.or(world);
        return studio::run(studio::Options { world, settings, fresh, listen, replay, locale })
            .map(|()| Verdict::Fine);
    };
    if world.is_some() || sample.is_some() || fresh || replay.is_some() || locale.is_some() {
        bail!(
            "a world, `--sample`, `--fresh`, `--listen`, `--replay` and `--locale` before a subcommand are for the studio; see `clew --help`"
        );
    }
    match subcommand {
        Subcommands::Play(options) => {
            let seed = seed.unwrap_or_else(|| getrandom::u32().unwrap_or(0).into());
            play::run(&options, Settings { seed, ..settings })
        }
        Subcommands::Run(world) => run::run(open(&world, settings)?),
        Subcommands::Serve(world) => serve::run(open(&world, settings)?),
        Subcommands::Check(options) => check::run(&options),
        Subcommands::New(options) => new::run(&options),
        Subcommands::Map(options) => map::run(&options),
        Subcommands::Schema => {
            writeln!(io::stdout(), "{:#}", language::schema())?;
            Ok(Verdict::Fine)
        }
        Subcommands::Explore(options) => explore::run(&options, settings),
        Subcommands::Test(options) => test::run(&options, settings),
        Subcommands::Export(options) => export::run(&options, seed, settings.limits),
        Subcommands::Strings(options) => strings::run(&options),
        Subcommands::Script(options) => script::run(&options),
        Subcommands::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "clew", &mut script);
            io::stdout().write_all(&script)?;
            Ok(Verdict::Fine)
        }
    }
}
