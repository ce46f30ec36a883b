"""Facts about JSON Schemas: what they accept and how two differ. No verdicts are made here."""
