{# In: a column of whole numbers. Out: the largest, whatever its sign. #}
SELECT max(abs({{ column | identifier }}::HUGEINT)) FROM {{ rows }}
