//! One graph, with a place for each of its cards and a way for each of its edges.

use super::card::Card;
use super::label::{self, Label, Style, escape};
use super::{rows, shape};
use crate::layout::{self, Item, Layout, Link, Point, Route, Size};
use crate::view::{Edge, EdgeKind, Graph};

const CAPTION_COLUMNS: usize = 26;
const CAPTION_PADDING: Point = Point { x: 5.0, y: 1.0 };

pub(super) struct Scene<'a> {
    graph: &'a Graph,
    cards: Vec<Card<'a>>,
    captions: Vec<Vec<Label>>,
    layout: Layout,
}

impl<'a> Scene<'a> {
    pub(super) fn of(graph: &'a Graph) -> Scene<'a> {
        let cards: Vec<Card> = graph.nodes.iter().map(Card::of).collect();
        let caption = |edge: &Edge| Label::wrapped(&edge.caption, Style::Caption, CAPTION_COLUMNS, 2);
        let captions: Vec<_> = graph.edges.iter().map(caption).collect();
        let rows = rows::rows(graph, &cards.iter().map(|card| card.size.width).collect::<Vec<_>>());
        let items: Vec<Item> =
            cards.iter().zip(rows).map(|(card, rank)| Item { size: card.size, rank }).collect();
        let link = |(edge, caption): (&Edge, &Vec<Label>)| Link {
            from: edge.from,
            to: edge.to,
            style: edge.kind as usize,
            caption: (!caption.is_empty()).then(|| caption_size(caption)),
        };
        let links: Vec<Link> = graph.edges.iter().zip(&captions).map(link).collect();
        Scene { graph, layout: layout::arrange(&items, &links), cards, captions }
    }

    pub(super) fn size(&self) -> Size {
        self.layout.size
    }

    pub(super) fn write(&self, origin: Point, svg: &mut String) {
        let moved = |point: &Point| Point { x: origin.x + point.x, y: origin.y + point.y };
        for ((edge, caption), Route { points, caption: corner }) in
            self.graph.edges.iter().zip(&self.captions).zip(&self.layout.routes)
        {
            let class = match edge.kind {
                EdgeKind::Data => "data",
                EdgeKind::Guard => "guard",
                EdgeKind::Failure => "failure",
            };
            *svg += &format!("<g class=\"edge {class}\"><title>{}</title>", escape(&self.spoken(edge)));
            *svg += &shape::arrow(&points.iter().map(moved).collect::<Vec<_>>(), edge.kind);
            if let Some(corner) = corner.as_ref().map(moved) {
                *svg += &shape::rectangle("tag", corner, caption_size(caption), 4.0);
                label::write_all(
                    caption,
                    Point { x: corner.x + CAPTION_PADDING.x, y: corner.y + CAPTION_PADDING.y },
                    svg,
                );
            }
            *svg += "</g>\n";
        }
        for (index, (card, corner)) in self.cards.iter().zip(&self.layout.corners).enumerate() {
            let incoming = self.graph.edges.iter().filter(|edge| edge.to == index);
            let mut needs: Vec<&str> = incoming.map(|edge| self.graph.nodes[edge.from].name()).collect();
            needs.dedup();
            card.write(moved(corner), &needs, svg);
        }
    }

    fn spoken(&self, edge: &Edge) -> String {
        let condition = if edge.kind == EdgeKind::Data { "" } else { &edge.caption };
        let (from, to) = (&self.graph.nodes[edge.from], &self.graph.nodes[edge.to]);
        let ends = match &edge.wire {
            Some((wire, _)) if from.origin.is_none() => format!("{} to {}", wire.from, wire.to),
            _ => format!("{} to {}", from.name(), to.name()),
        };
        format!("{ends} {condition}").trim_end().to_owned()
    }
}

fn caption_size(caption: &[Label]) -> Size {
    let Size { width, height } = label::extent(caption);
    Size { width: ((width / 2.0).ceil() + CAPTION_PADDING.x) * 2.0, height: height + 2.0 * CAPTION_PADDING.y }
}
