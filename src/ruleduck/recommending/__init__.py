"""What to offer: on an item's page, with a cart, for a next basket, and in an item's place.

| file | its job |
|---|---|
| `fitting/` | Makes a run of `offers` of baskets. |
| `substituting/` | Makes a run of `substitutes`. |
| `pairs/`, `fitted` | What both need: every pair's count and test, and their rows for the store. |
| `requests` | Answers `recommend`: for one cart, for many `carts`, or for every customer. |
| `scoring` | Runs the one statement that ranks offers, which is in `sql/recommending/scoring/`. |
| `trial` | Holds baskets out for `evaluate`, and scores the offers that were made for them. |
| `blocking`, `days` | What those share: `--never-offer`, and the day of a line. |

The room is not called `offers`, as `ruleduck.offers` is the call.
"""
