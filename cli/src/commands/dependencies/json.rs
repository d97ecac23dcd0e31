//! `algal.source-dependencies.v1`.

use algal_compiler::{COMPILER_VERSION, PROFILE};
use algal_contract::admit::Graph;
use algal_contract::receipt::{Status, Work};
use algal_contract::{Digest, Map, Value, value};

use super::execution::Execution;
use super::project::{Call, interface};
use super::{Bundled, Report, direct_effects, transitive_effects};

pub(super) fn report(report: &Report) -> Value {
    let Report { project, calls, .. } = report;
    let units = project.units.iter().map(|(key, unit)| {
        value!({
            "source": key,
            "sourceDigest": unit.source_digest,
            "manifestDigest": unit.manifest_digest,
            "calledFromEntry": report.is_called(key),
        })
    });
    let modules = project.modules();
    let analysis =
        value!({ "maxAgentCalls": project.bounds.agent_calls, "requiredDepth": project.bounds.depth });
    let counts = value!({
        "sourceUnits": project.units.len(),
        "uniqueModules": modules.len(),
        "dependencyModules": modules.len() - 1,
        "occurrences": calls.len(),
        "compositionEdges": calls.len() - 1,
        "maxDepth": calls[0].at.graph.expansion().depth,
    });
    Value::of_present([
        ("contract", Some("algal.source-dependencies.v1".into())),
        ("entry", Some(project.entry.into())),
        ("sourceDigest", project.units.get(project.entry).map(|unit| unit.source_digest.into())),
        ("rootManifestDigest", Some(project.digest().into())),
        ("compilerVersion", Some(COMPILER_VERSION.into())),
        ("profile", Some(PROFILE.into())),
        ("analysis", Some(analysis)),
        ("counts", Some(counts)),
        ("sourceUnits", Some(units.collect())),
        ("modules", Some(modules.iter().map(|(&digest, graph)| module(report, digest, graph)).collect())),
        ("occurrences", Some(calls.iter().map(occurrence).collect())),
        ("bundle", report.bundle.as_ref().map(|held| bundle(held, project.digest()))),
        ("execution", report.execution.as_ref().map(|recorded| execution(recorded, calls))),
        ("estimate", report.estimate.then(|| estimate(calls))),
    ])
}

fn module(report: &Report, digest: Digest, graph: &Graph) -> Value {
    let manifest = graph.manifest();
    let units = report.project.units.iter().filter(|(_, unit)| unit.manifest_digest == digest);
    let sources: Vec<_> = units.map(|(key, _)| key).collect();
    value!({
        "manifestDigest": digest,
        "key": manifest.key(),
        "name": manifest.name(),
        "generated": sources.is_empty(),
        "sources": sources,
        "interface": interface(graph),
        "budgets": manifest.budgets().to_value(),
        "effects": {
            "direct": Value::from_iter(direct_effects(graph)),
            "transitive": Value::from_iter(transitive_effects(graph)),
        },
        "occurrences": report.calls.iter().filter(|call| call.at.graph.manifest() == manifest).count(),
    })
}

fn occurrence(Call { at, source, site }: &Call) -> Value {
    let caller = at.caller.as_ref().map(|caller| {
        let limit = if caller.kind == "repeat" { "maxRounds" } else { "maxItems" };
        Value::of_present([
            ("cellId", Some(Value::from(&caller.id))),
            ("kind", Some(if caller.iterations.is_some() { caller.kind } else { "call" }.into())),
            (limit, caller.iterations.map(Value::from)),
            ("source", site.as_ref().map(|site| Value::from(&site.source))),
            ("span", site.as_ref().map(|site| site.cell.span.to_value())),
        ])
    });
    Value::of_present([
        ("path", Some(Value::from(&at.path))),
        ("depth", Some(at.depth.into())),
        ("manifestDigest", Some(at.graph.manifest().digest().into())),
        ("generated", Some(source.is_none().into())),
        ("source", source.as_ref().map(Value::from)),
        ("caller", caller),
    ])
}

fn bundle(bundle: &Bundled, root: Digest) -> Value {
    value!({ "root": root, "manifests": bundle.manifests, "values": bundle.values, "unreachable": bundle.unreachable.clone() })
}

fn execution(execution: &Execution, calls: &[Call]) -> Value {
    let occurrences = calls.iter().zip(&execution.shares).map(|(call, share)| {
        let tally = |status: Status| {
            (status.as_str(), share.statuses.iter().filter(|ended| **ended == status).count())
        };
        let cells = [Status::Committed, Status::Skipped, Status::Failed, Status::Suspended].map(tally);
        Value::of_present([
            ("path", Some(Value::from(&call.at.path))),
            ("invocations", Some(share.invocations.into())),
            ("cells", Some(Map::from_iter(cells).into())),
            ("work", Some(value!({ "self": share.own, "inclusive": share.inclusive }))),
            ("effects", execution.log_is_whole.then(|| share.effects.into())),
        ])
    });
    value!({
        "receiptDigest": execution.receipt_digest,
        "outcome": execution.outcome.as_str(),
        "verification": "digest-bound",
        "work": work(execution.work),
        "occurrences": occurrences.collect::<Value>(),
    })
}

fn estimate(calls: &[Call]) -> Value {
    let occurrences = calls
        .iter()
        .map(|Call { at, .. }| value!({ "path": &at.path, "maxInvocations": at.max_runs, "maxWork": work(at.worst_in_all()) }));
    value!({ "basis": "static-structure", "occurrences": occurrences.collect::<Value>() })
}

fn work(work: Work) -> Value {
    value!({ "steps": work.steps, "agentCalls": work.agent_calls, "units": work.units })
}
