"""Every option, declared once for Python, the command line and job files.

An option is a field of a frozen dataclass, whose value is parsed when the class is made.
`options` says how one is declared, and `signatures` how a public call borrows the keywords.

| to change what is told to | see |
|---|---|
| anything that reads a source, and `load` | `source` |
| anything that reads baskets | `baskets`, which builds on `source` |
| `mine` | `mining`, which builds on `baskets`, `criteria` and `storing` |
| `learn`, `subgroups` and `predict` | `learning` |
| anything that reads a stored run | `which_run` |
| `rules`, `itemsets` and `explain` | `filters`, which builds on `criteria` |
| `offers`, `recommend` and `evaluate` | `recommending` |
| `substitutes` | `substitutes`; it and `offers` build on `pages` |
| `export` | `exporting` |
"""
