//! The `rules` target on seeded programs, whole and damaged, so that its properties are tested without libFuzzer.

use fastrand::Rng;

const RELATIONS: [(&str, usize); 5] = [("p", 1), ("depends_on", 2), ("on", 0), ("wide_", 8), ("null", 1)];
const VARIABLES: [&str; 6] = ["X", "Any_1", "_2", "Constructor", "Long_Name_For_A_Service", "__proto__"];
const OTHER_TERMS: [&str; 8] = ["_", "a", "not", "null", "-0", "1.50e+3", r#""%\"), q(X""#, "\"é😀\""];
const GAPS: [&str; 10] = ["", "", "", "", " ", "\n", "\r\n\r\n", "\r", " % one \n", "\n\n%% two\r\n\n"];
const DAMAGE: [&str; 12] = [".", ",", "(", ")", ":-", "?-", "\"", "'", "not ", "Y", "é", "\u{feff}"];

#[test]
fn what_is_accepted_compiles_validates_and_formats() {
    let (_, target, _) = algal_fuzz::TARGETS.iter().find(|(name, ..)| *name == "rules").unwrap();
    let mut random = Rng::with_seed(21);
    for _ in 0..400 {
        let mut tokens = program(&mut random);
        let whole = spaced(&tokens, &mut random);
        assert!(algal_compiler::datalog::read(&whole).query.is_some(), "{whole}");
        target(whole.as_bytes());
        for _ in 0..3 {
            let at = random.usize(..tokens.len());
            tokens[at] = random.choice(DAMAGE.into_iter().chain([""; 6]).collect::<Vec<_>>()).unwrap();
            target(spaced(&tokens, &mut random).as_bytes());
        }
    }
}

fn program(random: &mut Rng) -> Vec<&'static str> {
    let anything = [&VARIABLES[..], &OTHER_TERMS].concat();
    let mut clauses = vec![[vec!["?-"], literal(&anything, random), vec!["."]].concat()];
    for _ in 0..random.usize(..5) {
        let body: Vec<_> = (0..random.usize(1..=8)).map(|_| literal(&anything, random)).collect();
        let body = body.join(&",");
        let bound: Vec<_> = VARIABLES.into_iter().filter(|it| body.contains(it)).chain(["a"]).collect();
        clauses.push([literal(&bound, random), vec![":-"], body, vec!["."]].concat());
    }
    random.shuffle(&mut clauses);
    clauses.concat()
}

fn literal(terms: &[&'static str], random: &mut Rng) -> Vec<&'static str> {
    let (relation, arity) = random.choice(RELATIONS).unwrap();
    let terms: Vec<_> = (0..arity).map(|_| vec![*random.choice(terms).unwrap()]).collect();
    if arity == 0 && random.bool() {
        return vec![relation];
    }
    [vec![relation, "("], terms.join(&","), vec![")"]].concat()
}

fn spaced(tokens: &[&str], random: &mut Rng) -> String {
    let gaps = if random.bool() { &GAPS[..] } else { &GAPS[..6] };
    tokens.iter().flat_map(|token| [*random.choice(gaps).unwrap(), *token]).collect()
}
