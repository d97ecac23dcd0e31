//! Days of the Gregorian calendar, written `YYYY-MM-DD`.

use jiff::SignedDuration;
use jiff::civil::Date;

use crate::Text;
use crate::expr::call::Call;
use crate::expr::ops::Arity::Exactly;
use crate::expr::ops::Operator;
use crate::expr::{ExprErrorCode, Outcome};

const DAY: SignedDuration = SignedDuration::from_hours(24);

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("daysBetween", Exactly(2), 8, days_between),
    Operator::new("addDays", Exactly(2), 8, add_days),
];

fn days_between(call: &mut Call) -> Outcome {
    let (from, to): (Text, Text) = call.pair()?;
    let apart = date(call, 0, &from)?.duration_until(date(call, 1, &to)?);
    Ok((apart.as_secs() / DAY.as_secs()).into())
}

fn add_days(call: &mut Call) -> Outcome {
    let (start, days): (Text, f64) = call.pair()?;
    let (start, days) = (date(call, 0, &start)?, call.whole(days, "days")?);
    let end = i32::try_from(days).ok().and_then(|days| start.checked_add(DAY * days).ok());
    match end.filter(|end| end.year() >= 1) {
        Some(end) => Ok(end.to_string().into()),
        None => Err(call.explained_error(ExprErrorCode::Arg, "result must be in the years 0001 to 9999")),
    }
}

fn date(call: &Call, position: usize, text: &str) -> Outcome<Date> {
    // The library reads other spellings too, but writes only this one.
    let parsed = (text.len() == "YYYY-MM-DD".len()).then(|| text.parse::<Date>().ok()).flatten();
    parsed.filter(|date| date.year() >= 1 && date.to_string() == text).ok_or_else(|| {
        call.explained_error(
            ExprErrorCode::Arg,
            &format!("arg {position} must be a date, written YYYY-MM-DD"),
        )
    })
}
