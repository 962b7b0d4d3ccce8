"""The public calls. Each parses its arguments, and leads the rooms below through one job.

| file | calls |
|---|---|
| `mining` | `mine` |
| `offering`, `substituting` | `offers`, `substitutes`; they share `page_runs` |
| `learning` | `learn`, `subgroups` and `predict` |
| `stores` | `open_store` with its `Results`, and `recommend` |
| `evaluation`, `profiling`, `demo` | `evaluate`, `profile`, `demo` |

The runs that they return are in `handles/`. `load` is in `loading/`, and `run_jobs` in `jobs/`.
"""
