//! What the name of a column says it holds: identifiers, units or coordinates.

/// A name that ends in one of these words is that of a code.
const CODE_WORDS: [&str; 8] = ["#", "uuid", "guid", "code", "zip", "zipcode", "postcode", "plz"];

/// Words that say how a thing is written down, as in `store_nbr`, and not what it is.
const NUMBERING_WORDS: [&str; 11] =
    ["id", "#", "no", "nr", "nbr", "num", "number", "index", "idx", "code", "name"];

/// Consecutive numbers under one of these words count the rows.
const COUNTER_WORDS: [&str; 9] =
    ["row", "rownames", "rownum", "index", "obs", "observation", "no", "nr", "number"];

/// Individuals that are measured repeatedly.
const INDIVIDUALS: [&str; 22] = [
    "subject",
    "subj",
    "participant",
    "patient",
    "person",
    "individual",
    "respondent",
    "user",
    "customer",
    "cust",
    "client",
    "employee",
    "emp",
    "worker",
    "student",
    "child",
    "player",
    "animal",
    "mouse",
    "rat",
    "tree",
    "unit",
];

/// Places, organisations and things that hold several rows.
const HOLDERS: [&str; 28] = [
    "store",
    "shop",
    "branch",
    "firm",
    "company",
    "country",
    "state",
    "province",
    "county",
    "municipality",
    "city",
    "village",
    "school",
    "hospital",
    "clinic",
    "household",
    "family",
    "litter",
    "site",
    "station",
    "plot",
    "cluster",
    "batch",
    "device",
    "sensor",
    "machine",
    "account",
    "session",
];

/// These take `id` as units do, as in `orderid`, but alone they may mean something else.
const RECORDS: [&str; 8] = ["row", "case", "record", "order", "product", "item", "sample", "pat"];

/// The words of a name, in lower case.
///
/// ```
/// assert_eq!(depmeter_names::name_words("CustomerID_old#"), ["customer", "id", "old", "#"]);
/// ```
pub fn name_words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut before = ' ';
    for letter in name.chars() {
        if !letter.is_alphanumeric()
            || letter.is_uppercase() && before.is_lowercase()
            || before == '#'
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric() || letter == '#') {
            word.extend(letter.to_lowercase());
        }
        before = letter;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether a word is `id`, alone or joined as in `rowid` and `idno`. `paid` and `idle` are not.
fn is_id(word: &str) -> bool {
    let Some(rest) = word.strip_suffix("id").or(word.strip_prefix("id")) else { return false };
    let lists = [&INDIVIDUALS[..], &HOLDERS, &RECORDS, &NUMBERING_WORDS];
    rest.is_empty() || lists.iter().any(|words| words.contains(&rest))
}

/// Whether it names an amount, as `number of rooms` and `sales_per_store` do.
fn is_amount(words: &[String]) -> bool {
    let counts = |word: &String| ["n", "num", "count", "total", "years"].contains(&word.as_str());
    words.len() > 1 && counts(&words[0]) || words.iter().any(|word| word == "of" || word == "per")
}

/// Whether a column of this name holds names, even if they are written as numbers.
///
/// ```
/// use depmeter_names::names_an_identifier;
///
/// assert!(["userID", "SK_ID_CURR", "idno", "subject#", "zip_code"].into_iter().all(names_an_identifier));
/// assert!(!["paid", "valid", "idle", "malic_acid", "# of rooms"].into_iter().any(names_an_identifier));
/// ```
pub fn names_an_identifier(name: &str) -> bool {
    let words = name_words(name);
    let is_code = words.last().is_some_and(|last| CODE_WORDS.contains(&last.as_str()));
    (is_code || words.iter().any(|word| is_id(word))) && !is_amount(&words)
}

/// Whether consecutive numbers under this name count the rows.
pub(crate) fn names_a_counter(name: &str) -> bool {
    let words = name_words(name);
    let counts_rows = words.iter().any(|word| COUNTER_WORDS.contains(&word.as_str()));
    counts_rows && !is_amount(&words)
}

/// The words of a name, without a last one such as `no` or `id`.
pub(crate) fn stem(name: &str) -> Vec<String> {
    let mut words = name_words(name);
    if words.len() > 1 && words.last().is_some_and(|last| NUMBERING_WORDS.contains(&&last[..])) {
        words.pop();
    }
    words
}

/// A name that says that rows with one value belong together, as `Subject` and `store_id` do.
///
/// ```
/// use depmeter_names::UnitName;
///
/// assert_eq!(UnitName::of("Subject").unwrap().plural(), "subjects");
/// assert_eq!(UnitName::of("country_code").unwrap().plural(), "countries");
/// assert_eq!(UnitName::of("sales_per_store"), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnitName {
    /// The kind of unit, unless the name only says `id` or the like.
    noun: Option<&'static str>,
    may_be_amount: bool,
}

impl UnitName {
    /// If this is such a name.
    pub fn of(name: &str) -> Option<Self> {
        let words = stem(name);
        let last = words.last()?;
        let last = last.strip_suffix("id").filter(|_| is_id(last)).unwrap_or(last);
        let noun = INDIVIDUALS.iter().chain(&HOLDERS).copied().find(|&noun| noun == last);
        let is_unit = noun.is_some() && !is_amount(&words) || names_an_identifier(name);
        let may_be_amount = words.len() > 1 && !names_an_identifier(name);
        is_unit.then_some(Self { noun, may_be_amount })
    }

    /// Whether the units are people, animals or the like.
    pub fn is_individual(self) -> bool {
        self.noun.is_some_and(|noun| INDIVIDUALS.contains(&noun))
    }

    /// Whether numbers under this name may measure something, as under `mpg_city`.
    pub fn may_be_amount(self) -> bool {
        self.may_be_amount
    }

    /// What one unit is, if the name says.
    pub fn noun(self) -> Option<&'static str> {
        self.noun
    }

    /// What to call several of the units.
    pub fn plural(self) -> String {
        match self.noun.unwrap_or("group") {
            "subj" => "subjects".to_owned(),
            "cust" => "customers".to_owned(),
            "emp" => "employees".to_owned(),
            "person" => "people".to_owned(),
            "child" => "children".to_owned(),
            "mouse" => "mice".to_owned(),
            noun if noun.ends_with("ch") => format!("{noun}es"),
            noun => noun.strip_suffix('y').map_or(format!("{noun}s"), |stem| format!("{stem}ies")),
        }
    }
}

/// One of the two coordinates of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Axis {
    Latitude,
    Longitude,
}

/// The name of a coordinate.
///
/// ```
/// use depmeter_names::{Axis, CoordinateName};
///
/// let name = CoordinateName::of("pickup_lng").unwrap();
/// assert_eq!((name.axis, name.other_words), (Axis::Longitude, vec!["pickup".to_owned()]));
/// assert_eq!(CoordinateName::of("latency"), None);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CoordinateName {
    /// Which it is.
    pub axis: Axis,
    /// They say of what.
    pub other_words: Vec<String>,
}

impl CoordinateName {
    /// If this is such a name.
    pub fn of(name: &str) -> Option<Self> {
        let mut words = name_words(name);
        for place in 0..words.len() {
            let axis = match words[place].as_str() {
                "lat" | "latitude" => Axis::Latitude,
                "lon" | "lng" | "long" | "longitude" => Axis::Longitude,
                _ => continue,
            };
            words.remove(place);
            return Some(Self { axis, other_words: words });
        }
        None
    }
}
