{# In: a $job, a $target, the digest that is $present there or NULL, and the time $now.
   Deletes what was noted of the target's other contents. Those of the last day stay, since an export
   that is still under way may yet put its own in place. #}
DELETE FROM {{ schema }}.exports
WHERE job = $job AND target = $target
    AND digest IS DISTINCT FROM $present
    AND exported_at < $now - INTERVAL 1 DAY
