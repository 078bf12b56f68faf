//! Running several starts, and keeping the best.

use super::curve::{Curve, Ending};
use super::em_loop::EmLoop;
use crate::error::Error;

/// Is told a start's number, the number of starts, and the start's curve after every step.
pub type Report<'a> = dyn FnMut(usize, usize, &Curve) + 'a;

/// What a race gave.
pub struct Finish<'a> {
    pub curves: Vec<Curve>,
    /// The number of the best start, and its end.
    pub best: usize,
    pub winner: EmLoop<'a>,
}

/// Runs `count` starts. After `round` updates the worse half is dropped, and again after twice as
/// many, until two are left. With `None`, all run to their end.
pub fn race<'a>(
    count: usize,
    mut round: Option<usize>,
    start: impl Fn(usize) -> Result<EmLoop<'a>, Error>,
    report: &mut Report,
) -> Result<Finish<'a>, Error> {
    let mut curves = vec![Curve::default(); count];
    let mut alive = Vec::from_iter((0..count).map(|number| (number, None)));
    loop {
        let mut leaders: Vec<(usize, EmLoop)> = Vec::new();
        let kept = round.map_or(1, |_| alive.len().div_ceil(2));
        for (number, paused) in alive {
            let begin = || start(number).inspect(|new| report(number, count, &new.curve));
            let mut em_loop = paused.map_or_else(begin, Ok)?;
            while em_loop.curve.ending.is_none() && Some(em_loop.curve.updates()) != round {
                em_loop.advance()?;
                report(number, count, &em_loop.curve);
            }
            curves[number].clone_from(&em_loop.curve);
            // A later start must be better by more than the tolerance.
            let bar = em_loop.score() - em_loop.tolerance();
            let place = leaders.partition_point(|it| it.1.score() >= bar);
            leaders.insert(place, (number, em_loop));
            if let Some((last, _)) = leaders.drain(kept.min(leaders.len())..).next()
                && curves[last].ending.is_none()
            {
                curves[last].ending = Some(Ending::Dropped);
                report(last, count, &curves[last]);
            }
        }
        if round.is_none() {
            let (best, mut winner) = leaders.remove(0);
            winner.collapse.take().map_or(Ok(()), Err)?;
            return Ok(Finish {
                curves,
                best,
                winner,
            });
        }
        round = round.filter(|_| leaders.len() > 2).map(|it| 2 * it);
        leaders.sort_by_key(|(number, _)| *number);
        alive = Vec::from_iter(leaders.into_iter().map(|(number, it)| (number, Some(it))));
    }
}
