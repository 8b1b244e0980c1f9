//! The end of each command's help: an example, and what the output means.

pub(super) const REPORT: &str = "\
Example:
  depmeter report houses.csv -o houses.html --target price

The page is one file that needs no network. It starts with the drivers of the target,
or else with the main links. It holds rounded counts and no rows, so it can be sent on.";

pub(super) const PAIRS: &str = "\
Example:
  depmeter pairs houses.csv --fdr 0.05 --top 20

Output:
  x, y          The two columns
  score         0 if they are unrelated, and 1 if one determines the other. For normal data it
                is the size of the correlation
  low, high     A 95% interval for the score
  shape         rising, falling, u (one bend), wave (more bends), spread (one sets how widely
                the other varies), pattern (such as a ring) or groups (categories differ)
  n             The rows that have both values
  p_value       How often unrelated columns would look this related
  q_value       The same, allowing for all pairs: of those under 0.05, about 5% are flukes
  x_predicts_y  The share of y's variation that x explains; y_predicts_x is the reverse
  note          Why there is no score, or what to know about it
  beyond        For series, the score once trends, cycles and each one's own past are taken out
  spearman      With --missed, the rank correlation
  segment       With --by, the rows that this line is about
  difference    How far the link differs between segments; for straight links, the gap between
                their correlations. difference_p and difference_q say how sure that is";

pub(super) const SCORE: &str = "\
Example:
  depmeter score houses.csv -x area -y price --given district

Output:
  measure       Without -m, the answer is that of ardc, and other measures follow for comparison
  score         How strongly the columns depend on each other, on that measure's scale
  low, high     A 95% interval for the score
  shape         The form of the link, as in `depmeter pairs --help`
  n             The rows that have all the values
  p_value       How often unrelated columns would look this related
  x_predicts_y  The share of y's variation that x explains; y_predicts_x is the reverse
  note          Why there is no score, or where the p-value comes from
  beyond        For series, and `segment` and `difference` with --by: see `depmeter pairs --help`
  effect        With ardc: how much the mean of y differs over the contrast, in its own units, or in
                percentage points if it has two values. It is adjusted for the columns of --given.
                effect_low and effect_high are its 95% interval. A ring or a U has none
  contrast      What is compared: two categories, or the outer quarters of numbers, with their means";

pub(super) const GRAPH: &str = "\
Example:
  depmeter graph houses.csv --all --plot links.png

Output:
  x, y          Two columns whose link no others explain. That is no proof of a cause
  score         What is left of the link, from 0 to 1, once the columns in the note are accounted for
  n, p_value    The rows and the p-value of that test. A long table needs only a part of its rows
  note          The columns that were given in it, or that the two are near copies
  explained_by  With --all, the columns that explain a link which is not direct
  lag, delay    For series: x comes this many steps of the clock before y, and that in time";

pub(super) const LAGS: &str = "\
Example:
  depmeter lags sales.csv -x adverts -y orders --max-lag 14

Output:
  x, y, lag  A change in x shows in y this many steps of the clock later; 0 is at once
  score      How strongly the two depend on each other at that lag, from 0 to 1
  n          The rows that have both values at that lag
  p_value    How often unrelated series would look this related at some lag
  q_value    The same, allowing for all pairs: of those under 0.05, about 5% are flukes
  delay      The lag in time, such as 2h";

pub(super) const SELECT: &str = "\
Example:
  depmeter select houses.csv --target price --max 5

Output:
  step, column  Each pick tells most about the target beyond those before it
  score         How well the picks so far explain the target, from 0 to 1: the root of their share of it
  p_value       How often some column would seem to add as much, if none did
  gain          How strongly the pick predicts what those above it could not, from 0 to 1.
                It takes gain² of what was left, which is 1 − score²
  n             The rows that have a target; of a long table, about 10,000
  substitutes   Columns that predict the pick with a score of 0.9, and so could take its place
  note          A pick that it needs, or that it may be a leak
  effect        With ardc: how much the mean of the target differs over the contrast, in its own units,
                or in percentage points if it has two values. It is adjusted for the picks above.
                effect_low and effect_high are its 95% interval. A ring or a U has none
  contrast      What is compared: two categories, or the outer quarters of numbers, with their means";

pub(super) const REDUNDANT: &str = "\
Example:
  depmeter redundant houses.csv --target price

Output:
  column  A column that can go
  kept    A column that stays, and predicts it. x predicts x², but not the other way round
  score   How well, from 0 to 1: the root of the share of the column that the kept one explains
  shape   The form of their link, as in `depmeter pairs --help`";

pub(super) const DIFF: &str = "\
Example:
  depmeter diff january.csv february.csv --fail-above 0.1 -o changes.html

Output:
  x, y        A column, or the two columns of a link
  change      absent, retyped, constant, relabelled, distribution, gaps or link
  difference  Its size. For a column, the largest change in the share of rows that some values hold,
              and 1 if it is absent or retyped. For a straight link, the gap between the correlations
  p_value     How often two samples of one source would differ this much
  q_value     The same, allowing for all comparisons. Only those up to 0.05 are listed
  note        What the new table has, and what the old one had";

pub(super) const SEARCH: &str = "\
Example:
  depmeter search houses.csv --min-size 3 --fdr 0.05

Output:
  columns  A set, joined by +. In a triple, the link of two columns changes with the third. A sum is none
  score    The strength of what needs all of them, from 0 to 1
  p_value  How often chance would give as much
  q_value  The same, allowing for all sets: of those under 0.05, about 5% are flukes
  note     For a triple, which two columns are linked, and where the link is steeper, flatter or reversed";

pub(super) const WATCH: &str = "\
Example:
  tail -n +1 -f sensors.csv | depmeter watch --window 500

Output:
  row, time  The rows so far, and the stream's clock if it has one
  columns    The set that is watched
  score      Its dependence over the latest window; for mwp, 0.5 is none and 1 is strong
  event      Mostly empty; else `alarm: COLUMN` or `recovered: COLUMN`
  change     What went wrong: weaker, reversed, stronger, stuck or missing
  since      About when it began, or for a recovery ended";

pub(super) const COLUMNS: &str = "\
Example:
  depmeter columns houses.csv

Output:
  column, kind  Its name, and whether it holds numbers, categories or times
  n, missing    The cells with a value, and those without
  distinct      The number of different values
  note          What was guessed about it, or why it is set aside";

pub(super) const MEASURES: &str = "\
Example:
  depmeter measures

Give a name from the list to -m in another command, with any settings, as in -m rdc:k=30.";

pub(super) const COMPLETIONS: &str = "\
Example:
  source <(depmeter completions bash)

Put that line into ~/.bashrc, or with zsh into ~/.zshrc, after compinit. For fish, save the script as
~/.config/fish/completions/depmeter.fish.";
