"""Three voices beneath a line as it is played, from a model that sees only the past."""

HARMONY_MODEL = "live-harmony"
HARMONY_STYLES = ("bach", "hymn", "quartet")
