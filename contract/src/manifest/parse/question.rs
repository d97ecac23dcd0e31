//! The questions of a `decide` cell.

use super::{Field, KIND_UNITS};
use crate::manifest::{Question, QuestionKind, limits};
use crate::{Result, Text, Value};

pub(super) fn questions(field: Field<'_>, max_criteria: usize) -> Result<Vec<Question>> {
    let questions = field.object()?;
    if !(1..=limits::QUESTIONS).contains(&questions.map.len()) {
        return field.fail(format_args!(" requires 1..{} questions", limits::QUESTIONS));
    }
    let named = |(name, field)| {
        let name = Value::from(name);
        question(
            questions.describe(&name, "question name").text(limits::QUESTION_NAME_UNITS)?,
            field,
            max_criteria,
        )
    };
    questions.quoted_members().map(named).collect()
}

fn question(name: Text, field: Field<'_>, max_criteria: usize) -> Result<Question> {
    let question = field.object()?;
    let kind = match question.required("type")?.text(KIND_UNITS)?.as_str() {
        "noul" => QuestionKind::Noul,
        "choice" => QuestionKind::Choice,
        "score" => QuestionKind::Score,
        _ => return field.fail(".type must be noul, choice, or score"),
    };
    let instructions = question.required("instructions")?.text(limits::INSTRUCTIONS_UNITS)?;
    if instructions.is_empty() {
        return field.fail(".instructions must not be empty");
    }
    question.allow(&["type", "instructions", "criteria"])?;
    let criteria = match kind {
        QuestionKind::Noul => question.read("criteria", noul_criteria)?.flatten(),
        QuestionKind::Choice => Some(choice_criteria(question.required("criteria")?, max_criteria)?),
        QuestionKind::Score => Some(score_criteria(question.required("criteria")?, max_criteria)?),
    };
    Ok(Question { name, kind, instructions, criteria })
}

/// The criteria, unless they are empty.
fn noul_criteria(field: Field<'_>) -> Result<Option<Value>> {
    let criteria = field.closed(&["true", "false"])?;
    criteria.read("true", criterion)?;
    criteria.read("false", criterion)?;
    Ok((!criteria.map.is_empty()).then(|| field.value.clone()))
}

fn choice_criteria(field: Field<'_>, most: usize) -> Result<Value> {
    let criteria = field.object()?;
    check_count(field, criteria.map.len(), most)?;
    for (name, description) in criteria.quoted_members() {
        criteria.describe(&Value::from(name), "key").text(limits::QUESTION_NAME_UNITS)?;
        if !description.value.is_null() {
            criterion(description)?;
        }
    }
    Ok(field.value.clone())
}

fn score_criteria(field: Field<'_>, most: usize) -> Result<Value> {
    check_count(field, field.list()?.len(), most)?;
    field.items(criterion)?;
    Ok(field.value.clone())
}

fn check_count(criteria: Field<'_>, count: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&count) {
        return Ok(());
    }
    criteria.fail(format_args!(" requires 1..{most} entries"))
}

fn criterion(field: Field<'_>) -> Result<Text> {
    field.text(limits::CRITERION_UNITS)
}
