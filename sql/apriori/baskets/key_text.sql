{# A basket's key, as a message shows it. #}
concat_ws(', '{% for column in key %}, CAST({{ column }} AS STRING){% endfor %})
