//! Taking the images out of a request's data, to be sent beside its text.

use algal_contract::image::Image;
use algal_contract::{Map, Value};

/// An image or a PDF that goes with a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// Its digest and its kind.
    pub image: Image,
    /// Its place among those of the request, from 1.
    pub number: usize,
}

impl Attachment {
    /// Whether it is a document, and no picture.
    pub fn is_pdf(&self) -> bool {
        self.image.media_type == "application/pdf"
    }

    /// What stands for it in the text, and just before it in the message.
    pub fn label(&self) -> String {
        format!("[{} {}]", if self.is_pdf() { "PDF" } else { "image" }, self.number)
    }
}

/// The images of one request, each once.
#[derive(Default)]
pub(crate) struct Gallery {
    all: Vec<Attachment>,
    taken: usize,
    /// Whether the model may have to write an image's value, and so must see it.
    shows_values: bool,
}

impl Gallery {
    pub(crate) fn new(shows_values: bool) -> Gallery {
        Gallery { shows_values, ..Gallery::default() }
    }

    /// The value with a label for each image in it.
    pub(crate) fn labelled(&mut self, value: &Value) -> Value {
        match (value, Image::from_value(value)) {
            (_, Some(image)) => self.label(image).into(),
            (Value::List(items), _) => items.iter().map(|item| self.labelled(item)).collect(),
            (Value::Map(fields), _) => {
                let fields = fields.iter_written().map(|(name, field)| (name.clone(), self.labelled(field)));
                fields.collect::<Map>().into()
            }
            _ => value.clone(),
        }
    }

    fn label(&mut self, image: Image) -> String {
        let at = self.all.iter().position(|known| known.image.digest == image.digest).unwrap_or_else(|| {
            self.all.push(Attachment { image, number: self.all.len() + 1 });
            self.all.len() - 1
        });
        let label = self.all[at].label();
        match self.shows_values {
            true => format!("{label} (image: {}, media_type: {})", image.digest, image.media_type),
            false => label,
        }
    }

    /// Those first seen since this was last asked.
    pub(crate) fn take_new(&mut self) -> Vec<Attachment> {
        let start = std::mem::replace(&mut self.taken, self.all.len());
        self.all[start..].to_vec()
    }

    pub(crate) fn into_all(self) -> Vec<Attachment> {
        self.all
    }
}
