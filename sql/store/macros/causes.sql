{# Which setting, if any, can explain a difference between two runs. Every option that changes what
   counts as an item or a basket must be listed here.

   A column about one of the two runs has a `side` before its name: "" for the later run, and
   "earlier_" for the other. #}

{# In: `run` and `earlier`, two rows of `definitions`. Out: the columns that `cause` reads.
   Each column that ends in `_by` names the first setting of its kind in which the runs differ. #}
{% macro differing_settings() -%}
{{ first_differing([
    "item", "item_columns", "item_separator", "ignore_column", "bins", "level", "keep_text", "encoding", "query"
]) }} AS renamed_by,
{{ first_differing(["hierarchy", "products", "product_key"]) }} AS regrouped_by,
{{ first_differing(["by", "basket"]) }} AS divided_by,
{{ first_differing(["exclude", "include"]) }} AS barred_by,
coalesce(
    {{ first_differing(["min_support", "min_count"]) }},
    {# A count that was chosen for each segment is in no setting. One that follows from a share, or
       from --top, moves with the data. #}
    CASE
        WHEN NOT {{ either_has("min_support") }} AND (NOT {{ either_has("top") }} OR (run.settings ->> 'keep') = 'maximal')
        THEN 'min_count'
    END
) AS support_setting,
{{ first_differing([
    "antecedent", "consequent", "containing", "keep", "top", "max_consequent", "drop_redundant", "min_customers"
]) }} AS steered_by,
coalesce((run.settings ->> 'shape') != (earlier.settings ->> 'shape'), false) AS is_reshaped,
{{ differs("label") }} AS is_relabelled,
{{ either_has("level") }} AS has_level,
CASE WHEN {{ either_has("ignore_case") }} THEN list_concat(run.respelt_ids, earlier.respelt_ids) END AS respelt_ids,
{# Searching this list for every rule is slow, so it is NULL wherever it would decide nothing. #}
CASE
    WHEN NOT has_level AND (coalesce(regrouped_by, barred_by) IS NOT NULL OR {{ either_has("include") }})
    THEN list_concat(run.group_ids, earlier.group_ids)
END AS group_ids,
CASE WHEN {{ differs("context") }} THEN run.context_ids END AS context_ids,
CASE WHEN {{ differs("context") }} THEN earlier.context_ids END AS earlier_context_ids,
{{ left_out_by("run", side="") }},
{{ left_out_by("earlier", side="earlier_") }}
{%- endmacro %}

{# The columns that say what one of the two rows left out. Most are NULL where both runs had the
   same setting, which then explains nothing. #}
{% macro left_out_by(row, side) -%}
{{ row }}.excluded_ids AS {{ side }}excluded_ids,
{{ row }}.not_included_ids AS {{ side }}not_included_ids,
{{ row }}.n_barred AS {{ side }}n_barred,
{# Which items a variable kept out is not known. #}
coalesce({{ row }}.settings ->> '$.variables.exclude', {{ row }}.settings ->> '$.variables.include') IS NOT NULL
    AS {{ side }}bars_by_variable,
CASE WHEN {{ differs("missing") }} THEN CAST({{ row }}.settings -> 'missing' AS VARCHAR[]) END AS {{ side }}missing,
CASE WHEN {{ differs("quantity") }} THEN {{ row }}.n_netted END AS {{ side }}n_netted,
CASE WHEN {{ differs("max_basket_size") }} THEN {{ row }}.n_oversized END AS {{ side }}n_oversized,
CASE
    {% for name in ("where", "time") %}
    WHEN {{ differs(name) }} AND ({{ row }}.settings ->> '{{ name }}') IS NOT NULL THEN '{{ name }}'
    {% endfor %}
END AS {{ side }}filtered_by
{%- endmacro %}

{# The setting behind a difference of `gap` baskets in some `items`, which have these `ids`.
   `sides` are the runs whose leaving rows out could explain it. #}
{% macro cause(items, ids, gap, sides) -%}
{% set is_group = "(has_level OR list_has_any(group_ids, " ~ ids ~ "))" %}
CASE
    WHEN has_level AND regrouped_by IS NOT NULL THEN coalesce(renamed_by, regrouped_by)
    WHEN renamed_by IS NOT NULL THEN renamed_by
    WHEN is_reshaped THEN 'shape'
    WHEN regrouped_by IS NOT NULL AND {{ is_group }} THEN regrouped_by
    WHEN {{ in_one_run("context_ids", ids) }} THEN 'context'
    WHEN {{ in_one_run("excluded_ids", ids) }} THEN 'exclude'
    WHEN {{ in_one_run("not_included_ids", ids) }} AND {{ is_group }} IS NOT true THEN 'include'
    WHEN {{ in_one_run("missing", items) }} THEN 'missing'
    WHEN list_has_any(respelt_ids, {{ ids }}) THEN 'ignore_case'
    {% for side in sides %}
    WHEN {{ side }}filtered_by IS NOT NULL THEN {{ side }}filtered_by
    WHEN {{ can_explain(side ~ "n_oversized", gap) }} THEN 'max_basket_size'
    WHEN {{ can_explain(side ~ "n_netted", gap) }} THEN 'quantity'
    WHEN {{ can_explain(side ~ "n_barred", gap) }}
        AND barred_by IS NOT NULL AND ({{ is_group }} OR {{ side }}bars_by_variable) THEN barred_by
    {% endfor %}
    {# Labels that only one run had may be what its --exclude or --include named. #}
    {% for side in sides %}
    WHEN {{ can_explain(side ~ "n_barred", gap) }} AND is_relabelled THEN coalesce(barred_by, 'label')
    {% endfor %}
END
{%- endmacro %}

{# The setting behind a difference in a rule. Either run may explain it, and so may other baskets or
   other segments, which leave the items as they were. #}
{% macro cause_for_rule(items, ids, gap) -%}
coalesce(divided_by, {{ cause(items, ids, gap, ["", "earlier_"]) }})
{%- endmacro %}

{# A setting that touched too few baskets to make half of the gap is not its cause. #}
{% macro can_explain(n_touched, gap) -%}
2 * {{ n_touched }} >= {{ gap }}
{%- endmacro %}

{# Whether one run's `list` has something that is `wanted`, and the other run's has not. #}
{% macro in_one_run(list, wanted) -%}
coalesce(list_has_any({{ list }}, {{ wanted }}), false)
    != coalesce(list_has_any(earlier_{{ list }}, {{ wanted }}), false)
{%- endmacro %}

{% macro first_differing(names) -%}
CASE
    {% for name in names %}
    WHEN {{ differs(name) }} THEN '{{ name }}'
    {% endfor %}
END
{%- endmacro %}

{# A setting that names a job's variable is kept as written, beside a digest of its value. #}
{% macro differs(name) -%}
((run.settings ->> '{{ name }}') COLLATE "binary" IS DISTINCT FROM (earlier.settings ->> '{{ name }}')
    OR (run.settings ->> '$.variables.{{ name }}') IS DISTINCT FROM (earlier.settings ->> '$.variables.{{ name }}'))
{%- endmacro %}

{% macro either_has(name) -%}
(coalesce(run.settings ->> '{{ name }}', earlier.settings ->> '{{ name }}') IS NOT NULL)
{%- endmacro %}
