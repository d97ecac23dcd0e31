//! Making one text from another.

use std::borrow::Cow;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;

use super::trimmed;
use crate::Text;
use crate::expr::call::Call;
use crate::expr::cost::DECODED_BLOCK_BYTES;
use crate::expr::ops::Arity::Exactly;
use crate::expr::ops::Operator;
use crate::expr::{ExprErrorCode, Outcome};

pub(super) const OPERATORS: &[Operator] = &[
    Operator::new("unicodeUpper", Exactly(1), 2, |call| change_case(call, str::to_ascii_uppercase, upper)),
    Operator::new("unicodeLower", Exactly(1), 2, |call| change_case(call, str::to_ascii_lowercase, lower)),
    Operator::new("unicodeTrim", Exactly(1), 2, trim),
    Operator::new("replace", Exactly(3), 2, replace),
];

fn upper(text: &str) -> Cow<'_, str> {
    CaseMapper::new().uppercase_to_string(text, &LanguageIdentifier::UNKNOWN)
}

fn lower(text: &str) -> Cow<'_, str> {
    CaseMapper::new().lowercase_to_string(text, &LanguageIdentifier::UNKNOWN)
}

fn change_case(call: &mut Call, of_ascii: fn(&str) -> String, of_any: fn(&str) -> Cow<'_, str>) -> Outcome {
    let text: Text = call.argument(0)?;
    call.charge(text.len() / DECODED_BLOCK_BYTES)?;
    Ok(if text.is_ascii() { of_ascii(&text).into() } else { of_any(&text).as_ref().into() })
}

fn trim(call: &mut Call) -> Outcome {
    let text: Text = call.argument(0)?;
    call.charge_text(text.len())?;
    Ok(trimmed(&text).into())
}

fn replace(call: &mut Call) -> Outcome {
    let (text, from, to): (Text, Text, Text) = (call.argument(0)?, call.argument(1)?, call.argument(2)?);
    if from.is_empty() {
        return Err(call.explained_error(ExprErrorCode::Arg, "text to replace must be non-empty"));
    }
    call.charge_text(text.len() + from.len())?;
    let occurrences = text.matches(from.as_str()).count();
    call.charge(occurrences)?;
    let bytes = occurrences.saturating_mul(to.len()).saturating_add(text.len() - occurrences * from.len());
    call.limits().string_bytes.check(bytes)?;
    call.charge_text(bytes)?;
    Ok(text.replace(from.as_str(), &to).into())
}
