//! Why a cell failed, in the terms of the source.
//!
//! Each explanation is worked out from recorded values and kept only if it leads to the recorded failure.
//! `None` means that the receipt does not show enough, and the recorded message stands alone.

mod allowed;
mod assertion;
mod budget;
mod checked;
mod declared;
mod descend;
mod dialogue;
mod excess;
mod expression;
mod function;
mod history;
mod labels;
mod misfit;
mod model;
mod node;
mod operand;
mod query;
mod skipped;
mod surroundings;
mod tool;

use algal_contract::{Error, ErrorCode};

pub(super) use model::{of_attempt, of_suspension};
pub(super) use skipped::of_no_result;

use super::Explanation;
use super::run::Scene;
use algal_compiler::lower::{Body, Role};

pub(super) fn of_failure(scene: Scene, error: &Error) -> Option<Explanation> {
    let cell = scene.stop.cell;
    budget::spent(scene, error).or_else(|| match &cell.body {
        Body::Input(_) => declared::parameter(scene, error),
        Body::Child { .. } => declared::argument(scene, error),
        Body::Tool { .. } => tool::failure(scene, error),
        Body::Constant(_) => None,
        Body::Query => query::failure(scene, error),
        Body::Expr { .. } if cell.mark.role == Role::QueryRows => query::too_large(scene),
        Body::Model { .. } => model::failure(scene, error),
        Body::Expr { .. } if cell.mark.role == Role::DecisionCheck => model::refused_decision(scene),
        Body::Expr { .. } if cell.mark.role == Role::ToolArguments => dialogue::bad_arguments(scene),
        Body::Expr { program, .. } if matches!(cell.mark.role, Role::TurnCheck | Role::AnswerCheck) => {
            dialogue::refused_answer(scene, program, error)
        }
        Body::Expr { program, .. } if let Some(ty) = history::picked(scene) => {
            history::failure(scene, program, ty, error)
        }
        Body::Expr { .. } if error.code == ErrorCode::TypeMismatch => checked::value(scene, error),
        Body::Expr { program, .. } => expression::failure(scene, program, error),
    })
}
