"""What a run can be told: frozen dataclasses, each built on the one before, validated once."""
