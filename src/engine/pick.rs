//! `pick`: runs the one option that suits the moment best.

use std::cmp::{Ordering, Reverse};

use super::error::{Locate, RunResult, raise};
use super::eval::Eval;
use super::executor::Executor;
use super::operators::described;
use super::{Candidate, Key, Listing, ListingKind, Obstacle};
use crate::world::{Pc, Pick, PickOption, Ticks, Value, WaitOption};

/// How an option that may run compares with the others. The greatest runs.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    priority: f64,
    /// The tests in its `if`.
    specificity: usize,
}

enum Standing {
    Spent,
    Resting(Ticks),
    Failing,
    Eligible(Rank),
}

fn standing(eval: Eval, option: &WaitOption, terms: &PickOption) -> RunResult<Standing> {
    if eval.reader.is_spent(option.once) {
        return Ok(Standing::Spent);
    }
    if !eval.holds(option.condition.as_ref())? {
        return Ok(Standing::Failing);
    }
    let left =
        terms.cooldown.as_ref().and_then(|_| eval.reader.get(Key::Cooldown(terms.name)).as_int());
    if let Some(left) = left.filter(|&left| left > 0) {
        return Ok(Standing::Resting(Ticks(left)));
    }
    let priority = eval.value(&terms.priority)?;
    let Some(priority) = priority.as_float() else {
        return raise(format!("a `priority` must be a number, not {}", described(&priority)));
    };
    let specificity = option.condition.as_ref().map_or(0, |condition| condition.clauses.len());
    Ok(Standing::Eligible(Rank { priority, specificity }))
}

fn standings(eval: Eval, pick: &Pick) -> RunResult<Vec<Standing>> {
    eval.reader.meter.spend(pick.wait.options.len() as u64 / 4)?;
    pick.options().map(|(option, terms)| standing(eval, option, terms).at(option.span)).collect()
}

/// When an option last ran, counted from 1 among those that have. One that never has is 0.
fn recency(recent: &Value, terms: &PickOption) -> usize {
    let is_it = |name: &Value| name.as_str() == Some(terms.name.as_str());
    recent.as_list().and_then(|names| names.iter().position(is_it)).map_or(0, |at| at + 1)
}

/// The winner's position, and its rank.
fn winner(eval: Eval, pick: &Pick, standings: &[Standing]) -> Option<(usize, Rank)> {
    let eligible = standings.iter().enumerate().filter_map(|(at, standing)| match standing {
        Standing::Eligible(rank) => Some((at, *rank)),
        _ => None,
    });
    let best = eligible
        .clone()
        .map(|(_, rank)| rank)
        .max_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal))?;
    let tied: Vec<_> = eligible.filter(|(_, rank)| *rank == best).collect();
    let recent = if pick.may_tie { eval.reader.get(Key::Recent(pick.name)) } else { Value::Nil };
    tied.into_iter().max_by_key(|&(at, _)| Reverse((recency(&recent, &pick.terms[at]), at)))
}

/// Gives where to go on, unless no option may run.
pub(super) fn run(exec: &mut Executor, pick: &Pick) -> RunResult<Option<Pc>> {
    let eval = exec.reader().eval();
    let Some((at, _)) = winner(eval, pick, &standings(eval, pick)?) else { return Ok(None) };
    let (option, terms) = (&pick.wait.options[at], &pick.terms[at]);
    let cooldown =
        terms.cooldown.as_ref().map(|time| eval.time(time)).transpose().at(option.span)?;
    exec.observer.took(option);
    if let Some(mark) = option.once {
        exec.write(Key::Once(mark), true.into())?;
    }
    if let Some(time) = cooldown {
        exec.write(Key::Cooldown(terms.name), Value::Int(time.0))?;
    }
    if pick.may_tie {
        let (key, name) = (Key::Recent(pick.name), Value::from(terms.name.as_str()));
        let mut recent = exec.reader().get(key).as_list().unwrap_or_default().to_vec();
        recent.retain(|other| *other != name);
        recent.push(name);
        exec.write(key, Value::list(recent))?;
    }
    Ok(Some(option.body))
}

/// Each option with the reason why it would lose now, if it would.
pub(super) fn explain(eval: Eval, pick: &Pick) -> RunResult<Vec<Candidate>> {
    let standings = standings(eval, pick)?;
    let winner = winner(eval, pick, &standings);
    let explain = |(at, standing): (usize, &Standing)| {
        let option = &pick.wait.options[at];
        let obstacle = match (standing, winner) {
            (Standing::Spent, _) => Some(Obstacle::new("it is `once`, and has run")),
            (Standing::Resting(left), _) => {
                Some(Obstacle::new(format!("its `cooldown` has {left} left")))
            }
            (Standing::Failing, _) => eval.obstacle(option.condition.as_ref()),
            (Standing::Eligible(own), Some((first, best))) if first != at => {
                let recent = eval.reader.get(Key::Recent(pick.name));
                Some(Obstacle::new(defeat(*own, best, recency(&recent, &pick.terms[at]) > 0)))
            }
            (Standing::Eligible(_), _) => None,
        };
        let listing = Listing::new(ListingKind::Automatic, &*option.key.label, String::new());
        Candidate::new(
            Listing { id: option.key.id.clone(), span: Some(option.span), ..listing },
            obstacle,
        )
    };
    Ok(standings.iter().enumerate().map(explain).collect())
}

fn defeat(own: Rank, best: Rank, has_run: bool) -> String {
    if own.priority < best.priority {
        format!("its priority is {}, and the winner's is {}", own.priority, best.priority)
    } else if own.specificity < best.specificity {
        format!(
            "its `if` has fewer tests than the winner's: {} against {}",
            own.specificity, best.specificity
        )
    } else if has_run {
        "it ties with the winner, and ran more recently".into()
    } else {
        "it ties with the winner, neither has run, and the winner comes first".into()
    }
}
