//! The built-in functions. All are pure.

use crate::types::Kind;

#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub name: &'static str,
    /// Its operator in the expression language.
    pub operator: &'static str,
    pub parameters: &'static [(&'static str, Kind)],
    /// The last parameter can be given more than once.
    pub variadic: bool,
    pub gives: Gives,
    pub doc: &'static str,
}

/// How its value is represented. The checker often knows more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    Number,
    Boolean,
    Text,
    Texts,
    /// A list with the item type of the first argument.
    SameItems,
    List,
    Json,
}

macro_rules! functions {
    ($($name:ident = $operator:ident ($($parameter:ident: $kind:ident),+ $(; $more:tt)?) -> $gives:ident $doc:literal)*) => {
        pub static FUNCTIONS: &[Function] = &[$(Function {
            name: stringify!($name),
            operator: stringify!($operator),
            parameters: &[$((stringify!($parameter), Kind::$kind)),+],
            variadic: !stringify!($($more)?).is_empty(),
            gives: Gives::$gives,
            doc: $doc,
        }),*];
    };
}

functions! {
    len = len(value: ListOrText) -> Number "The number of items in a list, or of UTF-16 units in a text."
    contains = contains(whole: ListOrText, part: Any) -> Boolean "Whether a list has this item, or a text this text."
    min = min(number: Number; ..) -> Number "The least of the numbers."
    max = max(number: Number; ..) -> Number "The greatest of the numbers."
    abs = abs(number: Number) -> Number "The number without its sign."
    floor = floor(number: Number) -> Number "The nearest whole number that is not greater."
    ceil = ceil(number: Number) -> Number "The nearest whole number that is not less."
    round = round(number: Number) -> Number "The nearest whole number. A half goes up."
    clamp = clamp(number: Number, low: Number, high: Number) -> Number "The number, kept between two bounds."
    sum = fold(numbers: List) -> Number "The sum of a list of numbers, which is 0 for an empty one."
    upper = unicodeUpper(value: Text) -> Text "The text in upper case."
    lower = unicodeLower(value: Text) -> Text "The text in lower case."
    trim = unicodeTrim(value: Text) -> Text "The text without white space at its ends."
    ascii_upper = upper(value: Text) -> Text "The text with `a` to `z` in upper case."
    ascii_lower = lower(value: Text) -> Text "The text with `A` to `Z` in lower case."
    ascii_trim = trim(value: Text) -> Text "The text without ASCII white space at its ends."
    replace = replace(value: Text, old: Text, new: Text) -> Text "The text with `new` in place of each `old`."
    slice = slice(value: Text, start: Number, end: Number) -> Text "The code points from `start` up to `end`. A negative position counts from the end."
    lines = lines(value: Text) -> Texts "The lines, without their LF or CRLF."
    chunks = chunks(value: Text, size: Number) -> Texts "The text in pieces of at most `size` code points, cut at line or word ends."
    matches = matches(value: Text, pattern: Text) -> Boolean "Whether the regular expression is found anywhere in the text."
    find_all = findAll(value: Text, pattern: Text) -> Texts "Each match of the regular expression, in order."
    to_number = toNumber(value: Text) -> Json "The decimal number that the text spells, or `null`."
    parse_json = parseJson(value: Text) -> Json "The value that a JSON text spells. Any other text fails the run."
    days_between = daysBetween(start: Text, end: Text) -> Number "The days from one date to another, negative if `end` is earlier."
    add_days = addDays(day: Text, days: Number) -> Text "The date that many days later."
    join = join(parts: List, separator: Text) -> Text "The texts of a list, with the separator between them."
    split = split(value: Text, separator: Text) -> Texts "The pieces between separators, empty ones included."
    to_text = toText(value: Any) -> Text "The value as canonical JSON, so a text comes out in quotes."
    digest_of = digest(value: Any) -> Text "The SHA-256 digest of the value as canonical JSON."
    starts_with = starts(value: Text, prefix: Text) -> Boolean "Whether the text starts with the prefix."
    ends_with = ends(value: Text, suffix: Text) -> Boolean "Whether the text ends with the suffix."
    has = has(record: Record, field: Text) -> Boolean "Whether the record has the field, even as `null`."
    keys = keys(record: Record) -> Texts "The names of a record's fields, in canonical order."
    values = values(record: Record) -> List "The values of a record's fields, in the order of `keys`."
    merge = merge(record: Record; ..) -> Json "One record with the fields of all. A later field wins."
    take = take(list: List, count: Number) -> SameItems "The first `count` items, or all if there are fewer."
    drop = drop(list: List, count: Number) -> SameItems "The items after the first `count`."
    reverse = reverse(list: List) -> SameItems "The items, last first."
    unique = unique(list: List) -> SameItems "The items without repeats, each where it first stands."
    sort = sort(list: List) -> SameItems "The items in ascending order."
    concat = concat(list: List; ..) -> List "The items of all the lists, in order."
    flat = flat(lists: List) -> List "The items of each list in a list of lists."
    range = range(count: Number) -> List "The whole numbers from 0 up to, and without, `count`."
    zip = zip(first: List, second: List) -> List "Pairs of the items at each position, as many as the shorter list has."
    is_text = isText(value: Any) -> Boolean "Whether the value is text."
    is_number = isNum(value: Any) -> Boolean "Whether the value is a number."
    is_boolean = isBool(value: Any) -> Boolean "Whether the value is `true` or `false`."
    is_list = isList(value: Any) -> Boolean "Whether the value is a list."
    is_record = isMap(value: Any) -> Boolean "Whether the value is a record."
}

impl Function {
    pub fn named(name: &str) -> Option<&'static Function> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// `clamp(number, low, high)`
    pub fn usage(&self) -> String {
        let names: Vec<&str> = self.parameters.iter().map(|(name, _)| *name).collect();
        format!("{}({}{})", self.name, names.join(", "), if self.variadic { ", …" } else { "" })
    }
}
