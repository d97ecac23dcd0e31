//! The drawings show what the trace holds, and a player's text stays text.

use platonik::genome::{Genome, STARTERS};
use platonik::organism::{Organism, Origin};
use platonik::trial::{Experiment, Purpose, Trial};
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::lab::Lab;

/// The names of a well-formed document's elements.
fn elements(svg: &str) -> Vec<String> {
    let (mut reader, mut names) = (Reader::from_str(svg), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => names.push(tag.name().as_ref().to_owned()),
            Event::Eof => return names,
            _ => {}
        }
    }
}

#[test]
fn both_drawings_have_every_frame_with_its_wound_and_its_measures() {
    let lab = Lab::new();
    lab.ok("run moth");
    let observe = "observe trial-1 --case train-1-cell --rows 99";
    let (seen, text) = (lab.ok(&format!("{observe} --svg line.svg")), lab.text(observe));
    let frames = seen["frames"].as_array().unwrap();
    assert_eq!(frames[frames.len() - 1]["values"], seen["outcome"]["values"]);
    assert_eq!(frames[frames.len() - 1]["fuel"], seen["outcome"]["fuel"]);
    for (frame, row) in frames.iter().zip(text.lines().skip(1)) {
        let values: Vec<u64> = serde_json::from_value(frame["values"].clone()).unwrap();
        let policies = frame["policies"].as_str().unwrap();
        let in_order: usize =
            (0..12).map(|at| values[..at].iter().filter(|it| **it <= values[at]).count()).sum();
        let alike = policies.as_bytes().windows(2).filter(|pair| pair[0] == pair[1]).count();
        let cell = |(at, value): (usize, &u64)| {
            if frame["wounded_place"] == at { format!("[{value}]") } else { value.to_string() }
        };
        let cells: Vec<_> = values.iter().enumerate().map(cell).collect();
        let expected = format!(
            "{} {} {policies} {}% {}%",
            frame["sweep"],
            cells.join(" "),
            in_order * 100 / 66,
            alike * 100 / 11
        );
        assert_eq!(row.replace("[ ", "[").split_whitespace().collect::<Vec<_>>().join(" "), expected);
    }

    let (svg, wounded) =
        (lab.read("line.svg"), frames.iter().filter(|it| !it["wounded_place"].is_null()).count());
    assert!(wounded > 0 && elements(&svg).iter().filter(|it| *it == "rect").count() > 2 * 12 * frames.len());
    assert_eq!(svg.matches("class=\"wound\"").count(), 2 * wounded + 1, "in two panels and the key");
    assert_eq!(lab.ok("observe trial-1 --rows 2")["frames"].as_array().unwrap().len(), 2);

    let coloured = lab.command(observe).env("CLICOLOR_FORCE", "1").output().unwrap().stdout;
    assert!(String::from_utf8(coloured).unwrap().contains("\x1b[38;2;") && !text.contains('\x1b'));
}

#[test]
fn a_name_stays_text_in_svg() {
    let name = "<script>&\u{1}</script>";
    let genome = Genome::admit(name, name, STARTERS[0].1).unwrap();
    let organisms = vec![Organism::uniform(genome, Origin::Written {}, &[]).unwrap()];
    let experiment =
        Experiment::new(name, Purpose::Run { suite: "wound-long".into() }, 7, organisms, Some(30_000));
    let mut trial = Trial { experiment: experiment.unwrap(), outcomes: Vec::new() };
    trial.advance(|_| std::ops::ControlFlow::Continue(())).unwrap();
    let svg = platonik::picture::svg(&trial.trace(0).unwrap().unwrap(), name);
    assert!(!elements(&svg).contains(&"script".into()) && svg.contains("&lt;script&gt;&amp;\u{fffd}"));
}

#[test]
fn a_players_text_cannot_steer_a_terminal() {
    let lab = Lab::new();
    lab.add("noisy", "{ assert a > 0 else \"\\u001b[2J\" yield { swap: \"none\" } } // \x1b[2J");
    lab.ok("run noisy");
    let note = "note sorted --trial trial-1 --case train-1-cell --remark '\x1b[2J'";
    for line in ["inspect noisy", "observe trial-1 --view stall", note, "inspect '\x1b[2J'"] {
        let output = lab.command(line).env("CLICOLOR_FORCE", "1").output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains("\\u{1b}[2J") && !printed.contains("\x1b[2J"), "{line}: {printed}");
    }
}
