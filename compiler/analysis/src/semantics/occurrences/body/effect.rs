//! The words and shapes of effects and calls.

use algal_compiler::hir::{Callee, DecideForm, Effect, ExprId, Name, Over};
use algal_compiler::imports;
use algal_contract::dialogue::WITHIN;

use super::Body;
use crate::semantics::occurrences::NameKind;
use crate::semantics::occurrences::file::{Asker, Offered};
use crate::semantics::occurrences::shape::Shape;

impl Body<'_, '_> {
    pub(super) fn effect(&mut self, id: ExprId, effect: &Effect) -> Shape {
        match effect {
            Effect::Decide { context, form, .. } => {
                let (decision, answer) = self.decision(id, form);
                self.ask(id, &[("context", self.of(*context))], answer, Vec::new());
                decision
            }
            Effect::Generate { instruction, context, output, dialogue, .. } => {
                let answer = match output {
                    Some(output) => self.walker.declared(&output.ty),
                    None => self.blank(),
                };
                let input = [("instruction", self.of(*instruction)), ("context", self.of(*context))];
                self.dialogue(id, dialogue, input.into(), answer)
            }
            Effect::Approve { context, within, .. } => {
                let answer = self.blank();
                self.inspect(within.as_slice(), id);
                let deadline = within.map(|within| (WITHIN, self.of(within)));
                let input: Vec<_> = [("context", self.of(*context))].into_iter().chain(deadline).collect();
                self.ask(id, &input, answer, Vec::new())
            }
            Effect::Call { callee, arguments, over } => self.call(callee, *arguments, over.as_ref()),
            Effect::Try { body, error, fallback } => {
                if let Some(error) = error {
                    let fields = [("code", self.blank()), ("message", self.blank())];
                    let failure = self.built_in(id, &fields);
                    self.bind(*error, failure);
                }
                self.either([*body, *fallback])
            }
            Effect::Loop { item, over, body } => {
                let each = self.item(over.list);
                self.bind(*item, each);
                self.walker.graph.list(self.exprs[body.0])
            }
            Effect::Repeat(repeat) => {
                let declared = self.walker.declared(&repeat.annotation.ty);
                for value in [declared, self.of(repeat.start), self.of(repeat.body)] {
                    self.bind(repeat.state, value);
                }
                let done = self.blank();
                self.built_in(id, &[("value", declared), ("done", done)])
            }
        }
    }

    /// The shapes of a decision, and of what a test answers it with.
    fn decision(&mut self, id: ExprId, form: &DecideForm) -> (Shape, Shape) {
        let labels: Vec<&Name> = match form {
            DecideForm::Choice(choices) => choices.iter().map(|(label, _)| label).collect(),
            DecideForm::Score(levels) => levels.iter().collect(),
            DecideForm::Missing | DecideForm::Noul => return (self.blank(), self.blank()),
        };
        let number = self.blank();
        let words: Vec<usize> =
            labels.iter().map(|label| self.walker.named(self.file, label, NameKind::Label)).collect();
        let probabilities = self.walker.graph.record(words.iter().map(|word| (*word, number)));
        let value = self.walker.graph.one_of(words);
        // A score has no `value` to select, but `.probability(…)` finds its labels there.
        let fields =
            [("value", value), ("probabilities", probabilities), ("score", number), ("confidence", number)];
        let is_choice = matches!(form, DecideForm::Choice(_));
        let decision = self.built_in(id, &fields);
        (decision, if is_choice { value } else { decision })
    }

    /// Offers an effect to tests, under the name of the nearest `let` or else of the program.
    pub(super) fn ask(
        &mut self,
        id: ExprId,
        input: &[(&str, Shape)],
        answer: Shape,
        offers: Vec<Offered>,
    ) -> Shape {
        let owner = match (self.module.let_around(id), &self.module.program) {
            (Some(statement), _) => self.bindings[statement.binding.0].0,
            (None, Some(program)) => self.walker.named(self.file, &program.name, NameKind::Program),
            (None, None) => return answer,
        };
        let input = self.built_in(id, input);
        self.askers.push(Asker { offers, ..Asker::new(owner, input, answer) });
        answer
    }

    /// Notes one use of a tool or a program, whose effects tests can then name.
    pub(super) fn callee(&mut self, callee: &Callee) -> Offered {
        let (origin, text) = (self.at(callee.name.loc), &callee.name.text);
        let alias = callee.import.and_then(|index| Some((index, self.module.imports[index].alias.as_ref()?)));
        let (word, ports) = if let Some(tool) = callee.tool.map(|index| &self.module.tools[index]) {
            let word = self.walker.named(self.file, &tool.name, NameKind::Tool);
            self.walker.refer(origin, word);
            (word, Some(self.walker.tool(self.file, tool)))
        } else if let Some((index, alias)) = alias {
            let word = self.walker.named(self.file, alias, NameKind::Alias);
            self.walker.refer(origin, word);
            let target = imports::linked(self.walker.db, self.file, index);
            let mut ports = target.and_then(|target| self.walker.instance(target));
            ports.iter_mut().flat_map(|ports| &mut ports.askers).for_each(|asker| asker.path.insert(0, word));
            (word, ports)
        } else {
            (self.walker.mention(text, origin, NameKind::Alias), None)
        };
        let ports = ports.unwrap_or_else(|| self.walker.no_ports());
        self.askers.extend(ports.askers);
        Offered { word, arguments: ports.arguments, result: ports.result }
    }

    fn call(&mut self, callee: &Callee, arguments: ExprId, over: Option<&Over>) -> Shape {
        let ports = self.callee(callee);
        self.walker.graph.unify(ports.arguments, self.of(arguments));
        let Some(over) = over else { return ports.result };
        if let Some(name) = &over.parameter {
            let word = self.walker.mention(&name.text, self.at(name.loc), NameKind::Parameter);
            let (parameter, item) = (self.walker.graph.field(ports.arguments, word), self.item(over.list));
            self.walker.graph.unify(parameter, item);
        }
        self.walker.graph.list(ports.result)
    }
}
